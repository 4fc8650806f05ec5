"""Finds the noun phrases of a text with a small learned tagger, in any of the encoder's languages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apura.language.encoder.pieces import UNKNOWN
from apura.language.encoder.vocabulary import vocabulary
from apura.language.segment import Span, word_breaks

WEIGHTS = Path(__file__).with_name("weights") / "phrases.npz"
LABELS = OUTSIDE, BEGINS, MIDDLE, ENDS = range(4)
REACH = 2
"""The tagger sees this many words on either side."""

_JOINERS = frozenset("-‐‑&")
_LONGEST_WORD = 40
Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Phrase:
    start: int
    end: int
    words: tuple[str, ...]
    probability: float


def units(text: str) -> list[Span]:
    """Words and punctuation marks. `on-line` and `AT&T` are one word."""
    spans: list[Span] = []
    for start, end in pairwise(word_breaks(text)):
        if text[start] != "\n" and text[start].isspace():
            continue
        if spans and spans[-1][1] == start and _joins(text, start):
            spans[-1] = spans[-1][0], end
        else:
            spans.append((start, end))
    return spans


def _joins(text: str, at: int) -> bool:
    joiner = at if text[at] in _JOINERS else at - 1
    around = text[joiner - 1 : joiner] + text[joiner + 1 : joiner + 2]
    return text[joiner] in _JOINERS and len(around) == 2 and around.isalnum()


def describe(words: Sequence[str]) -> Floats:
    """Each word alone: the embeddings of its stem and of its ending, its rarity and its shape."""
    known = vocabulary()
    ids = [known.ids(word[:_LONGEST_WORD].lower()) or [UNKNOWN] for word in words]
    counts = np.array([len(each) for each in ids])
    ends = counts.cumsum()
    rows = known.rows(list(chain.from_iterable(ids)))
    means = np.add.reduceat(rows, ends - counts) / counts[:, None]
    shapes = [
        (
            min(sum(map(known.surprisal, tokens)), 30) / 10,
            min(len(word), 12) / 6,
            word[0].isupper(),
            word.isupper(),
            word[0].isdigit(),
            word[0].isalpha(),
        )
        for word, tokens in zip(words, ids, strict=True)
    ]
    return np.concatenate([means, rows[ends - 1], np.array(shapes)], axis=1, dtype=np.float32)


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return dict(stored)


def _layer(name: str, rows: Floats) -> Floats:
    # Row by row, so that BLAS starts no threads, whose number could change the order of a sum.
    result: Floats = (rows[:, None] @ _weights()[f"{name}_weight"])[:, 0] + _weights()[f"{name}_bias"]
    return result


def label_probabilities(words: Sequence[str]) -> Floats:
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    alone = np.tanh(_layer("word", describe(list(numbers))))[[numbers[word] for word in words]]
    padded = np.pad(alone, ((REACH, REACH), (0, 0)))
    windows = np.hstack([padded[shift : shift + len(words)] for shift in range(2 * REACH + 1)])
    odds = np.exp(_layer("label", np.maximum(_layer("context", windows), 0)))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


def find_phrases(text: str) -> tuple[list[Phrase], list[Phrase]]:
    """The noun phrases, and every single word with the probability that it starts one."""
    spans = units(text)
    if not spans:
        return [], []
    words = [text[start:end] for start, end in spans]
    probabilities = label_probabilities(words)
    inside, begins = (1 - probabilities[:, OUTSIDE]).tolist(), probabilities[:, BEGINS].tolist()
    labels = [
        label if word[0].isalnum() else OUTSIDE
        for word, label in zip(words, probabilities.argmax(axis=1).tolist(), strict=True)
    ]
    phrases = [
        Phrase(spans[first][0], spans[last][1], tuple(words[first : last + 1]), min(inside[first : last + 1]))
        for first, last in _runs(labels)
    ]
    singles = [
        Phrase(*span, (word,), probability)
        for span, word, probability in zip(spans, words, begins, strict=True)
        if word[0].isalpha()
    ]
    return phrases, singles


def _runs(labels: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each phrase's first and last word. A middle word, such as `of`, joins two others and never ends one."""
    first = last = -1
    for number, (before, label) in enumerate(pairwise([OUTSIDE, *labels, OUTSIDE])):
        if first >= 0 and (label == OUTSIDE or (label == BEGINS and before != MIDDLE)):
            yield first, last
            first = -1
        if label in (BEGINS, ENDS):
            first, last = first if first >= 0 else number, number
