"""Features of a whole page, for its verdict and for the error to expect of its blocks."""

import numpy as np
from numpy.typing import NDArray

from apura.contracts.blocks import BlockKind
from apura.hygiene.candidate import Reason
from apura.hygiene.jsonld import as_list, types_of
from apura.hygiene.layout import Zone
from apura.hygiene.letters import Floats
from apura.hygiene.model.scoring import Scored
from apura.hygiene.model.weights import Weights
from apura.hygiene.page import JudgedPage
from apura.hygiene.selection import Selection

_NOTICE_BLOCKS = 6
_PAGE_FEATURES = 14


def wall_rows(scored: Scored) -> Floats:
    """The weight of each row of the word bag in the question "is this a wall?": the body and the title."""
    rows = np.concatenate((scored.kept * np.sqrt(scored.texts.sizes), [0, 0]))
    rows /= rows.sum()
    rows[-2] = 0.5
    return rows


def paywall_rows(scored: Scored) -> Floats:
    """The same for "is it cut short?": the body's last block, and what follows it."""
    last = int(np.flatnonzero(scored.kept)[-1])
    rows = np.zeros(scored.texts.count + 2)
    rows[last : min(last + _NOTICE_BLOCKS, scored.texts.count)] = 0.5
    return rows


def verdict_features(selection: Selection, weights: Weights) -> NDArray[np.float32]:
    scored = selection.page.scored if selection.page else selection.scored
    texts, kept = scored.texts, scored.kept
    sizes = texts.sizes * kept
    size = sizes.sum()
    last = np.flatnonzero(kept)[-1]
    body = [each for each in selection.candidates if each.kept and each.is_prose]
    declared = sum(each.reason is Reason.DECLARED_BODY for each in body)
    values = [
        sum(len(each.piece.text.encode()) for each in body),
        len(body),
        declared,
        sum(each.piece.kind is BlockKind.HEADING for each in body) / max(len(body), 1),
        scored.scores.max(),
        scored.scores @ sizes / size,
        scored.words @ sizes / size,
        sizes.max(),
        texts.linked @ sizes / size,
        texts.ends_sentence @ sizes / size,
        texts.columns["last"][last],
        texts.columns["in_title"] @ sizes / size,
        wall_rows(scored) @ texts.bag.scores(weights.wall_words),
        paywall_rows(scored) @ texts.bag.scores(weights.paywall_words),
        *(_page_features(selection.page) if selection.page else [-1] * _PAGE_FEATURES),
    ]
    return np.array([values], np.float32)


def _page_features(judged: JudgedPage) -> list[float]:
    page, document, kept = judged.page, judged.document, judged.scored.kept
    texts, meta = page.texts, document.meta
    sizes = texts.sizes * kept
    types = [name for node in document.jsonld for name in types_of(node)]
    places = np.flatnonzero(kept)
    span = slice(places[0], places[-1] + 1)
    return [
        page.headline_rank,
        texts.levels[page.headline],
        is_locked(judged),
        judged.shown,
        any(name.endswith(("article", "posting")) for name in types),
        {"article": 1, None: 0}.get(meta.get("og:type"), -1),
        "article:published_time" in meta,
        "noindex" in meta.get("robots", "").lower(),
        page.within(Zone.DIALOG | Zone.FORM | Zone.NOSCRIPT) @ sizes / sizes.sum(),
        page.within(Zone.CONTROL | Zone.FORM)[places[-1] : places[-1] + _NOTICE_BLOCKS].sum(),
        len(np.unique(page.outline.groups[0][kept])) / len(places),
        sizes.sum() / texts.sizes[span].sum(),
        (texts.is_heading & (texts.linked > 0.5))[span].sum() / len(places),
        sizes.sum() / (texts.plain.sum() + 1),
    ]


def is_locked(judged: JudgedPage) -> bool:
    """Whether the page says that it is for subscribers. Many that say so show the whole text anyway."""
    nodes = [part for node in judged.document.jsonld for part in (node, *as_list(node.get("hasPart")))]
    values = (node.get("isAccessibleForFree") for node in nodes if isinstance(node, dict))
    is_unfree = any(str(value).lower().endswith("false") for value in values)
    return is_unfree or judged.document.meta.get("article:content_tier") == "locked"


def error_features(selection: Selection) -> NDArray[np.float32]:
    scored = selection.scored
    scores, sizes, kept = scored.scores, scored.texts.sizes, scored.kept
    size = sizes @ kept
    extra, missed = (1 - scores) * kept @ sizes / size, scores * ~kept @ sizes / size
    places = np.flatnonzero(kept)
    values = [
        extra + missed,
        extra,
        missed,
        (np.abs(scores - 0.5) < 0.3) @ sizes / size,
        scores.max(),
        size,
        size / len(places),
        (sizes < 80) * kept @ sizes / size,
        size / sizes[places[0] : places[-1] + 1].sum(),
        scored.texts.plain @ ~kept / size,
        selection.page is not None,
    ]
    return np.array([values], np.float32)
