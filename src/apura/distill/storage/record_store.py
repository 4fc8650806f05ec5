"""Which findings make up each record. The findings of a record share their `hash` column."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from datetime import date
from typing import TYPE_CHECKING, Any

from apura.contracts.distill import Chain, Tier
from apura.distill.findings import Finding
from apura.distill.storage import tables
from apura.distill.storage.finding_store import FindingStore, parse_date, parse_finding
from apura.store.event_index import EventIndex

if TYPE_CHECKING:
    from apura.language.events.features import EventFeatures

LIVE = "chain = ?1 AND successor IS NULL"
"""The condition on the findings of a chain that T2 has neither merged nor dropped."""
BEST_FIRST = "tier = 'T0', importance DESC, id"
"""The order of a record's findings. The first gives its statement."""
# Each item that reports an event multiplies the odds of its importance. Of two records that are alike, the
# lesser is a follow-up or a repeat, and loses up to 70% of its importance.
RECORDS = f"""
    WITH grouped AS (
        SELECT hash, max(confidence) AS best, min(provisional) AS provisional, min(id) AS first,
            coalesce((max(importance) + avg(importance)) / 2, max(confidence)) AS weight,
            max(tier) = 'T0' AS is_copied,
            count(DISTINCT item) + sum(
                (SELECT count(*) FROM distill_findings WHERE successor = f.id AND successor > 0)
            ) AS reports
        FROM distill_findings f WHERE {LIVE} GROUP BY hash
    ), weighed AS MATERIALIZED (
        SELECT *, weight * reports / (1 + weight * (reports - 1)) AS alone FROM grouped
    ), lesser AS MATERIALIZED (
        SELECT iif(a.alone > b.alone, b.hash, a.hash) AS hash, max(relatedness) AS relatedness
        FROM (SELECT hash, related, relatedness FROM distill_findings WHERE {LIVE} AND related != hash) f
        JOIN weighed a ON a.hash = f.hash JOIN weighed b ON b.hash = f.related GROUP BY 1
    )
    SELECT weighed.*, round(alone * max(0.3, 1 - 3 * coalesce(relatedness, 0)), 4) AS importance
    FROM weighed LEFT JOIN lesser USING (hash)
"""
"""A row for each record of a chain."""
_SIGNALS = "FROM distill_findings f WHERE chain = 'signals' AND successor IS NULL"
_LEARNINGS = "FROM distill_findings WHERE chain = 'learnings' AND successor IS NULL AND tier != 'T0'"
_IS_GROUPED = f"CAST(f.id AS TEXT) IN (SELECT report FROM {tables.EVENTS}_reports)"
_DATE = "(SELECT min(date) FROM distill_places WHERE item = CAST(f.body AS TEXT) ->> '$.evidence[0][0]')"
# A longer record is judged by its first findings.
_MAX_FINDINGS_COMPARED = 32


class RecordStore:
    """Read and write the grouping of findings into records."""

    def __init__(self, findings: FindingStore) -> None:
        self._database = findings.database
        self.events = EventIndex(self._database, tables.EVENTS)
        """Each grouped signal, by its finding's ID, with its record's hash as its event."""
        self._database.rows(
            "CREATE TEMP TABLE IF NOT EXISTS described (item, statement, features, UNIQUE (item, statement))"
        )

    def keep_features(self, item_hash: str, features: Mapping[str, bytes]) -> None:
        """Keep the event features of an item's signals, by statement, until the run ends."""
        for row in features.items():
            self._database.rows("INSERT OR REPLACE INTO described VALUES (?, ?, ?)", item_hash, *row)

    def kept_features(self, signal: Finding) -> bytes | None:
        """Return a copied signal's event features, if this run has kept them."""
        query = "SELECT features FROM described WHERE item = ? AND statement = ?"
        kept: bytes | None = self._database.value(query, signal.evidence[0].item, signal.statement)
        return kept if signal.tier is Tier.T0 else None

    def writing(self) -> AbstractContextManager[object]:
        """Open a transaction for `add_signal`."""
        return tables.changing(self._database)

    def ungrouped_signals(self) -> list[int]:
        """Forget the signals that are gone or merged, and return the IDs of the ungrouped, oldest first."""
        gone = f"SELECT report FROM {tables.EVENTS}_reports EXCEPT SELECT CAST(id AS TEXT) {_SIGNALS}"
        if reports := self._database.rows(gone):
            self.events.remove(report for (report,) in reports)
        query = f"SELECT id {_SIGNALS} AND NOT {_IS_GROUPED} ORDER BY {_DATE} NULLS LAST, id"
        return [each for (each,) in self._database.rows(query)]

    def dates_of(self, record: str) -> list[date | None]:
        """Return the dates of a signal record's first findings."""
        return [parse_date(day) for day in self._members(_DATE, record)]

    def findings(self, record: str) -> list[Finding]:
        """Return a signal record's first findings."""
        return [parse_finding(body) for body in self._members("body", record)]

    def _members(self, column: str, record: str) -> list[Any]:
        query = f"""SELECT {column} FROM {tables.EVENTS}_reports r JOIN distill_findings f
            ON f.id = CAST(r.report AS INTEGER) WHERE r.event = ? LIMIT {_MAX_FINDINGS_COMPARED}"""
        return [value for (value,) in self._database.rows(query, record)]

    def add_signal(
        self,
        finding_id: int,
        record: str,
        features: "EventFeatures",
        importance: float,
        related: tuple[str, float] | None = None,
    ) -> None:
        """Make a signal part of a record, which may be new. `related` is the closest other of its type."""
        self.events.add(str(finding_id), features, record)
        update = (
            "UPDATE distill_findings SET hash = ?, importance = ?, related = ?, relatedness = ? WHERE id = ?"
        )
        self._database.rows(update, record, importance, *(related or (None, None)), finding_id)

    def merge(self, record: str, into: str) -> None:
        """Move a signal record's findings to another."""
        rows = self._database.rows
        rows(f"UPDATE {tables.EVENTS}_reports SET event = ? WHERE event = ?", into, record)
        rows(f"UPDATE distill_findings SET hash = ?2 WHERE {LIVE} AND hash = ?3", Chain.SIGNALS, into, record)
        rows("UPDATE distill_findings SET related = ? WHERE related = ?", into, record)

    def ungrouped_learnings(self) -> list[int]:
        """Return the IDs of an LLM's learnings that are in no record yet."""
        return [
            each for (each,) in self._database.rows(f"SELECT id {_LEARNINGS} AND NOT settled ORDER BY id")
        ]

    def learning_records(self) -> dict[int, str]:
        """Return the hash of each record of an LLM's learnings, by the ID of its first finding."""
        return dict(
            self._database.rows(f"SELECT min(id), hash {_LEARNINGS} AND settled GROUP BY hash ORDER BY 1")
        )

    def add_learnings(self, records: Iterable[tuple[str, int]]) -> None:
        """Make learnings part of records. Each pair is a record's hash and a finding's ID."""
        with tables.changing(self._database) as tx:
            tx.executemany("UPDATE distill_findings SET hash = ?, settled = 1 WHERE id = ?", records)
