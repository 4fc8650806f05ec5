"""Features for the merge model: which sources contain each block, and how well the sources agree."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from apura.contracts.article import Source
from apura.hygiene.letters import Floats, Ints
from apura.hygiene.model.columns import Columns, group_sums, matrix, shifted, windows
from apura.hygiene.model.context import sequence_columns
from apura.hygiene.model.scoring import score_page
from apura.hygiene.model.structure import PageFeatures
from apura.hygiene.model.text import Texts
from apura.hygiene.model.weights import Weights
from apura.hygiene.parse.document import Document
from apura.hygiene.parse.extractor_output import EXTRACTORS
from apura.hygiene.parse.overlap import Stream
from apura.hygiene.selection.candidate import BlockCandidate

_CODES = {source: code for code, source in enumerate(Source)}
_MARKUP = (
    "markup_score",
    "markup_lowest_label",
    "markup_labels",
    "markup_path",
    "markup_kind",
    "markup_size",
)
_ABSENT = -9
_BODY_SHARE, _UNANIMOUS = 0.7, 0.9
_MAX_TITLE_LENGTH = 60


class Agreement:
    """The overlap of aligned blocks with each source. Neither argument may contain images."""

    def __init__(
        self,
        blocks: list[BlockCandidate],
        sources: Mapping[Source, list[BlockCandidate]],
        selected: Source,
        comments: str,
    ) -> None:
        self._blocks, self._selected = blocks, selected
        stream = Stream([block.raw.text for block in blocks])
        self.shares: dict[Source, Floats] = {}
        """For each source, how much of each block it holds."""
        self._in_comments = stream.find_in(Stream([comments]))[0] if comments else -1
        self._homes: dict[Source, Ints] = {}
        self._page_scores = self._page_kept = np.full(len(blocks), -1.0)
        for source, candidates in sources.items():
            if source is Source.PAGE:
                self._read_page(stream, candidates)
            else:
                own = Stream([each.raw.text for each in candidates])
                self.shares[source], self._homes[source] = stream.match(own)
        self._votes = np.mean([self.shares[each] for each in EXTRACTORS if each in sources], axis=0)

    def _read_page(self, stream: Stream, candidates: list[BlockCandidate]) -> None:
        # Of two copies of a text, the first is found.
        ranked = sorted(candidates, key=lambda each: (not each.kept, not each.kept and -each.score))
        self.shares[Source.PAGE], homes = stream.find_in(Stream([each.raw.text for each in ranked]))
        found = np.array([each.score for each in ranked] + [-1.0])[homes]
        own = [block.score if block.source is Source.PAGE else -1.0 for block in self._blocks]
        self._page_scores = np.where(np.array(own) >= 0, own, found)
        self._page_kept = stream.find_in(Stream([each.raw.text for each in candidates if each.kept] or [""]))[
            0
        ]

    def features(self, texts: Texts, readability: Document | None, weights: Weights) -> NDArray[np.float32]:
        """Return the merge model's input, with a row for each block."""
        votes, words = self._votes, texts.word_scores(weights.words)
        # A rough first answer, which gives the sequence features a body to measure from.
        rough = votes / (1 + np.exp(-words - 1)) * (1 - texts.linked) * (1 - texts.like_title**4)
        rough = np.where(self._page_scores < 0, rough, 0.8 * self._page_scores + 0.2 * votes)
        site = texts.word_scores(weights.site_words)
        columns: Columns = {
            **texts.columns,
            **sequence_columns(texts, rough, words),
            **self._sources(texts),
            **self._passages(texts, words, site),
            **self._markup(readability, weights),
            "in_comments": self._in_comments,
            "words": words,
            "votes": votes,
            "page_score": self._page_scores,
            "page_kept": self._page_kept,
            "containers": [len(block.raw.containers) for block in self._blocks],
            "from_start": np.arange(texts.count),
            "from_end": np.arange(texts.count)[::-1],
        }
        for name, values in (
            ("votes", votes),
            ("words", words),
            ("size", texts.sizes),
            ("linked", texts.linked),
        ):
            columns[f"{name}-1"], columns[f"{name}+1"] = shifted(values, -1), shifted(values, 1)
            columns[f"{name}_before"], columns[f"{name}_after"] = windows(values, 4)
        return matrix(columns, texts.count)

    def _passages(self, texts: Texts, words: Floats, site: Floats) -> Columns:
        """Describe the blocks that the same extractors hold: all of them, and each unbroken run of them."""
        sizes, is_unanimous = texts.sizes, self._votes > _UNANIMOUS
        holders = np.zeros(texts.count, np.intp)
        for source in self.shares.keys() & EXTRACTORS:
            holders += (self.shares[source] > 0.5) << _CODES[source]
        is_long = sizes > _MAX_TITLE_LENGTH
        # A short block, such as a subheading that one extractor drops, does not break a run.
        leaders = holders[np.maximum.accumulate(np.arange(texts.count) * is_long)]
        runs = (leaders != shifted(leaders, -1)).cumsum()
        qualities = {
            "words": words,
            "site": site,
            "terms": texts.shared_terms(is_unanimous.astype(float))[1],
            "sentences": texts.ends_sentence,
            "in_title": texts.columns["in_title"],
            "title_terms": texts.title_terms / sizes,
        }
        # The offset grows at each agreed paragraph, so the running maximum starts again there.
        offsets = (is_unanimous & is_long).cumsum() * 100
        columns: Columns = {
            "site": site,
            "site_title": np.maximum.accumulate(site * ~is_long + offsets) - offsets,
            "agreed_terms": qualities["terms"],
        }
        for name, group in (("holders", holders), ("run", runs)):
            size = group_sums(group, sizes)
            columns |= {
                f"{name}_size": size,
                f"{name}_share": size / sizes.sum(),
                f"{name}_block_size": size / np.bincount(group)[group],
                **{
                    f"{name}_{key}": group_sums(group, each * sizes) / size for key, each in qualities.items()
                },
            }
        return columns

    def _markup(self, readability: Document | None, weights: Weights) -> Columns:
        """Read Readability's output as a page, since it keeps the page's elements and their class names."""
        if readability is None:
            return dict.fromkeys(_MARKUP, _ABSENT)
        page = PageFeatures(readability)
        outline, sizes = page.outline, page.texts.sizes
        labels = page.bag.without_first_words().scores(weights.labels)[page.names]
        summed = outline.down(labels)[outline.leaves]
        values = (
            score_page(page, weights).scores,
            outline.lowest(np.where(outline.counts > _BODY_SHARE * page.count, 0, labels))[outline.leaves],
            summed - np.average(summed, weights=sizes),
            group_sums(page.paths, sizes) / sizes.sum(),
            page.texts.columns["kind"],
            sizes,
        )
        is_held, homes = self.shares[Source.READABILITY] > 0.5, self._homes[Source.READABILITY]
        return {
            name: np.where(is_held, each[homes], _ABSENT) for name, each in zip(_MARKUP, values, strict=True)
        }

    def _sources(self, texts: Texts) -> Columns:
        count = sum(source in self.shares for source in EXTRACTORS)
        columns: Columns = {
            "extractors": count,
            "source": [_CODES[block.source] for block in self._blocks],
            "in_selected": self.shares[self._selected],
            "unanimous": texts.sizes @ (self._votes > _UNANIMOUS) / (texts.sizes @ (self._votes > 0.1) + 1),
        }
        for source in EXTRACTORS:
            shares = self.shares.get(source)
            names = (
                f"in_{source}",
                f"{source}_size",
                f"{source}_support",
                f"{source}_before",
                f"{source}_after",
            )
            if shares is None:
                columns |= dict.fromkeys(names, -1)
                continue
            mass = shares * texts.sizes
            total, running = mass.sum() + 1, mass.cumsum()
            size = total / (self._votes @ texts.sizes + 1)
            values = (shares, size, mass @ self._votes / total, (running - mass) / total, total - running)
            columns |= dict(zip(names, values, strict=True))
        return columns
