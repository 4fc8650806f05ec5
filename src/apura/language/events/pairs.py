"""The pair model: the probability that two reports tell of the same event.

A pair is judged beside the report's other candidates. What most of them share is the background of a running
story, and says little about any one event in it.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from apura.language.arrays import Floats, load_weights, sigmoid, unit
from apura.language.events.features import EventFeatures, Role
from apura.language.threads import one_thread

WEIGHTS = Path(__file__).with_name("weights")
_OPENING = Role.HEADLINE | Role.LEAD
# Each selection of terms is a place (0 for anywhere) and a kind (0 for any).
_NEUTRAL_SELECTIONS = (
    (Role.HEADLINE, Role.PARTY),
    (Role.HEADLINE, Role.NAME),
    (_OPENING, Role.NAME),
    (0, Role.NAME),
    (Role.HEADLINE, Role.NUMBER),
    (_OPENING, Role.NUMBER),
    (0, Role.NUMBER),
)
_SELECTIONS = (*_NEUTRAL_SELECTIONS, (Role.HEADLINE, 0), (_OPENING, 0), (0, 0))
_IS_SELECTED = np.array(
    [
        [(not place or role & place) and (not kind or role & kind) for place, kind in _SELECTIONS]
        for role in range(2 * max(Role))
    ],
    bool,
)
_COLUMNS_PER_SELECTION = 12
NEUTRAL_COLUMNS = 14 + _COLUMNS_PER_SELECTION * len(_NEUTRAL_SELECTIONS)
"""How many of the first columns do not depend on the two reports having one language."""
MAX_COMPARED = 16
"""The most candidates that a report is compared with."""
# A few candidates say little about the background, so they count beside some that share nothing.
_UNRELATED_REPORTS = 4


@one_thread()
def same_event(report: EventFeatures, others: Sequence[EventFeatures]) -> Floats:
    """Return, for each of the others, the probability that it tells of the report's event."""
    rows = pair_features(report, others)
    chances = _predict("same_language", rows)
    is_foreign = [len({report.language, other.language} - {""}) > 1 for other in others]
    if any(is_foreign):
        chances[is_foreign] = _predict("any_language", rows[is_foreign, :NEUTRAL_COLUMNS])
    return chances


def _predict(model: str, rows: Floats) -> Floats:
    weights = load_weights(WEIGHTS / f"{model}.npz")
    hidden: Floats = np.maximum(rows @ weights["in"] + weights["in_bias"], 0)
    logits: Floats = hidden @ weights["out"] + weights["out_bias"]
    return sigmoid(logits.clip(min=-30))


def pair_features(report: EventFeatures, others: Sequence[EventFeatures]) -> Floats:
    """Return a row for each of the others."""
    days = np.array([abs(report.day - other.day) if report.day and other.day else 0 for other in others])
    units = np.stack([each.units for each in (report, *others)], axis=-1)
    cosines = report.units @ units[..., 1:]
    background = units.sum(axis=-1) / (len(others) + _UNRELATED_REPORTS)
    own = unit(units.transpose(2, 0, 1) - background)
    columns = [
        np.diagonal(cosines),
        np.maximum(cosines[0, 1], cosines[1, 0]),
        (own[1:] * own[0]).sum(axis=-1),
        days,
        days > 0,
        _outlets(report, others),
        np.full(len(others), np.log(len(others))),
        _overlaps(report, others).reshape(len(others), -1),
    ]
    return np.column_stack(columns).astype(np.float32)


def _outlets(report: EventFeatures, others: Sequence[EventFeatures]) -> Floats:
    """Return a column for having the report's outlet, and one for having another."""
    ours, theirs = report.outlet, [each.outlet for each in others]
    # One host for everything may be an aggregator's, and tells nothing.
    is_telling = ours is not None and bool(set(theirs) - {ours, None})
    return np.array([(each == ours, each not in (ours, None)) for each in theirs], np.float32) * is_telling


def _overlaps(report: EventFeatures, others: Sequence[EventFeatures]) -> Floats:
    """Compare each selection of terms, by weight: how much of it the other report has, and lacks."""
    terms = np.concatenate([each.terms.view(np.uint8) for each in (report, *others)]).view(report.terms.dtype)
    owner = np.repeat(np.arange(len(others) + 1), [len(each.terms) for each in (report, *others)])
    _, first, term = np.unique(terms["hash"], return_index=True, return_inverse=True)
    # A term is weighed twice: by its rarity in any text, and by its rarity among these reports.
    rarity = np.log((MAX_COMPARED + _UNRELATED_REPORTS) / (np.bincount(term) + 0.5))
    both = np.column_stack([terms["weight"], terms["weight"] * rarity[term] ** 2 / 4]).astype(np.float32)
    selected = _IS_SELECTED[terms["role"]]
    weights = (selected[:, :, None] * both[:, None]).reshape(len(terms), 2 * len(_SELECTIONS))
    membership = (owner == np.arange(1, len(others) + 1)[:, None]).astype(np.float32)
    shared = np.flatnonzero((owner > 0) & (first[term] < len(report.terms)))
    our_shared, their_shared, sharing = weights[first[term[shared]]], weights[shared], membership[:, shared]

    found = np.stack([sharing @ our_shared, sharing @ their_shared])
    totals = np.stack(np.broadcast_arrays(weights[: len(report.terms)].sum(axis=0), membership @ weights))
    in_both = sharing @ np.minimum(our_shared, their_shared)
    # An empty selection counts as half found.
    shares = (found + 1) / (totals + 2)
    lacking = np.log1p((totals - found).clip(min=0))
    dice = (2 * in_both + 1) / (totals.sum(axis=0) + 4)
    columns = [
        shares.min(axis=0),
        shares.max(axis=0),
        dice,
        np.log1p(in_both),
        lacking.min(axis=0),
        lacking.max(axis=0),
    ]
    return np.stack(columns, axis=-1)
