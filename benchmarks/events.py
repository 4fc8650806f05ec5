"""Event grouping: `python -m benchmarks.events ../shared` for accuracy, with `10000 100000` for growth.

`events.txt` has a model's labels for the held-out days, in the form of `training/events/labels.txt`.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import apura
from apura.language.events.features import EventFeatures, event_features
from apura.store.database import Database
from apura.store.event_index import EventIndex
from training.datasets import read_set
from training.events.days import Pairs, Report, labelled_pairs, pairs_of, period_reports

HELD_OUT = {
    "Six companies (pt)": ("pt", "2020-10-19", "2020-11-30"),
    "General news (pt)": ("pt", "2025-07-09", "2025-07-14"),
    "General news (es)": ("es", "2021-01-01", "2021-01-02"),
    "Business news (en)": ("en", "2008-09-01", "2009-03-31"),
}
_REPORTS_PER_DAY = 1000


class LabelledDays(NamedTuple):
    reports: list[Report]
    same: Pairs
    doubtful: Pairs

    def scores(self, events: Iterable[list[str]]) -> tuple[float, float, float]:
        """Return pairwise precision, recall and F1 on these days' articles."""
        ids = {each.id for each in self.reports}
        found, same = (
            {pair for pair in pairs if pair <= ids} for pairs in (pairs_of(events) - self.doubtful, self.same)
        )
        right = len(found & same)
        return right / len(found), right / len(same), 2 * right / (len(found) + len(same))


class _PublishAll:
    version = "1"

    def classify(self, cleaned, profile) -> str:
        return "DIRECT_INHERENT"


def held_out_days(shared: Path) -> dict[str, LabelledDays]:
    pairs = labelled_pairs(Path(__file__).with_suffix(".txt"))
    periods = period_reports(shared, HELD_OUT.values())
    return {name: LabelledDays(each, *pairs) for name, each in zip(HELD_OUT, periods, strict=True)}


def development_days(shared: Path) -> LabelledDays:
    """Return events-pt, which set the threshold."""
    labels = json.loads((shared / "data/events-pt.json").read_text())
    ids, same = set(labels["ids"]), pairs_of(labels["groups"])
    reports = [Report.of(row) for row in read_set(shared, "text-pt") if row["id"] in ids]
    return LabelledDays(sorted(reports, key=lambda each: each.day), same, pairs_of(labels["doubtful"]) - same)


def described(reports: list[Report]) -> list[tuple[str, EventFeatures]]:
    return [
        (each.id, event_features(each.headline, each.body, each.day).from_outlet(each.outlet))
        for each in reports
    ]


def grouped(reports: Iterable[tuple[str, EventFeatures]]) -> list[list[str]]:
    """Return the IDs of each event, adding the reports to an index one at a time."""
    events = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder, "events.sqlite")) as database:
        index = EventIndex(database, "event")
        with database.immediate():
            for report, features in reports:
                index.add(report, features, event := index.match(features) or report)
                events[event].append(report)
    return list(events.values())


def exported(reports: list[Report]) -> list[list[str]]:
    """Return the IDs of each event in the export of a batch that publishes the reports in this order."""
    articles = [
        {"url": f"https://{each.outlet}/{each.id}", "title": each.headline, "text": each.body}
        | {"date": str(each.day)}
        for each in reports
    ]
    events = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "articles.json"), Path(folder, "out")
        source.write_text(json.dumps(articles))
        list(apura.consolidate_many(source, {"name": "Any"}, out, {}, workers=1, classifier=_PublishAll()))
        command = [sys.executable, "-m", "apura", "report", "--out", out, "--format", "jsonl"]
        for row in map(json.loads, subprocess.check_output(command).splitlines()):
            events[row["event_id"] or row["url"]].append(row["url"].rpartition("/")[2])
    return list(events.values())


def with_all(sets: dict[str, LabelledDays]) -> dict[str, LabelledDays]:
    every = [report for days in sets.values() for report in days.reports]
    return sets | {"All held out": next(iter(sets.values()))._replace(reports=every)}


def accuracy(shared: Path) -> None:
    """Score a whole batch in date order, and in random order."""
    sets = with_all(held_out_days(shared)) | {"events-pt": development_days(shared)}
    every = sets["All held out"].reports + sets["events-pt"].reports
    orders = sorted(every, key=lambda each: each.day), random.Random(0).sample(every, len(every))
    results = [exported(each) for each in orders]
    print("| Days | Articles | In date order | In random order |\n|---|---|---|---|")
    for name, days in sets.items():
        cells = ("{:.3f} / {:.3f} / {:.3f}".format(*days.scores(events)) for events in results)
        print(f"| {name} | {len(days.reports):,} | {' | '.join(cells)} |")


def growth(reports: list[Report], sizes: list[int]) -> None:
    """Time the index alone, on the same articles again and again, at 1,000 a day."""
    started = time.process_time()
    features = [each for _, each in described(reports)]
    print(f"Features: {1000 * (time.process_time() - started) / len(reports):.1f} ms of CPU for each article")
    print("| Articles | CPU s | ms for each |\n|---|---|---|")

    def repeated() -> Iterable[tuple[str, EventFeatures]]:
        started = time.process_time()
        for number in range(1, max(sizes) + 1):
            yield str(number), replace(features[number % len(features)], day=10 + number // _REPORTS_PER_DAY)
            if number in sizes:
                seconds = time.process_time() - started
                print(f"| {number:,} | {seconds:.1f} | {1000 * seconds / number:.2f} |", flush=True)

    grouped(repeated())


def main(shared: Path, sizes: list[int]) -> None:
    if sizes:
        growth(development_days(shared).reports, sizes)
    else:
        accuracy(shared)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]])
