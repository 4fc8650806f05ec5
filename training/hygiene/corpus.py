"""The labelled pages, with the three extractors' outputs, which are slow to make and so are cached."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from apura.contracts.hashing import digest
from apura.sources.extractors import run_extractors
from training import portals
from training.datasets import read_set
from training.hygiene.gold import Row

CACHE = Path(".cache", "hygiene")
CORE = ("wcxb", "fundus", "fundus_eval")
TRAIN = (*CORE, "trafilatura")
PORTALS = "portals"
FOLDS = 5


def fold_of(row: Row) -> int:
    """All pages of a site are in one fold."""
    return zlib.crc32(row["site"].encode()) % FOLDS


def read_pages(shared: Path, name: str) -> Iterator[Row]:
    """Each row gains `outputs`: the extractors' own, by name."""
    rows = list(portals.pages(0) if name == PORTALS else read_set(shared, f"pages-{name}"))
    # The model-written pages change with their generator.
    stem = f"{name}-{digest([row['html'] for row in rows])[:12]}" if name == PORTALS else name
    path = CACHE / "extractors" / f"{stem}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = [
            json.dumps({"id": row["id"], **run_extractors(row["html"], row["url"] or None)}) for row in rows
        ]
        path.write_text("\n".join(lines), encoding="utf-8")
    with path.open(encoding="utf-8") as cached:
        outputs = {output.pop("id"): output for output in map(json.loads, cached)}
    for row in rows:
        yield row | {"set": name, "outputs": outputs[row["id"]]}
