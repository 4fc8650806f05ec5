"""Choose a new report's event among those of a few earlier reports. Earlier choices never change."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from apura.language.events.features import EventFeatures
from apura.language.events.pairs import same_event

MAX_DAYS_APART = 3
"""Reports further apart than this are never compared."""
MAX_EVENT_SIZE_COUNTED = 8
MIN_SCORE = 0.3


class EarlierReport(NamedTuple):
    """A report that a new one is compared with."""

    event: str
    event_size: int
    """How many reports its event has, counted up to `MAX_EVENT_SIZE_COUNTED`."""
    features: EventFeatures


def score_events(report: EventFeatures, candidates: Sequence[EarlierReport]) -> dict[str, float]:
    """Return the score of each candidate's event, best first. The report belongs to one from `MIN_SCORE` on.

    An event's score is the mean over its reports, so one look-alike cannot chain two events together.
    A report that is not among the candidates counts as zero.
    """
    if not candidates:
        return {}
    counts = Counter(each.event for each in candidates)
    scores = dict.fromkeys(counts, 0.0)
    for each, chance in zip(
        candidates, same_event(report, [each.features for each in candidates]), strict=True
    ):
        scores[each.event] += float(chance) / max(each.event_size, counts[each.event])
    return dict(sorted(scores.items(), key=lambda each: -each[1]))
