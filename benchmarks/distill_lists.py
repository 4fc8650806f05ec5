"""The top 10 signals of 20 entity-weeks: `python -m benchmarks.distill_lists ../shared [dev]`.

No model was trained on these articles. The `dev` weeks guided the rules, and the others only give the figure.
`distill_lists.txt` is model-labelled. Under each entity and week it has a line for each real, new event, with
its right types and the IDs of the articles that report it, and a line `none` for the other articles.
A signal from an article that is not listed is printed, to be read and added there.
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from apura.contracts.distill import Signal
from apura.distill.funnel import distill_corpus
from apura.distill.records import read_signals
from training.datasets import read_set
from training.signals.news import labelled_articles

_TOP = 10
Weeks = dict[str, dict[str, list[str]]]
"""Entities, by language and by the Monday that starts their week."""
DEV: Weeks = {
    "pt": {
        "2020-09-21": ["Petrobras", "CSN"],
        "2020-09-28": ["Vale"],
        "2020-10-05": ["Vale"],
        "2020-10-12": ["CSN"],
        "2020-10-26": ["Vale"],
        "2020-11-16": ["Vale"],
        "2020-11-30": ["Petrobras"],
        "2020-12-07": ["Petrobras", "Vale"],
        "2020-12-14": ["Vale"],
        "2021-02-22": ["Banco do Brasil"],
        "2021-03-08": ["Petrobras"],
        "2025-07-28": ["Vale"],
    },
    "en": {"2008-09-08": ["Lehman"], "2009-01-12": ["Citigroup"], "2009-03-16": ["AIG"]},
    "es": {
        "2020-03-16": ["Banco de la República"],
        "2020-03-23": ["Banco de la República"],
        "2021-01-04": ["Pfizer"],
    },
}
FINAL: Weeks = {
    "pt": {
        "2020-09-28": ["Petrobras"],
        "2020-10-05": ["Petrobras"],
        "2020-10-12": ["Vale"],
        "2020-10-26": ["Petrobras", "Bradesco"],
        "2020-11-30": ["Vale", "Via Varejo"],
        "2021-02-15": ["Petrobras"],
        "2021-02-22": ["Petrobras", "Vale"],
        "2021-03-01": ["Petrobras", "Vale"],
        "2025-07-28": ["Embraer"],
        "2025-08-04": ["Petrobras"],
        "2025-08-11": ["Banco do Brasil"],
    },
    "en": {
        "2008-09-15": ["AIG"],
        "2008-10-06": ["Fed"],
        "2009-03-23": ["AIG"],
    },
    "es": {
        "2018-02-26": ["Banco de la República"],
        "2021-01-11": ["Pfizer"],
    },
}


class Event(NamedTuple):
    types: list[str]
    articles: list[str]


def labelled_events() -> dict[str, list[Event]]:
    """Return the lines of `distill_lists.txt`, by entity and Monday."""
    parts = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split("# ")[1:]
    return {
        name: [Event(*map(str.split, line.split(": "))) for line in lines]
        for name, *lines in map(str.splitlines, parts)
    }


def top_signals(rows: list[dict], monday: str, entities: list[str]) -> Iterator[list[Signal]]:
    """Yield each entity's best signals. The corpus starts three days before the week."""
    first, last = (str(date.fromisoformat(monday) + timedelta(days)) for days in (-3, 6))
    with tempfile.TemporaryDirectory() as corpus, tempfile.TemporaryDirectory() as out:
        for row in rows:
            if first <= (row["date"] or "")[:10] <= last:
                record = {key: row[key] for key in ("date", "title")} | {"text": "\n".join(row["paragraphs"])}
                Path(corpus, f"{row['id']}.json").write_text(json.dumps(record))
        for entity in entities:
            distill_corpus(corpus, out, {}, entity=entity, since=monday, offline=True)
            yield list(islice(read_signals(out), _TOP))


def verdicts(signals: list[Signal], events: list[Event]) -> Iterator[str]:
    """Judge each signal by the article that states it. A second signal of one event is a repeat."""
    shown = []
    for signal in signals:
        article = Path(signal.source_refs[0].path).stem
        event = next((each for each in events if article in each.articles), None)
        if event is None:
            print(article, signal.date, signal.type, signal.statement, sep="\t")
            yield "unread"
        elif event.types == ["none"]:
            yield "no new event"
        else:
            yield "repeat" if event in shown else "good" if signal.type in event.types else "wrong type"
            shown.append(event)


def judged(shared: Path, weeks: Weeks) -> Iterator[tuple[str, Counter[str], int]]:
    """Yield each list's name, the count of each verdict, and how many good signals it could have had."""
    labelled, trained = labelled_events(), labelled_articles()
    for language, mondays in weeks.items():
        rows = [
            row for row in read_set(shared, f"text-{language}") if f"{language} {row['id']}" not in trained
        ]
        for monday, entities in mondays.items():
            for entity, signals in zip(entities, top_signals(rows, monday, entities), strict=True):
                events = labelled[f"{entity} {monday}"]
                possible = min(_TOP, sum(each.types != ["none"] for each in events))
                yield f"{entity} {monday}", Counter(verdicts(signals, events)), possible


def main(shared: Path, part: str = "final") -> None:
    names, counts, possible = zip(*judged(shared, DEV if part == "dev" else FINAL), strict=True)
    for name, each, most in zip(names, counts, possible, strict=True):
        print(f"{name}: {each['good']} good of {each.total()}; {most} possible")
    total, share = sum(counts, Counter()), mean(each["good"] / (each.total() or 1) for each in counts)
    print(f"Mean share of good signals, with 0 for an empty list: {share:.3f}")
    print(f"In all, {total['good']} of {total.total()}; {sum(possible)} possible.", dict(total))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
