"""What an article's words say of its headline: whether it is news or comment, and of which type.

The reader sees one sentence at a time. This linear model sees the set of tokens of the whole opening.
"""

import numpy as np
from numpy.typing import NDArray

from apura.contracts.distill import SignalType
from apura.distill.tiers.heads import WEIGHTS, summed_rows
from apura.language.arrays import load_weights
from apura.language.encoder.vocabulary import vocabulary

ARTICLE_LABELS = ("news", *map(str, SignalType))
_MAX_LENGTH = 1600
# A text with fewer distinct tokens than an article has less say.
_USUAL_TOKENS = 150


def article_logits(text: str) -> dict[str, float]:
    """Return what to add to the reader's logit for each of `ARTICLE_LABELS`."""
    weights, (tokens, scale) = load_weights(WEIGHTS / "articles.npz"), article_tokens(text)
    totals = scale * summed_rows(weights["tokens"], weights["rows"], tokens)
    return dict(zip(ARTICLE_LABELS, totals.tolist(), strict=True))


def article_tokens(text: str) -> tuple[NDArray[np.uint32], float]:
    """Return the distinct tokens of a text's opening, and how much each counts."""
    tokens = np.unique(np.array(vocabulary().ids(text[:_MAX_LENGTH]), np.uint32))
    return tokens, max(len(tokens), _USUAL_TOKENS) ** -0.5
