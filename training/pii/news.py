"""News sentences whose people and organisations a larger English model labels."""

import json
import random
from pathlib import Path

from training.datasets import read_set

TEACHER = "dslim/bert-base-NER"
_SIZES = {"sentiment-newsmtsc": 1500, "sentiment-sentfin": 1500}
_BATCH = 32


def labelled_news(shared: Path, cache: Path) -> list[dict]:
    """Rows shaped like those of the PII sets."""
    path = cache / "news.json"
    if not path.exists():
        path.write_text(json.dumps(_label(sample(shared))))
    return json.loads(path.read_text())


def sample(shared: Path) -> list[dict]:
    chosen = []
    for name, size in _SIZES.items():
        rows = {row["text"]: row | {"set": name} for row in read_set(shared, name) if len(row["text"]) < 240}
        chosen += random.Random(0).sample(list(rows.values()), size)
    return sorted(chosen, key=lambda row: len(row["text"]))


def _label(rows: list[dict]) -> list[dict]:
    import torch
    from transformers import pipeline

    tag = pipeline("ner", TEACHER, aggregation_strategy="first", dtype=torch.bfloat16, device="cpu")
    answers = tag([row["text"] for row in rows], batch_size=_BATCH)
    return [
        {"id": row["id"], "text": row["text"], "spans": _spans(row, found)}
        for row, found in zip(rows, answers, strict=True)
    ]


def _spans(row: dict, found: list[dict]) -> list[list]:
    spans = [
        [each["start"], each["end"], each["entity_group"] if each["score"] > 0.85 else "UNSURE"]
        for each in found
    ]
    if row["set"] == "sentiment-sentfin" and row["start"] is not None:
        # Its targets are firms, sectors and goods, which the teacher often takes for people.
        spans = [
            [start, end, "ORG" if kind == "PER" and start < row["end"] and end > row["start"] else kind]
            for start, end, kind in spans
        ]
    return spans
