"""Rows as CSV that Excel opens properly."""

import codecs
import csv
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO

_FORMULA_SIGNS = ("=", "+", "-", "@")


def write_csv(
    stream: BinaryIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]], lang: str
) -> None:
    """Excel needs the byte-order mark to read UTF-8 and, in Portuguese, semicolons and decimal commas."""
    delimiter, point = (";", ",") if lang == "pt" else (",", ".")
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream), delimiter=delimiter)
    writer.writerow(columns)
    writer.writerows([_cell(row[column], point) for column in columns] for row in rows)


def _cell(value: object, point: str) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:f}".rstrip("0").rstrip(".").replace(".", point)
        case list():
            return " | ".join(_cell(each, point) for each in value)
    text = " ".join(str(value).split())
    # A spreadsheet in another locale splits at the other delimiter, so a cell may begin after either.
    return ";".join(",".join(map(_as_text, part.split(","))) for part in text.split(";"))


def _as_text(text: str) -> str:
    start = unicodedata.normalize("NFKC", text[:8]).lstrip('"')
    return f"'{text}" if start.startswith(_FORMULA_SIGNS) else text
