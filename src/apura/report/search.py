"""Full-text search over what was published.

The index is a file of its own, brought up to date by each search, so a batch never pays for it and deleting
it loses nothing.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from apura.contracts.blocks import TITLE_ID
from apura.contracts.manifest import State
from apura.hygiene.recorded import kept_texts
from apura.language.segment import fold, sentences
from apura.report.rows import Filters, Row, row_of
from apura.store.database import Database
from apura.store.results import Record, Results

INDEX = "search.sqlite"
_GROUP = 200
_MIGRATIONS = (
    """
    CREATE VIRTUAL TABLE words USING fts5 (title, body, content = '', tokenize = ascii);
    CREATE TABLE newest (id INTEGER NOT NULL, fingerprint TEXT NOT NULL);
    """,
)
_UNSPACED_SCRIPTS = ("THAI", "LAO", "KHMER", "MYANMAR", "CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC")


class _Spacing(dict[int, str]):
    """A `str.translate` table that folds text and leaves only spaces between its tokens.

    In a script without spaces each character is a token, so a phrase finds any run of them, wherever a
    dictionary would have cut.
    """

    def __missing__(self, code: int) -> str:
        self[code] = "".join(map(self._spaced, fold(chr(code))))
        return self[code]

    @staticmethod
    def _spaced(character: str) -> str:
        if unicodedata.category(character)[0] not in "LNM":
            return " "
        name = unicodedata.name(character, "").removeprefix("COMBINING ")
        return f" {character} " if name.startswith(_UNSPACED_SCRIPTS) else character


_SPACING = _Spacing()


def _tokens(text: str) -> str:
    return " ".join(text.translate(_SPACING).split())


@dataclass(frozen=True)
class _Term:
    tokens: str
    is_prefix: bool

    def __str__(self) -> str:
        return f'"{self.tokens}"' + " *" * self.is_prefix

    def is_in(self, tokens: str) -> bool:
        return f" {self.tokens}" + " " * (not self.is_prefix) in f" {tokens} "


def mentions(text: str, name: str | None) -> bool:
    """Whether the text has the name as whole words, so that `Vale` is not in `Valença`. No name is in all."""
    return not name or _Term(_tokens(name), is_prefix=False).is_in(_tokens(text))


def _terms(query: str) -> list[_Term]:
    """Words, "quoted phrases" and prefixes*. Nothing else is syntax, so no query can be malformed."""
    parts = query.replace("“", '"').replace("”", '"').split('"')
    typed = [*(word for part in parts[::2] for word in part.split()), *parts[1::2]]
    return list(
        dict.fromkeys(_Term(tokens, each.endswith("*")) for each in typed if (tokens := _tokens(each)))
    )


@dataclass(frozen=True)
class Hit:
    row: Row
    snippet: str
    """The sentence that holds most of the query."""


def search(
    results: Results, query: str, filters: Filters, limit: int, index: Path | None = None
) -> list[Hit]:
    """The current published articles that hold every term, best first."""
    terms = _terms(query)
    if not terms:
        return []
    with Database(index or results.root / INDEX) as database:
        database.migrate("search", _MIGRATIONS)
        while _index_more(database, results):
            pass
        ranked = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 5, 1), rowid DESC"
        found = database.rows(ranked, " AND ".join(map(str, terms)))
    records = (record for (number,) in found for record in results.select("id = ? AND current", number))
    admitted = ((record, row) for record in records if filters.admit(row := row_of(results, record)))
    return [Hit(row, _snippet(_texts(results, record), terms)) for record, row in islice(admitted, limit)]


def _index_more(database: Database, results: Results) -> bool:
    """Index the next group of results, superseded ones too, since they may become current again."""
    with database.immediate() as tx:
        newest = database.rows("SELECT id, fingerprint FROM newest")
        if newest and not results.database.value(
            "SELECT 1 FROM results WHERE id = ? AND fingerprint = ?", *newest[0]
        ):
            # That result is gone, so this may be another store's index.
            tx.execute("INSERT INTO words (words) VALUES ('delete-all'); DELETE FROM newest")
            newest = []
        unseen = results.select("state = ? AND id > ?", State.PUBLISHED, newest[0][0] if newest else 0)
        records = list(islice(unseen, _GROUP))
        if records:
            tx.executemany(
                "INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)", _entries(results, records)
            )
            tx.execute(
                "DELETE FROM newest; INSERT INTO newest VALUES (?, ?)",
                (records[-1].id, records[-1].fingerprint),
            )
    return bool(records)


def _entries(results: Results, records: list[Record]) -> Iterator[tuple[int, str, str]]:
    for record in records:
        texts, reading = _texts(results, record), record.manifest.hygiene
        yield (
            record.id,
            texts.pop(TITLE_ID, "").translate(_SPACING),
            " ".join([*texts.values(), *(reading.authors if reading else ())]).translate(_SPACING),
        )


def _texts(results: Results, record: Record) -> dict[str, str]:
    evidence = results.evidence(record.manifest)
    return kept_texts(evidence) if evidence else {"markdown": (record.markdown or b"").decode()}


def _snippet(texts: dict[str, str], terms: list[_Term]) -> str:
    def held(sentence: str) -> int:
        tokens = _tokens(sentence)
        return sum(term.is_in(tokens) for term in terms)

    body = (text for key, text in texts.items() if key != TITLE_ID)
    return max((text[start:end] for text in body for start, end in sentences(text)), key=held, default="")
