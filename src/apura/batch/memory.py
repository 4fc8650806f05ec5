"""Recognises an input from its bytes, so that a rerun decodes and parses nothing that it has seen."""

import time

import orjson
import xxhash

from apura.contracts.article import Article, validate_article
from apura.contracts.hashing import sha256
from apura.runtime.work import content
from apura.sources.entries import Item, Visit
from apura.sources.visits import Visits
from apura.store import layout
from apura.store.database import storage_errors
from apura.store.results import Results

_MIGRATIONS = ("CREATE TABLE seen_inputs (key BLOB PRIMARY KEY, article_hash TEXT NOT NULL) WITHOUT ROWID",)


def key_of(item: Item) -> bytes | None:
    if isinstance(item.content, Article):
        return None
    state = xxhash.xxh3_128(ascii((item.is_page, item.url)).encode())
    state.update(item.content)
    return state.digest()


class Memory:
    def __init__(self, results: Results) -> None:
        results.database.migrate("batch", _MIGRATIONS)
        self.visits = Visits(results)
        self._results = results
        self._keys: list[tuple[bytes, str]] = []
        self._visits: list[Visit] = []

    def article_hash(self, item: Item, key: bytes | None) -> str | None:
        """The hash of the item's article, if the store has met it."""
        database = self._results.database
        if isinstance(item.content, Article):
            found: str | None = sha256(content(item.content))
        else:
            found = database.value("SELECT article_hash FROM seen_inputs WHERE key = ?", key)
        if not found or self._results.files.exists(layout.article(found)):
            return found
        # A stored input that is gone, and not by pruning, comes back if the article is run again.
        pruned = database.value("SELECT 1 FROM results WHERE article_hash = ? AND input_pruned", found)
        return found if pruned else None

    def stored_article(self, article_hash: str) -> Article:
        with storage_errors(self._results.root):
            return validate_article(orjson.loads(self._results.files.read(layout.article(article_hash))))

    def note_input(self, key: bytes | None, article_hash: str) -> None:
        """Like a visit, it is held until `save`."""
        if key:
            self._keys.append((key, article_hash))

    def note_visit(self, visit: Visit | None, article_hash: str, text_hash: str | None) -> None:
        if visit is None:
            return
        if visit.article_hash != article_hash:
            visit = visit._replace(article_hash=article_hash, text_hash=text_hash, changed_at=time.time())
        self._visits.append(visit)

    @property
    def unsaved(self) -> bool:
        return bool(self._keys or self._visits)

    def save(self) -> None:
        with self._results.database.immediate() as tx:
            tx.executemany("INSERT OR REPLACE INTO seen_inputs VALUES (?, ?)", self._keys)
            for visit in self._visits:
                self.visits.remember(visit)
        self._keys, self._visits = [], []
