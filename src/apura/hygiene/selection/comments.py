"""Recognise a thread of readers' comments by its shape, when its class names do not give it away."""

from dataclasses import replace

import numpy as np

from apura.hygiene.letters import Char, Flags
from apura.hygiene.model.scoring import ScoredBlocks
from apura.hygiene.model.structure import PageFeatures
from apura.hygiene.model.weights import Weights
from apura.hygiene.parse.layout import Layout, Zone

_MAX_NAME_LENGTH, _MIN_TEXT_LENGTH, _MIN_STORY_LENGTH = 60, 40, 100
_MAX_BOX_BLOCKS, _MAX_BLOCKS_FROM_TITLE = 8, 4
_MAX_TITLE_LEVEL = 3
_MAX_NAME_WORDS = 3
_MIN_DISTINCT = 0.7
_MIN_TITLE_SCORE = 3.0


def without_comments(
    layout: Layout, page: PageFeatures, scored: ScoredBlocks, weights: Weights
) -> ScoredBlocks:
    """Return the scores with those of comments set to zero, if the page has other text before them."""
    is_comment = (
        (page.leaf_zones & Zone.COMMENT > 0)
        | _threads(layout, page, scored)
        | _titled_thread(page, scored, weights)
    )
    if not (is_comment & scored.kept).any():
        return scored
    prose = page.texts.plain * page.texts.ends_sentence
    if prose[page.headline + 1 : is_comment.argmax()].sum() < _MIN_STORY_LENGTH:
        return scored
    return replace(scored, scores=scored.scores * ~is_comment)


def _titled_thread(page: PageFeatures, scored: ScoredBlocks, weights: Weights) -> Flags:
    """Return a mask of the like entries that end the kept text, if a title like `Comments` opens them."""
    outline, texts = page.outline, page.texts
    found = np.zeros(page.count, bool)
    is_text = (texts.plain > _MIN_TEXT_LENGTH) | texts.ends_sentence
    last = int(np.flatnonzero(scored.kept & is_text).max(initial=0))
    boxes, names = outline.groups[0], page.names[outline.elements]
    is_entry = (names == names[last]) & (page.names[boxes] == page.names[boxes[last]])
    is_boxed = (boxes[is_entry] != boxes[last]).any() or texts.is_row[last]
    if page.is_live or not (is_boxed or texts.columns["strong"][last] > 0):
        return found
    start = int(is_entry.argmax())
    before = np.arange(max(start - _MAX_BLOCKS_FROM_TITLE, page.headline + 1), start)
    titles = before[texts.is_heading[before] & (page.path_boxes[before] == 1)]
    # A list's first item may be titled with a number too, but the other items have such titles as well.
    is_alone = len(titles) and (texts.levels[start:last] != texts.levels[titles[-1]]).all()
    if is_alone and texts.word_scores(weights.thread_words)[titles[-1]] > _MIN_TITLE_SCORE:
        end = outline.firsts[boxes[last]] + int(outline.counts[boxes[last]])
        found[titles[-1] : max(last + 1, end)] = True
    return found


def _threads(layout: Layout, page: PageFeatures, scored: ScoredBlocks) -> Flags:
    """Return a mask of sibling boxes that each start with another name, and that end the kept text."""
    outline, texts = page.outline, page.texts
    found = np.zeros(page.count, bool)
    last = int(np.flatnonzero(scored.kept & (texts.plain > _MIN_TEXT_LENGTH)).max(initial=0))
    # Of a thread, the model may have kept only the first name.
    ends = (last, np.flatnonzero(scored.kept)[-1])
    for box in () if page.is_live else {group[end] for group in outline.groups[:2] for end in ends}:
        is_twin = (outline.parents == outline.parents[box]) & (
            page.tag_of(outline.indices) == page.tag_of(box)
        )
        twins = np.flatnonzero(is_twin & (outline.counts > 1))
        if (
            len(twins) < 2
            or outline.counts[twins].max() > _MAX_BOX_BLOCKS
            or page.holds_headline[twins].any()
        ):
            continue
        firsts = outline.firsts[twins]
        boxes = [
            range(first, min(first + int(outline.counts[twin]), page.count))
            for first, twin in zip(firsts, twins, strict=True)
        ]
        if _starts_with_names(layout, page, boxes) and _is_set_apart(layout, page, boxes):
            found[boxes[0].start : boxes[-1].stop] = True
            found[boxes[0].start - 1] |= texts.is_heading[boxes[0].start - 1]
    return found


def _starts_with_names(layout: Layout, page: PageFeatures, boxes: list[range]) -> bool:
    """Return whether each box starts with a short line that the text does not mention.

    An interview repeats its names or asks questions. The items of a list are named in their own text.
    """
    texts, firsts = page.texts, [box.start for box in boxes]
    names = [layout.blocks[first].text for first in firsts]
    is_title = texts.is_heading[firsts] & (texts.levels[firsts] <= _MAX_TITLE_LEVEL)
    is_name = (texts.sizes[firsts] < _MAX_NAME_LENGTH) & (texts.columns["first"][firsts] < Char.DIGIT)
    is_name &= ~is_title & (texts.columns["last"][firsts] != Char.QUESTION) & ~texts.is_caption[firsts]
    if not is_name.all() or len(set(page.paths[firsts])) > 1 or len(set(names)) < _MIN_DISTINCT * len(names):
        return False
    own_texts = (" ".join(layout.blocks[index].text for index in box[1:]).casefold() for box in boxes)
    keys = (max(name.casefold().split(), key=len) for name in names)
    return 2 * sum(map(str.__contains__, own_texts, keys)) < len(boxes)


def _is_set_apart(layout: Layout, page: PageFeatures, boxes: list[range]) -> bool:
    """Return whether the boxes have user names or a form, or a heading and short names or reply links."""
    start, stop = boxes[0].start, boxes[-1].stop
    names = [layout.blocks[box.start].text for box in boxes]
    if any(name[0].islower() or "_" in name for name in names):
        return True
    if (page.leaf_zones[max(start - 2, 0) : stop + 2] & Zone.FORM & ~page.leaf_zones[page.headline]).any():
        return True
    endings = {layout.blocks[box[-1]].text for box in boxes}
    are_people = all(len(name.split()) <= _MAX_NAME_WORDS for name in names) and len(boxes) > 2
    return bool(page.texts.is_heading[start - 1]) and (len(endings) == 1 or are_people)
