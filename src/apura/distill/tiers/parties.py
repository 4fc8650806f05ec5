"""Tell the words that name a party from other capitalised ones: a place, a title, a ticker or a month."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from apura.distill.tiers.heads import WEIGHTS
from apura.language.arrays import Floats, load_weights, unit
from apura.language.encoder.vectors import TokenStates
from apura.language.encoder.vocabulary import vocabulary
from apura.language.pii.tagger import Word
from apura.language.segment import without_possessive

# In logits. Half a name is worse than a name with a title, so a word goes only if the model is sure.
_MIN_BEST_WORD = -0.4
_MIN_WORD = -1.2


def parties_in(text: str, states: TokenStates, run: Sequence[Word]) -> list[list[Word]]:
    """Return the parts of a run of capitalised words that name an organisation or a person."""
    weights = load_weights(WEIGHTS / "parties.npz")
    logits = word_features(text, states, run) @ weights["words"] + weights["bias"]
    parts = []
    for is_kept, scored in groupby(zip(run, logits, strict=True), lambda each: each[1] >= _MIN_WORD):
        part, scores = zip(*scored, strict=True)
        inner = [at for at, word in enumerate(part) if not text[word.start : word.end].islower()]
        if is_kept and max(scores) >= _MIN_BEST_WORD:
            parts.append(list(part[inner[0] : inner[-1] + 1] if inner else part))
    return parts


def word_features(text: str, states: TokenStates, run: Sequence[Word]) -> Floats:
    """Return a row for each word of a run: its vectors, the run's, the tagger's answer and its shape."""
    starts, ends = np.array(states.offsets).T
    tokens = np.array([(ends > word.start) & (starts < word.end) for word in run], np.float32)
    own = unit(tokens @ unit(states.vectors))
    static = unit(tokens @ unit(vocabulary().rows(states.ids)))
    places = [(at == 0, at == len(run) - 1, len(run) == 1, word.start == 0) for at, word in enumerate(run)]
    shapes = [(word.name, word.organisation, *_shape(text[word.start : word.end])) for word in run]
    whole = np.broadcast_to(unit(own.sum(axis=0)), own.shape)
    return np.hstack([own, static, whole, places, shapes], dtype=np.float32)


def _shape(word: str) -> tuple[bool, ...]:
    return word.isupper(), word[-1].isdecimal(), "." in word, without_possessive(word) != word
