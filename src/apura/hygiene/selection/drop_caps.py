"""Join a paragraph's large first letter, set in its own element or as an image, to the rest of its word."""

from dataclasses import replace
from math import inf
from zlib import crc32

import numpy as np

from apura.contracts.blocks import BlockKind, Edit
from apura.hygiene.model.weights import Weights
from apura.hygiene.parse.document import Document
from apura.hygiene.parse.layout import RawBlock
from apura.hygiene.parse.line import moved_span
from apura.hygiene.parse.notation import DRAWN_INITIAL
from apura.hygiene.repairs.vocabulary import ArticleVocabulary

_OPENING_SIGNS = "\"'“‘«„¿¡(—– "
# A letter among this many of the commonest words is a word, as `a`, `o` and `I` are.
_MAX_LETTER_RANK = 1_000


def join_drop_caps(document: Document, weights: Weights) -> None:
    """Change the document's blocks in place. A letter that is a word, as in `A casa`, keeps its space."""
    layout = document.layout
    blocks, vocabulary = layout.blocks, ArticleVocabulary(block.text for block in layout.blocks)
    for image in [each for each in layout.images if len(each.raw.text) == 1 and each.raw.text.isupper()]:
        letter, rest = image.raw.text, blocks[image.position] if image.position < len(blocks) else None
        if rest and rest.kind is BlockKind.PARAGRAPH and _continues(rest.text):
            is_one_word = _is_one_word(letter, rest.text, vocabulary, weights)
            # An icon or an avatar may be named by a letter too, so the words must bear it out.
            if is_one_word or (is_one_word is False and rest.text[0].islower()):
                start = letter + " " * (not is_one_word)
                blocks[image.position] = _with_start(rest, 0, start, (DRAWN_INITIAL,))
                layout.images.remove(image)
    merged = []
    for index in layout.initials:
        block = blocks[index]
        text = block.text
        if block.kind is not BlockKind.PARAGRAPH:
            continue
        if len(text) < 4 and text[-1].isupper() and len(text.lstrip(_OPENING_SIGNS)) == 1:
            rest = blocks[index + 1] if index + 1 < len(blocks) else block
            if rest.kind is BlockKind.PARAGRAPH and _continues(rest.text):
                gap = " " * (_is_one_word(text[-1], rest.text, vocabulary, weights) is False)
                blocks[index + 1] = _with_start(rest, 0, text + gap, block.edits)
                merged.append(index)
        elif _is_spaced(text) and _is_one_word(text[0], text[2:], vocabulary, weights):
            blocks[index] = _with_start(block, 2, text[0])
    if merged:
        layout.remove_blocks(merged)


def _is_spaced(text: str) -> bool:
    return text[0].isupper() and text[1:2].isspace() and text[2:3].islower()


def _continues(text: str) -> bool:
    """Return whether a paragraph could lack its first letter: it starts in lower case, or in capitals."""
    return len(text) > 20 and (text[0].islower() or text[0] in "'’" or text[:3].isupper())


def _is_one_word(letter: str, text: str, vocabulary: ArticleVocabulary, weights: Weights) -> bool | None:
    """Return whether the letter and the text's first word make one word, or None without evidence."""
    rest = text.split()[0].rstrip(",.:;")
    alone, apart, joined = (_rank(word, weights) for word in (letter, rest, letter + rest))
    if joined < apart or (apart == inf and letter + rest in vocabulary):
        return True
    return False if apart < inf and alone < _MAX_LETTER_RANK else None


def _rank(word: str, weights: Weights) -> float:
    return float(next(iter(np.flatnonzero(weights.common_words == word_code(word))), inf))


def word_code(word: str) -> int:
    """Return a hash of a word in any case. It has 24 bits, so that a 32-bit float holds it exactly."""
    return crc32(word.casefold().encode()) >> 8


def _with_start(block: RawBlock, cut: int, start: str, edits: tuple[Edit, ...] = ()) -> RawBlock:
    """Return the block with its first `cut` characters replaced by `start`, which has these edits."""
    shift = len(start) - cut
    marks = (moved_span(mark, shift) if mark.start >= cut else mark for mark in block.marks)
    return replace(
        block,
        text=start + block.text[cut:],
        marks=tuple(mark for mark in marks if mark.end - mark.start > 1),
        edits=(*edits, *(moved_span(edit, shift if edit.start >= cut else 0) for edit in block.edits)),
    )
