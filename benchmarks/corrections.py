"""The time of one correction in a store of 100,000 results, while a batch adds to it.

python -m benchmarks.corrections ../shared [FOLDER]

A folder that is named is filled once, and can be measured again.
"""

import multiprocessing
import random
import statistics
import sys
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import apura
from apura.runtime.corrections import Corrector, correction_of
from apura.store.results import Results
from training.datasets import read_set

ARTICLES, PROFILES, SAMPLES = 2000, 50, 30


class Rejecting:
    """Fills a store quickly. It also makes the batch commit as often as a batch can."""

    version = "1"

    def classify(self, cleaned, profile):
        return "NOT_RELATED"


def run_batch(rows, out, started=None):
    profiles = [{"name": "Petrobras"}, *({"name": f"Client {n}"} for n in range(1, PROFILES))]
    articles = (
        {"url": f"https://news.example/{time.time_ns()}", "title": row["title"]}
        | {"text": "\n".join(row["paragraphs"])}
        for row in rows
    )
    for _ in apura.consolidate_many(articles, profiles, out, {}, classifier=Rejecting(), workers=1):
        if started:
            started.set()


def measure(out):
    """Return the wall and CPU milliseconds of each kind of correction, on articles that name the client."""
    times = defaultdict(list)
    with Results(out, create=False) as results:
        corrector = Corrector(results)
        corrector.warm_up()
        records = results.current(entities=["Petrobras"])
        named = [each.fingerprint for each in records if "Petrobras" in (each.manifest.hygiene.title or "")]
        steps = {
            "rescue": ("DIRECT_INHERENT", None),
            "sentiment": (None, "negative"),
            "withdraw": ("NOT_RELATED", None),
            "undo": (None, None),
        }
        for fingerprint in random.Random(0).sample(named, SAMPLES):
            for name, labels in steps.items():
                wall, cpu = time.perf_counter(), time.process_time()
                corrector.apply([correction_of(corrector.find(fingerprint), *labels)])
                times[name].append(((time.perf_counter() - wall) * 1e3, (time.process_time() - cpu) * 1e3))
                time.sleep(0.1)
    return times


def main(shared, out):
    rows = list(read_set(shared, "text-pt"))
    random.Random(0).shuffle(rows)
    if not (out / "state.sqlite").exists():
        run_batch(islice(rows, ARTICLES), out)
    started = multiprocessing.Event()
    batch = multiprocessing.Process(target=run_batch, args=(rows[ARTICLES:], out, started))
    batch.start()
    try:
        started.wait()
        times = measure(out)
        assert batch.is_alive()
    finally:
        batch.terminate()
    print("| Correction | Median ms | Slowest ms | Median CPU ms | Most CPU ms |\n|---|---|---|---|---|")
    for name, pairs in times.items():
        figures = (each(column) for column in zip(*pairs, strict=True) for each in (statistics.median, max))
        print(f"| {name} | {' | '.join(f'{each:.0f}' for each in figures)} |")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(sys.argv[2] if sys.argv[2:] else folder))
