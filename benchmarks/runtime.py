"""One article, warm, cold and replayed, beside the three extractors alone.

python -m benchmarks.runtime ../shared
"""

import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import apura
from apura.sources.extractors import run_extractors
from benchmarks.batch_runs import measure
from benchmarks.robustness import subject_of
from training.hygiene.corpus import CORE, read_pages

PEERS = """
import sys, newspaper, readability, tldextract, trafilatura
tldextract.tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
html = open(sys.argv[1], encoding="utf-8").read()
trafilatura.extract(html, output_format="json", with_metadata=True)
article = newspaper.Article("https://page.invalid/", fetch_images=False)
article.download(input_html=html, ignore_read_more=True)
article.parse()
readability.Document(html).summary()
"""
# The kernel's own high-water mark: getrusage would report that of the parent, which holds the pages.
PEAK = """
import pathlib, sys, apura
for path in pathlib.Path(sys.argv[1]).glob("*/article.json"):
    apura.consolidate(path, path.with_name("profile.json"), sys.argv[1] + "/peak")
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def warm(rows, folder):
    """The pages that were published, and the CPU time of each for us and for the extractors."""
    published = []
    for row in rows:
        article, profile = apura.prepare(row["html"], row["url"]), subject_of(row)
        result, ours = timed(apura.consolidate, article, profile, folder / "warm", {})
        _, theirs = timed(run_extractors, row["html"], row["url"])
        if result.status == "published":
            published.append((article, profile, ours, theirs))
    return published


def cold(article, profile, folder):
    folder.mkdir()
    paths = [folder / name for name in ("page.html", "article.json", "profile.json")]
    for path, text in zip(paths, (article.html, article.model_dump_json(), json.dumps(profile)), strict=True):
        path.write_text(text, encoding="utf-8")
    run = [sys.executable, "-m", "apura", "run", paths[1], "--ecp", paths[2], "--out", folder / "out"]
    return measure([sys.executable, "-c", PEERS, paths[0]]).wall, measure(run).wall, measure(run).wall


def main(shared):
    rows = list(islice((row for name in CORE for row in read_pages(shared, name)), 0, None, 7))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        published = warm(rows, folder)[5:]  # The first few load the models.
        *_, ours, theirs = zip(*published, strict=True)
        print(f"warm, CPU, mean of {len(ours)}: Apura {mean(ours):.3f} s, extractors {mean(theirs):.3f} s")
        runs = [cold(*each[:2], folder / str(n)) for n, each in enumerate(published[:: len(published) // 9])]
        peers, first, replay = map(median, zip(*runs, strict=True))
        print(f"wall, median of {len(runs)}: cold {first:.2f} s, replay {replay:.2f} s, peers {peers:.2f} s")
        peak = int(subprocess.check_output([sys.executable, "-c", PEAK, folder]))
        print(f"peak memory of a process that publishes those: {peak / 1000:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
