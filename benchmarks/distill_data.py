"""The texts that distill is measured on. None of them trains anything."""

import zlib
from pathlib import Path

from training.datasets import read_set
from training.pii import sets
from training.signals.pools import is_held_out

_TYPES = {
    "Merger/Acquisition": "acquisition",
    "Product/Service": "product",
    "Macroeconomics": "economy",
    "CSR/Brand": "reputation",
    **dict.fromkeys(["SecurityValue", "Rating"], "market"),
    **dict.fromkeys(
        ["FinancialReport", "Profit/Loss", "Revenue", "SalesVolume", "Expense", "Dividend"], "results"
    ),
}
_BUSINESS_WORDS = ("apple", "bank", "pound")


def events(shared: Path, part: str) -> list[dict]:
    """SENTiVENT in our types. Half of its articles, `dev`, guided choices; `final` only gives the figure."""
    return [
        row | {"types": {_TYPES.get(label, label.lower()) for label in row["labels"]}}
        for row in read_set(shared, "events-sentivent")
        if ("dev", "final")[zlib.crc32(str(row["doc"]).encode()) % 2] == part
    ]


def other_texts(shared: Path) -> dict[str, list[str]]:
    """Texts from sets that are not about business. A few do hold business news, which counts against us."""
    return {
        "fiction, talk, biography, travel and how-to (GUM, en)": [
            "\n".join(row["paragraphs"]) for row in read_set(shared, "salience-gum") if is_held_out(row)
        ],
        "general news (CSTNews, pt)": [
            " ".join(row["documents"][0]) for row in read_set(shared, "takeaway-cstnews")
        ],
        "clinical cases (MEDDOCAN, es)": [row["text"] for row in sets.rows(shared, "es", held_out=True)],
        "chat and form lines (Presidio, en)": [row["text"] for row in sets.rows(shared, "en", held_out=True)],
        "encyclopaedia sentences (CoarseWSD, en)": [
            row["text"]
            for row in read_set(shared, "namesake-coarsewsd20")
            if row["word"] not in _BUSINESS_WORDS
        ][::25][:400],
    }
