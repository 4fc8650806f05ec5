"""What the journal says of speed, cost and outcomes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from apura.contracts.manifest import State
from apura.contracts.models import MICRO
from apura.store.database import storage_errors
from apura.store.results import Results
from apura.telemetry.backlog import Depth, depth
from apura.telemetry.journal import Entry

Percentiles = dict[str, float]


@dataclass(frozen=True)
class Cost:
    """An article with any attempt of unknown cost is left out of both means."""

    per_article_received: float | None
    per_markdown_published: float | None
    known_total: float
    articles_of_unknown_cost: int


@dataclass(frozen=True)
class Measured:
    """A run is one article under one profile. A replay is no run."""

    runs: int
    articles: int
    published: int
    latency_ms: dict[str, Percentiles]
    cost_usd: Cost
    rates: dict[str, float]
    lock_wait_ms: Percentiles


@dataclass(frozen=True)
class Report(Measured):
    outbox: Depth
    disk_bytes: dict[str, int]

    def figures(self) -> dict[str, float | None]:
        """Every figure that can have a limit, by its path in the JSON report."""
        groups: dict[str, dict[str, float | None] | Percentiles | dict[str, int]] = {
            **{f"latency_ms.{stage}": each for stage, each in self.latency_ms.items()},
            "cost_usd": vars(self.cost_usd),
            "rates": self.rates,
            "lock_wait_ms": self.lock_wait_ms,
            "outbox": {"traces": self.outbox.traces, "dropped": self.outbox.dropped},
            "disk_bytes": self.disk_bytes,
        }
        return {f"{group}.{name}": value for group, each in groups.items() for name, value in each.items()}


def report(results: Results, entries: Iterable[Entry]) -> Report:
    measured = vars(measure(entries))
    return Report(**measured, outbox=depth(results.database), disk_bytes=_disk_use(results.root))


def measure(entries: Iterable[Entry]) -> Measured:
    timings: defaultdict[str, list[float]] = defaultdict(list)
    waits: list[float] = []
    events: Counter[str] = Counter()
    spent: Counter[str] = Counter()
    published: Counter[str] = Counter()
    unknown: set[str] = set()
    for entry in entries:
        for stage, milliseconds in entry.timings_ms.items():
            timings[stage].append(milliseconds)
        waits.append(entry.lock_wait_ms)
        for name, happened in _events(entry).items():
            events[name] += happened
        spent[entry.article] += entry.known_micro_usd
        published[entry.article] += entry.state == State.PUBLISHED
        if entry.unknown_costs:
            unknown.add(entry.article)
    stages = sorted(timings, key=lambda stage: stage == "total")
    return Measured(
        runs=len(waits),
        articles=len(spent),
        published=published.total(),
        latency_ms={stage: percentiles(timings[stage]) for stage in stages},
        cost_usd=_cost(spent, published, unknown),
        rates={name: count / len(waits) for name, count in events.items()},
        lock_wait_ms=percentiles(waits),
    )


def percentiles(values: Sequence[float]) -> Percentiles:
    """By nearest rank, so each is a value that was seen."""
    ordered = sorted(values)
    return {f"p{p}": ordered[math.ceil(len(ordered) * p / 100) - 1] for p in (50, 95, 99) if ordered}


def _events(entry: Entry) -> dict[str, bool]:
    return {
        "rejection": entry.state == State.REJECTED,
        "fallback": entry.fallback,
        "degraded": entry.degraded,
        "failure": entry.state == State.FAILED,
        "unknown_cost": entry.unknown_costs > 0,
    }


def _cost(spent: Counter[str], published: Counter[str], unknown: set[str]) -> Cost:
    known = spent.keys() - unknown
    usd = sum(spent[article] for article in known) / MICRO
    files = sum(published[article] for article in known)
    return Cost(
        per_article_received=round(usd / len(known), 12) if known else None,
        per_markdown_published=round(usd / files, 12) if files else None,
        known_total=spent.total() / MICRO,
        articles_of_unknown_cost=len(unknown),
    )


def _disk_use(root: Path) -> dict[str, int]:
    sizes: Counter[str] = Counter()
    with storage_errors(root):
        for entry in sorted(root.iterdir()):
            name = entry.name if entry.is_dir() else "database" if ".sqlite" in entry.name else "other"
            sizes[name] += sum(map(_size, entry.rglob("*"))) + _size(entry)
    return {**+sizes, "total": sizes.total()}


def _size(path: Path) -> int:
    try:
        return path.stat().st_size if path.is_file() else 0
    except FileNotFoundError:  # A running batch has just moved it.
        return 0
