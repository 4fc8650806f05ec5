"""What each address gave last time, so that the next run asks only for what has changed."""

from apura.sources.entries import Visit
from apura.store import layout
from apura.store.results import Results

_MIGRATIONS = (
    """
    CREATE TABLE visits (
        address TEXT PRIMARY KEY, final_url TEXT NOT NULL, public INTEGER NOT NULL,
        etag TEXT, last_modified TEXT, stamp TEXT, changed_at REAL NOT NULL,
        listing BLOB, article_hash TEXT, text_hash TEXT
    );
    """,
)


class Visits:
    def __init__(self, results: Results) -> None:
        self._results = results
        results.database.migrate("visits", _MIGRATIONS)

    def recall(self, address: str) -> Visit | None:
        """The last visit, unless what it brought is no longer in the store."""
        for row in self._results.database.rows("SELECT * FROM visits WHERE address = ?", address):
            visit = Visit(*row)
            if visit.listing or self._results.files.exists(layout.article(visit.article_hash or "")):
                return visit
        return None

    def remember(self, visit: Visit) -> None:
        with self._results.database.immediate() as tx:
            tx.execute("INSERT OR REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", visit)
