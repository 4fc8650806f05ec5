"""Documents of the public training sets, as lists of sentences. They have no labels of ours."""

import json
import zlib
from pathlib import Path

from apura.language.segment import sentences
from training.datasets import read_set
from training.pii import sets

Documents = list[list[str]]


def pools(shared: Path, cache: Path) -> dict[str, Documents]:
    """`financial` is headlines of business news. The others are mostly about something else."""
    path = cache / "documents.json"
    if not path.exists():
        path.write_text(json.dumps({name: _split(texts) for name, texts in _texts(shared).items()}))
    return json.loads(path.read_text())


def is_held_out(row: dict) -> bool:
    """Half of GUM measures triage."""
    return zlib.crc32(row["id"].encode()) % 2 == 0


def _texts(shared: Path) -> dict[str, list[str]]:
    pages = [row for name in ("wcxb", "fundus", "fundus_eval") for row in read_set(shared, f"pages-{name}")]
    texts = {
        "financial": [row["text"] for row in read_set(shared, "sentiment-sentfin")],
        "pages": [row.get("body") or "" for row in pages if row["lang"] in sets.SETS],
        "wikinews": ["\n".join(row["paragraphs"]) for row in read_set(shared, "salience-selwikinews")],
        "politics": [row["text"] for row in read_set(shared, "sentiment-newsmtsc")],
        "genres": [
            "\n".join(row["paragraphs"]) for row in read_set(shared, "salience-gum") if not is_held_out(row)
        ],
    }
    return texts | {
        each: [row["text"] for row in sets.rows(shared, each, held_out=False)] for each in sets.SETS
    }


def _split(texts: list[str]) -> Documents:
    split = ([text[a:b] for a, b in sentences(text) if 10 < b - a < 260] for text in dict.fromkeys(texts))
    return list(filter(None, split))
