"""A long batch: its memory and throughput along the way, its rerun, and the coordinator's ceiling.

The pages are small, and made of sentences drawn from real articles. One in ten is about the profile.
"""

import argparse
import json
import random
import tempfile
from html import escape
from itertools import pairwise
from pathlib import Path

from benchmarks.batch_runs import apura_batch
from training.datasets import read_set

NAME = "Voltara"


def write_articles(shared, path, count):
    rng = random.Random(0)
    paragraphs = [
        escape(text)
        for row in read_set(shared, "salience-selwikinews")
        for text in row["paragraphs"]
        if 80 < len(text) < 400
    ]
    with path.open("w", encoding="utf-8") as lines:
        for number in range(count):
            who = NAME if number % 10 == 0 else "The council"
            title = f"{who} answers questions on plan {number}"
            body = [
                f"{who} said on Monday that plan {number} will go ahead.",
                *rng.sample(paragraphs, 8),
                f"{who} will report on plan {number} in May.",
            ]
            html = (
                f"<!doctype html><html lang=en><title>{title}</title><nav><a href=/>Home</a></nav>"
                f"<article><h1>{title}</h1><p>{'<p>'.join(body)}</article><footer>About us</footer>"
            )
            article = {"url": f"https://news.example/{number}", "selected_extractor": "page", "html": html}
            print(json.dumps(article), file=lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared")
    parser.add_argument("--articles", type=int, default=4_000)
    parser.add_argument("--scheduler", help="a running Dask scheduler, in place of local workers")
    options = parser.parse_args()
    count = options.articles
    with tempfile.TemporaryDirectory() as name:
        source, profile = Path(name, "articles.jsonl"), Path(name, "profile.json")
        write_articles(options.shared, source, count)
        profile.write_text(json.dumps({"name": NAME}))
        arguments = [source, "--ecp", profile, "--out", Path(name, "out")]
        arguments += ["--scheduler", options.scheduler] if options.scheduler else []
        first = apura_batch(*arguments, sample_every=count // 10 - 1)
        rerun = apura_batch(*arguments)

    print("articles  a second  CPU ms each: coordinator, workers  MB: coordinator, largest worker")
    for before, after in pairwise(first.samples):
        done = after.lines - before.lines
        print(
            f"{after.lines:8} {done / (after.wall - before.wall):9.0f}"
            f" {(after.own_cpu - before.own_cpu) / done * 1000:25.2f}"
            f" {(after.worker_cpu - before.worker_cpu) / done * 1000:8.2f}"
            f" {after.own_megabytes:17.0f} {after.worker_megabytes:15.0f}"
        )
    print(f"first run  {first.row(count)}  {dict(first.statuses)}\nrerun      {rerun.row(count)}")
    print(f"rerun: {rerun.faster_than(first)}")
    print(f"coordinator's ceiling by CPU: {count / first.own_cpu:.0f} articles a second")


if __name__ == "__main__":
    main()
