"""Every training page through `consolidate`, as a page and as extractor outputs only, and then `verify`.

python -m benchmarks.robustness ../shared [EVERY]
"""

import sys
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import apura
from apura.language.segment import words
from apura.ops.verify import verify
from training.hygiene.corpus import TRAIN, read_pages


class PassEverything:
    """Runs the gate and then overrules it, so that every article is enriched, published and verified."""

    version = "1"

    def classify(self, cleaned, profile):
        return {"decision": "DIRECT_INHERENT", "evidence": apura.classify(cleaned, profile).evidence}


def subject_of(row):
    """A profile for the capitalised word that the page's text repeats most."""
    text = row.get("body") or (row["outputs"]["trafilatura"] or {}).get("text") or ""
    names = Counter(
        text[start:end] for start, end in words(text) if end - start > 4 and text[start].isupper()
    )
    return {"name": max(names, key=names.get, default="Serra")}


def main(shared, every=1):
    outcomes = {"page": Counter(), "extractors": Counter()}
    rows = islice((row for name in TRAIN for row in read_pages(shared, name)), 0, None, every)
    with TemporaryDirectory() as out:
        for row, first in zip(rows, cycle(range(3))):
            names = [*row["outputs"]][first:] + [*row["outputs"]][:first]
            selected = next((name for name in names if row["outputs"][name]), names[0])
            articles = {
                "page": {"selected_extractor": "page", "html": row["html"]},
                "extractors": {"selected_extractor": selected, **row["outputs"]},
            }
            for kind, article in articles.items():
                result = apura.consolidate(
                    article | {"url": row["url"]}, subject_of(row), out, {}, classifier=PassEverything()
                )
                outcomes[kind][
                    str(result.error.code if result.error else result.reason or result.status)
                ] += 1
                if result.error and result.error.code.exit_code == 1:
                    print(row["id"], kind, result.error.message)
        report = verify(out)
    for kind, counts in outcomes.items():
        print(f"{kind}: {counts.total()} articles, {dict(counts)}")
    print(f"verify: {report.checked} files, {len(report.problems)} problems")
    for problem in report.problems:
        print(problem.message)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
