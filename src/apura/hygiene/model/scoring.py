"""Two passes over a page's blocks: each on its own, then each among what the first pass found."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apura.hygiene.letters import Flags, Floats
from apura.hygiene.model.columns import matrix
from apura.hygiene.model.context import context_columns
from apura.hygiene.model.structure import Page, lexical_columns, structure_columns
from apura.hygiene.model.text import Texts
from apura.hygiene.model.weights import Weights

_PLAUSIBLE = 0.01
_KEEP = 0.5


@dataclass(frozen=True)
class Scored:
    texts: Texts
    words: Floats
    """How much each block's words are like an article's, as log odds."""
    scores: Floats

    @property
    def kept(self) -> Flags:
        """Where nothing is likely, the likeliest is kept: it is the verdict that rejects a page."""
        kept: Flags = self.scores >= min(_KEEP, 0.6 * self.scores.max())
        return kept


def plausible(scores: Floats) -> Flags:
    """The blocks that are worth a second look."""
    worth: Flags = scores >= min(_PLAUSIBLE, scores.max() / 2)
    return worth


class Passes:
    """The inputs of each pass, which training reads too."""

    def __init__(self, page: Page, weights: Weights) -> None:
        self.page = page
        self.words = page.texts.word_scores(weights.words)
        self._labels = page.bag.scores(weights.labels)
        columns = structure_columns(page) | lexical_columns(page, self.words, self._labels)
        self.first = matrix(columns, page.count)

    def second(self, scores: Floats) -> NDArray[np.float32]:
        """A row for each plausible block."""
        context = matrix(context_columns(self.page, scores, self.words, self._labels), self.page.count)
        rows = plausible(scores)
        return np.hstack((self.first[rows], context[rows]))


def score_page(page: Page, weights: Weights) -> Scored:
    passes = Passes(page, weights)
    scores = weights.first_pass.predict(passes.first).astype(float)
    scores[plausible(scores)] = weights.second_pass.predict(passes.second(scores))
    return Scored(page.texts, passes.words, scores)
