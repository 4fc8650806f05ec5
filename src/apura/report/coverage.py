"""One entity's rows, summed up for the report."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from apura.contracts.result import Status
from apura.language.segment import fold
from apura.report.rows import Row

_MOST_BARS = 45
_TOP = 8


@dataclass(frozen=True)
class Period:
    start: date
    sentiments: Counter[str | None]

    @property
    def net(self) -> float:
        """From -1, all negative, to 1, all positive."""
        return (self.sentiments["positive"] - self.sentiments["negative"]) / max(self.sentiments.total(), 1)


@dataclass(frozen=True)
class Timeline:
    unit: str
    periods: list[Period]

    @property
    def peak(self) -> int:
        return max(period.sentiments.total() for period in self.periods)


_UNITS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(min(day.weekday(), day.toordinal() - 1)),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


def timeline(rows: Sequence[Row]) -> Timeline:
    """Counts in the finest unit that fits a chart. Periods without news are there, empty."""
    days = [date.fromisoformat(row.day) for row in rows]
    span = [date.fromordinal(each) for each in range(min(days).toordinal(), max(days).toordinal() + 1)]
    for unit, start_of in _UNITS.items():  # noqa: B007
        counts: dict[date, Counter[str | None]] = {
            start: Counter() for start in dict.fromkeys(map(start_of, span))
        }
        if len(counts) <= _MOST_BARS:
            break
    for day, row in zip(days, rows, strict=True):
        counts[start_of(day)][row.sentiment] += 1
    return Timeline(unit, [Period(start, sentiments) for start, sentiments in counts.items()])


def _top(names: Iterable[str | None]) -> list[tuple[str, int]]:
    """The most frequent names, each in its first spelling."""
    spellings: dict[str, str] = {}
    return Counter(spellings.setdefault(fold(name), name) for name in names if name).most_common(_TOP)


class Coverage:
    def __init__(self, entity: str, rows: Iterable[Row]) -> None:
        self.entity = entity
        self.rows = sorted(rows, key=lambda row: row.day, reverse=True)
        self.published = [row for row in self.rows if row.status == Status.PUBLISHED]
        # A miss is most likely among the passing mentions, so those come first.
        rejected = (row for row in self.rows if row.status != Status.PUBLISHED)
        self.rejected = sorted(rejected, key=lambda row: row.decision != "TANGENTIAL")
        self.sentiments = Counter(row.sentiment for row in self.published)
        self.outlets = Counter(row.outlet for row in self.published if row.outlet)
        self.top_outlets = self.outlets.most_common(_TOP)
        self.top_tags = _top(tag for row in self.published for tag in row.tags if fold(tag) != fold(entity))

    @cached_property
    def stories(self) -> list[list[Row]]:
        """The newest story first, each with its earliest copy first."""
        copies: dict[str, list[Row]] = defaultdict(list)
        for row in self.published:
            copies[row.story_id or row.fingerprint].append(row)
        return [sorted(rows, key=lambda row: row.day) for rows in copies.values()]

    @cached_property
    def timeline(self) -> Timeline:
        return timeline(self.published)
