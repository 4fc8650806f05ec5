"""Whether a page is an article, and how sure hygiene is of its answer."""

from typing import NamedTuple

from apura.contracts.blocks import Verdict
from apura.hygiene.model.summary import error_features, verdict_features
from apura.hygiene.model.weights import Weights
from apura.hygiene.selection import Selection

# Losing a real article costs more than passing a wall on to the gate, which seldom lets one through.
_REJECT = 0.6
_SURE = 0.8


class Assessment(NamedTuple):
    verdict: Verdict
    confidence: float
    unsure: bool


def assess(selection: Selection, weights: Weights) -> Assessment:
    whole, partial, rejected = weights.verdict.predict(verdict_features(selection, weights))[0].tolist()
    if rejected > _REJECT:
        return Assessment(Verdict.NOT_ARTICLE, round(rejected, 4), rejected < _SURE)
    error = min(max(float(weights.error.predict(error_features(selection))[0]), 0.0), 1.0)
    return Assessment(
        Verdict.PARTIAL if partial > whole else Verdict.ARTICLE,
        round((1 - error) * (1 - rejected), 4),
        error > weights.unsure_above or 1 - rejected < _SURE,
    )
