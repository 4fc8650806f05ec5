"""Whether a page is an article, and how sure hygiene is of its answer."""

from typing import NamedTuple

from apura.contracts.blocks import Verdict
from apura.hygiene.model.columns import matrix
from apura.hygiene.model.summary import error_columns, verdict_columns
from apura.hygiene.model.weights import Weights
from apura.hygiene.selection import Selection

# Losing a real article costs more than passing a wall on to the gate, which seldom lets one through.
_REJECT, _TEASER = 0.7, 0.6
_SURE = 0.85


class Assessment(NamedTuple):
    verdict: Verdict
    confidence: float
    unsure: bool


def assess(selection: Selection, weights: Weights) -> Assessment:
    if selection.page and selection.page.is_declared:
        # The models would judge the empty shell, not the text that it declares.
        return Assessment(Verdict.ARTICLE, _SURE, False)
    features = matrix(verdict_columns(selection, weights), 1)
    rejected = float(weights.rejection.predict(features)[0])
    if rejected > _REJECT:
        return Assessment(Verdict.NOT_ARTICLE, round(rejected, 4), rejected < _SURE)
    error = float(weights.error.predict(matrix(error_columns(selection), 1))[0])
    return Assessment(
        Verdict.PARTIAL if weights.teaser.predict(features)[0] > _TEASER else Verdict.ARTICLE,
        round((1 - error) * (1 - rejected), 4),
        error > weights.unsure_above or 1 - rejected < _SURE,
    )
