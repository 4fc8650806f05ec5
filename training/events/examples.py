"""Pairs to train on: each report beside the candidates that the index gives it, and made-up look-alikes."""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from apura.language.arrays import unit
from apura.language.encoder.vectors import token_states
from apura.language.events.features import EventFeatures, Role
from apura.language.events.grouping import EarlierReport
from apura.language.events.pairs import MAX_COMPARED, NEUTRAL_COLUMNS, pair_features
from apura.language.pii.tagger import tag
from apura.store.database import Database
from apura.store.event_index import EventIndex
from training.events.days import Report, labelled_pairs

# Doubtful pairs are mostly two steps of one story, which busy days are full of.
_DOUBTFUL_WEIGHT = 0.2
_MADE_UP_WEIGHT = 0.25
_COPY_WEIGHT = 0.1
# Most candidates have little in common with the report, so a few stand for the rest.
_UNLIKE_COSINE = 0.55
_UNLIKE_KEPT = 0.1
# How near a translation's vectors are to the original's, at least and at most: headline, lead and body.
_TRANSLATED_COSINES = (0.85, 0.85, 0.7), (1.0, 1.0, 0.95)
Example = tuple[np.ndarray, bool, float]
Arrival = tuple[str, EventFeatures, list[EarlierReport]]


def shortened(report: Report, chance: random.Random) -> Report:
    """Return the report as it is, without its headline, or as little more than a headline."""
    views = [report, report, replace(report, headline=""), replace(report, body=report.body[:200])]
    return chance.choice(views)


def _with_other_terms(features: EventFeatures, changed: np.ndarray) -> EventFeatures:
    terms = features.terms.copy()
    terms["hash"][changed] += 1
    return replace(features, terms=terms)


def _company(headline: str) -> str:
    """Return the first organisation that a headline names."""
    runs = groupby(tag(headline, token_states(headline)), lambda word: word.organisation >= 0.5)
    run = next((list(run) for is_named, run in runs if is_named), None)
    return headline[run[0].start : run[-1].end] if run else ""


def about_other_companies(reports: list[Report], chance: random.Random) -> list[Report]:
    """Return some of the reports, each with another company in place of its headline's."""
    named = [(each, _company(each.headline)) for each in chance.sample(reports, len(reports) // 2)]
    names = sorted({name for _, name in named if name})
    return [
        replace(each, headline=each.headline.replace(name, other), body=each.body.replace(name, other))
        for each, name in named
        if name and name in each.body[:200] and (other := chance.choice(names)) not in each.body
    ]


def _on_another_day(features: EventFeatures, chance: random.Random) -> EventFeatures | None:
    """Return the report with other figures, a few days later, as in a daily market wrap."""
    is_number = features.terms["role"] & Role.NUMBER > 0
    if (is_number & (features.terms["role"] & (Role.HEADLINE | Role.LEAD) > 0)).sum() < 4:
        return None
    changed = is_number & np.array([chance.random() < 0.85 for _ in is_number])
    return replace(_with_other_terms(features, changed), day=features.day + chance.choice([1, 1, 2, 3]))


def _translated(features: EventFeatures, chance: random.Random) -> EventFeatures:
    """Return the report with its vectors moved, and some names changed, as those of places are."""
    odds = np.where(features.terms["role"] & Role.PARTY, 0.1, 0.4) * (features.terms["role"] & Role.NAME > 0)
    random_arrays = np.random.default_rng(chance.getrandbits(32))
    cosines = random_arrays.uniform(*_TRANSLATED_COSINES)[:, None]
    noise = unit(random_arrays.standard_normal(features.vectors.shape, np.float32))
    vectors = cosines * features.units[:3] + np.sqrt(1 - cosines**2) * noise
    changed = _with_other_terms(features, random_arrays.random(len(odds)) < odds)
    return replace(changed, vectors=np.round(127 * vectors / np.abs(vectors).max()).astype(np.int8))


def arrivals(reports: list[tuple[str, EventFeatures]]) -> Iterator[Arrival]:
    """Yield each report with its candidates among those before it. A candidate's event is its own ID."""
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder, "events.sqlite")) as database:
        index = EventIndex(database, "event")
        with database.immediate():
            for report, features in reports:
                yield report, features, index.candidates(features)
                index.add(report, features, report)


def examples(
    arrived: list[Arrival], renamed: dict[str, EventFeatures], chance: random.Random, *, translate: bool
) -> Iterator[Example]:
    same, doubtful = labelled_pairs()

    def rows(report: EventFeatures, others: list[EventFeatures]) -> np.ndarray:
        if not translate:
            return pair_features(report, others)
        return pair_features(_translated(report, chance), others)[:, :NEUTRAL_COLUMNS]

    for name, report, candidates in arrived:
        if chance.random() < 0.1:  # A folder with few articles gives few candidates.
            candidates = chance.sample(candidates, min(len(candidates), chance.randint(1, 5)))
        others = [each.features for each in candidates]
        pairs = [frozenset((name, each.event)) for each in candidates]
        for row, other, pair in zip(rows(report, others) if others else [], others, pairs, strict=True):
            if pair in same or pair in doubtful or report.units[-1] @ other.units[-1] >= _UNLIKE_COSINE:
                yield row.copy(), pair in same, _DOUBTFUL_WEIGHT if pair in doubtful else 1.0
            elif chance.random() < _UNLIKE_KEPT:
                yield row.copy(), False, 1 / _UNLIKE_KEPT

        alike = chance.choice(
            [report, *(each for each, pair in zip(others, pairs, strict=True) if pair in same)]
        )
        made = [
            (renamed.get(name), report, False, _MADE_UP_WEIGHT),
            (renamed.get(name), alike, False, _MADE_UP_WEIGHT),
            (_on_another_day(report, chance), report, False, _MADE_UP_WEIGHT),
            (report, report, True, _COPY_WEIGHT),
        ]
        for one, other, is_same, weight in made:
            if one and chance.random() < 0.5:
                beside = others[: chance.choice([0, 2, MAX_COMPARED - 1])]
                yield rows(one, [other, *beside])[0].copy(), is_same, 2 * weight
