"""Pages to files with `apura batch`, beside Trafilatura's command line, which only extracts.

Both run as a user runs them, start-up included, on the same folder of real pages.
"""

import argparse
import json
import sys
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.batch_runs import apura_batch, measure
from training.datasets import read_set

SETS = ("pages-fundus", "pages-wcxb", "pages-trafilatura")
# No one name is the subject of a tenth of these pages, so the profile takes several as its aliases.
SUBJECTS = """
    Trump Ukraine Israel Biden Google China Apple Gaza Russia Microsoft Amazon Deutschland Berlin NASA
    Putin Scholz Harris OpenAI Iran AfD India
"""
COMPANIES = """
    Siemens Boeing Nestlé Toyota Pfizer Santander Unilever Airbus Shell Vodafone Samsung Nike Adidas Tesla
    Intel Nvidia Netflix Disney Walmart Uber Airbnb Spotify Volkswagen BMW Bayer Allianz HSBC Barclays Visa
    Oracle IBM Sony Honda Embraer Ambev Itaú Repsol Iberdrola Telefónica Ikea Lego Heineken Danone Renault
    Michelin Nokia Ericsson Maersk Ryanair
"""


def write_pages(shared, folder, count):
    folder.mkdir()
    pages = [row["html"] for name in SETS for row in islice(read_set(shared, name), count // len(SETS))]
    for number, html in enumerate(pages):
        (folder / f"{number:05}.html").write_bytes(html.encode(errors="replace"))
    return len(pages)


def write_profiles(folder, profiles):
    folder.mkdir()
    for number, profile in enumerate(profiles):
        (folder / f"{number}.json").write_text(json.dumps(profile))
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared")
    parser.add_argument("--pages", type=int, default=600)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        compare(Path(name), options)


def compare(folder, options):
    pages, workers = folder / "pages", ("--workers", options.workers)
    count = write_pages(options.shared, pages, options.pages)
    name, *aliases = SUBJECTS.split()
    tracked = {"name": name, "aliases": aliases, "gate": "loose"}
    one = write_profiles(folder / "one", [tracked])
    single = write_profiles(folder / "single", [{"name": "Google"}])
    fifty = write_profiles(folder / "fifty", [tracked, *({"name": name} for name in COMPANIES.split())])

    trafilatura = [
        Path(sys.executable).with_name("trafilatura"),
        "--input-dir",
        pages,
        "--output-dir",
        folder / "peer",
    ]
    # Untimed, so that neither the encoder's download nor compiling to bytecode is counted.
    apura_batch(*sorted(pages.iterdir())[:20], "--ecp", one, "--out", folder / "warm", "--workers", 1)
    measure([trafilatura[0], "--version"])
    runs = {
        "trafilatura": measure(
            [*trafilatura, "--markdown", "--with-metadata", "--parallel", options.workers]
        ),
        "apura": apura_batch(pages, "--ecp", one, "--out", folder / "out", *workers),
        "apura, rerun": apura_batch(pages, "--ecp", one, "--out", folder / "out", *workers),
        "apura, one name": apura_batch(pages, "--ecp", single, "--out", folder / "out1", *workers),
        "apura, 50 profiles": apura_batch(pages, "--ecp", fifty, "--out", folder / "out50", *workers),
    }
    print(f"{count} pages, {options.workers} workers")
    print(f"Trafilatura wrote {sum(path.is_file() for path in (folder / 'peer').rglob('*'))} files")
    for name, run in runs.items():
        print(f"{name:20} {run.row(count)}   {run.statuses['published']} published")
    peer, ours, rerun, few, many = runs.values()
    print(f"against Trafilatura: {ours.faster_than(peer)}")
    print(f"one name against Trafilatura: {few.faster_than(peer)}")
    print(f"rerun: {rerun.faster_than(ours)}")
    print(
        f"50 profiles against one: {many.worker_cpu / ours.worker_cpu:.2f}× the workers' CPU, "
        f"{many.cpu / ours.cpu:.2f}× with storage"
    )


if __name__ == "__main__":
    main()
