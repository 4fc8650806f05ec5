"""The two embedded models: a linear score of a sentence's mean token, plus that of its strongest token.

Triage sees static word vectors only. The reader also sees the encoder's states, the sentence's wording and
its context.
"""

import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apura.contracts.distill import SignalType
from apura.distill.findings import Stance
from apura.distill.tiers.context import SentenceContext
from apura.language.arrays import Floats, load_weights, sigmoid, unit
from apura.language.encoder.vectors import TokenStates
from apura.language.encoder.vocabulary import vocabulary
from apura.language.segment import fold, word_breaks

WEIGHTS = Path(__file__).parents[1] / "weights"
TRIAGE_LABELS = ("event", "lesson")
STANCE_LABELS = Stance._fields
NEWS_LABELS = ("news", "major", "routine", *map(str, SignalType))
READER_LABELS = (*TRIAGE_LABELS, *STANCE_LABELS, *NEWS_LABELS)
"""`event` is anything about a business event. `news` states a new one: no history, detail or opinion.

Of news, `major` matters to those who follow the company, and `routine` recurs, like a daily market wrap.
"""
PHRASE_STEP = 0.2
"""The weights of phrases and tokens are stored as whole multiples of this."""
_STEM_LENGTH = 5


def triage_logits(sentence: str) -> Floats:
    """Return a logit for each of `TRIAGE_LABELS`."""
    return _logits("triage", [vocabulary().rows(vocabulary().ids(sentence))])


def reader_logits(states: TokenStates) -> dict[str, float]:
    """Return a logit for each of `READER_LABELS`. Those of `NEWS_LABELS` are completed by `news_logits`."""
    logits = _logits("reader", [states.vectors, vocabulary().rows(states.ids)])
    return dict(zip(READER_LABELS, logits.tolist(), strict=True))


def news_logits(text: str, states: TokenStates, context: SentenceContext | None = None) -> dict[str, float]:
    """Return the reader's logits for a sentence. Only `news` depends on the context."""
    weights, named, keys = load_weights(WEIGHTS / "reader.npz"), reader_logits(states), phrase_keys(text)
    totals = summed_rows(weights["phrase_keys"], weights["phrases"], keys)
    for label, total in zip(NEWS_LABELS, totals.tolist(), strict=True):
        named[label] += total / len(keys) ** 0.5
    if context:
        named["news"] += float(weights["context"] @ np.array(context))
    return named


def summed_rows(known: NDArray[np.uint32], rows: NDArray[np.int8], keys: NDArray[np.uint32]) -> Floats:
    """Add up the weights of the keys that are known. `known` is sorted, and `rows` has a row for each."""
    places = np.searchsorted(known, keys) % len(known)
    totals: Floats = PHRASE_STEP * rows[places[known[places] == keys]].sum(axis=0)
    return totals


def stance_in(logits: dict[str, float]) -> Stance:
    """Return the stance that the reader's logits give."""
    return Stance(*(round(sigmoid(logits[label]), 4) for label in STANCE_LABELS))


def phrase_keys(text: str) -> NDArray[np.uint32]:
    """Return a hash of each stem and punctuation mark of a sentence, and of each pair of neighbours."""
    folded = fold(text)
    pieces = filter(None, (folded[start:end].strip() for start, end in pairwise(word_breaks(folded))))
    stems = ["", *("0" if piece[0].isdecimal() else piece[:_STEM_LENGTH] for piece in pieces), ""]
    phrases = {*stems, *map(" ".join, pairwise(stems))}
    return np.array([zlib.crc32(each.encode(errors="replace")) for each in phrases], np.uint32)


def _logits(name: str, views: Sequence[Floats]) -> Floats:
    weights = load_weights(WEIGHTS / f"{name}.npz")
    if not len(views[0]):
        return weights["bias"]
    parts = [unit(view) for view in views]
    mean = np.concatenate([unit(part.sum(axis=0)) for part in parts])
    strongest = (np.concatenate(parts, axis=1) @ weights["token"]).max(axis=0)
    logits: Floats = mean @ weights["mean"] + strongest + weights["bias"]
    return logits
