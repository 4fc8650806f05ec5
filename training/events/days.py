"""The days that train event grouping, with their model-made labels.

`labels.txt` holds article IDs: an `event` line lists the reports of one event, and the pairs of a `doubtful`
line do not count unless they share an event. A model wrote it from the headlines of all the articles of these
days that resemble another. Every other pair of these days is taken for two events.
"""

import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from pathlib import Path

from apura.contracts.outlets import outlet_of
from apura.language.events.features import EventFeatures, event_features
from training.datasets import read_set

PERIODS = (
    ("pt", "2019-09-01", "2020-10-18"),
    ("pt", "2020-12-01", "2021-02-14"),
    ("pt", "2025-05-05", "2025-07-08"),
    ("pt", "2025-07-15", "2025-08-09"),
    ("es", "2021-01-03", "2021-01-05"),
)
LABELS = Path(__file__).with_name("labels.txt")
Pairs = set[frozenset[str]]


@dataclass(frozen=True)
class Report:
    id: str
    headline: str
    body: str
    day: date
    outlet: str | None

    @classmethod
    def of(cls, row: dict) -> "Report":
        day = date.fromisoformat(row["date"][:10])
        return cls(row["id"], row["title"], "\n".join(row["paragraphs"]), day, outlet_of(row["url"]))


def period_reports(shared: Path, periods: Iterable[tuple[str, str, str]] = PERIODS) -> list[list[Report]]:
    """Return the articles of each period, oldest first."""
    rows = {language: list(read_set(shared, f"text-{language}")) for language in ("pt", "es", "en")}
    return [
        sorted(
            (Report.of(row) for row in rows[language] if first <= (row["date"] or "")[:10] <= last),
            key=lambda report: report.day,
        )
        for language, first, last in periods
    ]


def pairs_of(groups: Iterable[Iterable[str]]) -> Pairs:
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def labelled_pairs(path: Path = LABELS) -> tuple[Pairs, Pairs]:
    """Return the pairs of one event, and the doubtful ones."""
    lines = [line.split() for line in path.read_text().splitlines()]
    same, doubtful = (pairs_of(ids for kind, *ids in lines if kind == each) for each in ("event", "doubtful"))
    return same, doubtful - same


def cached_features(reports: list[Report], path: Path) -> list[EventFeatures]:
    known = pickle.loads(path.read_bytes()) if path.exists() else {}
    keys = [(each.headline, each.body[:2000], each.day) for each in reports]
    if missing := [key for key in keys if key not in known]:
        known |= {key: event_features(*key).to_bytes() for key in missing}
        path.write_bytes(pickle.dumps(known))
    return [
        EventFeatures.from_bytes(known[key]).from_outlet(each.outlet)
        for each, key in zip(reports, keys, strict=True)
    ]
