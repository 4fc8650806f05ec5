"""The encoder, fine-tuned to read what an article says of a masked entity: salience and sentiment at once.

Each sentence gets scores and an attention weight, and the article's scores are their weighted mean. So the
sentences that decided a label are known, and any number of windows can be pooled.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from apura.contracts.decisions import Evidence, Sentiment
from apura.gate.article_index import ArticleIndex, NameMatch, cached_per_article
from apura.gate.models import FOLDER
from apura.gate.windows import Window, mention_windows
from apura.language.arrays import Floats, softmax
from apura.language.encoder.mapped import map_arrays
from apura.language.encoder.pieces import MASK
from apura.language.encoder.quantise import Arrays
from apura.language.encoder.transformer import Transformer
from apura.language.threads import one_thread

WEIGHTS = FOLDER / "entity.npz"
SENTIMENTS = (Sentiment.NEGATIVE, Sentiment.NEUTRAL, Sentiment.POSITIVE)

# The columns of a sentence's scores. Each task has its attention first, and then its logits.
SALIENCE = slice(0, 3)
"""That the article reports something about the entity, and (to train on) that it is the main subject."""
SENTIMENT = slice(3, 7)
"""One for each of `SENTIMENTS`."""


@dataclass(frozen=True)
class SentenceScores:
    """The model's output: a row for each sentence that it read."""

    quotes: tuple[Evidence, ...]
    rows: Floats

    def votes(self, task: slice) -> Floats:
        """Return each sentence's share of the task's logits."""
        scores = self.rows[:, task]
        return softmax(scores[:, 0])[:, None] * scores[:, 1:]

    def logits(self, task: slice) -> Floats:
        """Return the task's logits for the whole text."""
        logits: Floats = self.votes(task).sum(axis=0)
        return logits


def token_ids(window: Window) -> list[int]:
    """Return a window's tokens, end to end."""
    return [token for sentence in window for token in sentence.ids]


def pooling(window: Window) -> NDArray[np.float32]:
    """Return two rows of token weights for each sentence: for its mean state, and for its names'."""
    numbers = np.repeat(np.arange(len(window)), [len(sentence.ids) for sentence in window])
    inside = np.arange(len(window))[:, None] == numbers
    weights = np.stack([inside, inside & (np.array(token_ids(window)) == MASK)], axis=1).astype(np.float32)
    shares: NDArray[np.float32] = weights / weights.sum(axis=2, keepdims=True).clip(min=1)
    return shares


@one_thread()
def score_window(window: Window) -> SentenceScores:
    """Run the model on one window."""
    weights, ids = _weights(), token_ids(window)
    inputs = _transformer().inputs(ids)
    inputs[1:-1][np.array(ids, int) == MASK] += weights["marker"]
    states = pooling(window) @ _transformer().states(inputs)[1:-1]
    rows = states.reshape(len(window), -1) @ weights["head_weight"].T + weights["head_bias"]
    return SentenceScores(tuple(each.evidence for each in window), rows)


def read_mentions(index: ArticleIndex, matches: Sequence[NameMatch]) -> Iterator[SentenceScores]:
    """Yield the scores of each window in turn, so that a caller who has seen enough pays for no more."""
    return (_cached_scores(index, window) for window in mention_windows(index, matches))


@cached_per_article
def _cached_scores(index: ArticleIndex, window: Window) -> SentenceScores:
    return score_window(window)


@cache
def _weights() -> Arrays:
    return map_arrays(WEIGHTS)


@cache
def _transformer() -> Transformer:
    return Transformer(_weights())
