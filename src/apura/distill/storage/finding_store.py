"""Read and write items and findings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import orjson

from apura.contracts.distill import Chain, SignalType, Tier
from apura.distill.corpus.items import Item
from apura.distill.findings import Citation, ExtractiveFindings, Finding, ItemOrigin, Pass, Stance
from apura.distill.storage import tables
from apura.store.database import Database

RESIDUE = "residue"
"""The temporary table of the items that passed triage, best first."""
PROVISIONAL = "provisional"
"""The prompt of an embedded pass over items that an LLM should have read."""
IS_DONE = """EXISTS (SELECT 1 FROM distill_done WHERE subject = {}
    AND (chain, tier, model, prompt) IN (VALUES (?, ?, ?, ?), (?, ?, ?, ?)))"""
"""A condition on a subject. Its bindings are the two passes of `DistillRun.passes`."""


class FindingStore:
    """The findings of an output folder, and the record of which model has read which item."""

    def __init__(self, database: Database) -> None:
        self.database = database
        tables.migrate(database)

    def item(self, item_hash: str) -> Item:
        """Return a stored item."""
        pieces = self.database.value("SELECT pieces FROM distill_items WHERE hash = ?", item_hash)
        return Item(tuple(orjson.loads(pieces)))

    def shortlist(self, item_hash: str) -> list[int]:
        """Return the positions of the item's sentences that triage chose."""
        listed = self.database.value("SELECT shortlist FROM distill_items WHERE hash = ?", item_hash)
        return list(orjson.loads(listed))

    def origin(self, item_hash: str) -> ItemOrigin:
        """Return what is known of the oldest document that has the item."""
        query = (
            "SELECT date, is_continuation FROM distill_places WHERE item = ? ORDER BY date NULLS LAST LIMIT 1"
        )
        [(day, is_continuation)] = self.database.rows(query, item_hash)
        return ItemOrigin(parse_date(day), bool(is_continuation))

    def extracted(self, item_hash: str) -> ExtractiveFindings | None:
        """Return what the embedded models found in an item, if they have read it."""
        stored = self.database.value("SELECT reading FROM distill_items WHERE hash = ?", item_hash)
        if stored is None:
            return None
        signals, learnings, stand_in = orjson.loads(stored)
        return ExtractiveFindings([*map(_finding, signals)], [*map(_finding, learnings)], _finding(stand_in))

    def items_of(self, findings: Iterable[Finding]) -> dict[str, Item]:
        """Return the items that the findings cite, by hash."""
        return {cited.item: self.item(cited.item) for each in findings for cited in each.evidence}

    def finding(self, finding_id: int) -> Finding:
        """Return a stored finding."""
        return parse_finding(
            self.database.value("SELECT body FROM distill_findings WHERE id = ?", finding_id)
        )

    def replace(
        self, item_hash: str, done: Pass, findings: Sequence[Finding], provisional: bool = False
    ) -> None:
        """Replace an item's findings on one chain, and mark the item as read by that pass."""
        with tables.changing(self.database):
            self.remove(item_hash, done.chain)
            for finding in findings:
                self.add(finding, done.chain, item_hash, provisional)
            self.mark_done([item_hash], done)

    def add(self, finding: Finding, chain: str, item_hash: str | None, provisional: bool = False) -> int:
        """Store a finding, and return its ID. A merge has no item."""
        body = orjson.dumps(finding, default=tuple)
        row = (chain, item_hash, finding.hash, finding.tier, finding.confidence, provisional, body)
        columns = "chain, item, hash, tier, confidence, provisional, body"
        insert = f"INSERT INTO distill_findings ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id"
        return int(self.database.value(insert, *row))

    def save_extracted(self, batch: Mapping[str, ExtractiveFindings], done: Pass) -> None:
        """Store what the embedded models found in each item, and make it the item's findings."""
        provisional = done.prompt == PROVISIONAL
        with self.database.immediate():
            for item_hash, extracted in batch.items():
                stored = orjson.dumps(extracted, default=tuple)
                self.database.rows("UPDATE distill_items SET reading = ? WHERE hash = ?", stored, item_hash)
                self.replace(item_hash, done, extracted.findings(Chain(done.chain), provisional), provisional)

    def select_for_llm(self, passes: tuple[Pass, Pass]) -> tuple[int, int]:
        """Select the items of the residue that neither pass has read. Returns how many wait, and are done."""
        undone = f"SELECT item FROM {RESIDUE} r WHERE NOT {IS_DONE.format('r.item')} ORDER BY r.rowid"
        pending = tables.snapshot(self.database, "pending", undone, *passes[0], *passes[1])
        return pending, self.database.value(f"SELECT count(*) FROM {RESIDUE}") - pending

    def select_for_embedded(self, done: Pass) -> tuple[int, int]:
        """Select the items of the residue that no model has read. Returns how many wait, and are done."""
        marks = "SELECT 1 FROM distill_done WHERE subject = r.item AND chain = ?1"
        unread = f"FROM {RESIDUE} r WHERE NOT EXISTS ({marks} AND tier != 'T0')"
        copied = f"{marks} AND model = ?2 AND prompt IN (?3, '{PROVISIONAL}')"
        undone = f"SELECT item {unread} AND NOT EXISTS ({copied}) ORDER BY r.rowid"
        pending = tables.snapshot(self.database, "pending", undone, done.chain, done.model, done.prompt)
        return pending, self.database.value(f"SELECT count(*) {unread}", done.chain) - pending

    def selected(self) -> Iterator[str]:
        """Yield the hashes of the items that were last selected, best first."""
        return (item_hash for (item_hash,) in tables.paged(self.database, "pending"))

    def mark_done(self, subjects: Iterable[str | int], done: Pass) -> None:
        """Record a pass over items or findings. It replaces the earlier pass, whose findings are gone."""
        for subject in map(str, subjects):
            self.database.rows(
                "DELETE FROM distill_done WHERE subject = ? AND chain = ?", subject, done.chain
            )
            self.database.rows("INSERT INTO distill_done VALUES (?, ?, ?, ?, ?)", subject, *done)

    def remove(self, item_hash: str, chain: str) -> None:
        """Remove an item's findings on one chain, and undo the merges that they were part of."""
        gone = (
            "DELETE FROM distill_findings WHERE item = ? AND chain = ? RETURNING id, successor, hash, settled"
        )
        for finding_id, successor, record, settled in self.database.rows(gone, item_hash, chain):
            self.database.rows("DELETE FROM distill_done WHERE subject = ?", str(finding_id))
            if successor:
                self.undo_merge(successor)
            if settled:
                unsettle = "UPDATE distill_findings SET settled = 0 WHERE chain = ? AND hash = ?"
                self.database.rows(f"{unsettle} AND successor IS NULL", chain, record)

    def remove_embedded(self, item_hash: str) -> None:
        """Remove what the embedded models found in an item, as after an upgrade. An LLM's work stays."""
        undone = "DELETE FROM distill_done WHERE subject = ? AND tier = 'T0' RETURNING chain"
        for (chain,) in self.database.rows(undone, item_hash):
            self.remove(item_hash, chain)

    def undo_merge(self, merged_id: int) -> None:
        """Remove a merge. Its members wait for T2 again."""
        self.database.rows("DELETE FROM distill_findings WHERE id = ?", merged_id)
        freed = (
            "UPDATE distill_findings SET successor = NULL WHERE successor = ? AND successor > 0 RETURNING id"
        )
        for (member,) in self.database.rows(freed, merged_id):
            self.database.rows("DELETE FROM distill_done WHERE subject = ?", str(member))


def parse_date(stored: str | None) -> date | None:
    """Return the date that a column holds."""
    return date.fromisoformat(stored) if stored else None


def parse_finding(body: bytes) -> Finding:
    """Return the finding that a stored body holds."""
    return _finding(orjson.loads(body))


def _finding(fields: dict[str, Any]) -> Finding:
    return Finding(
        fields["statement"],
        tuple(Citation(*each) for each in fields["evidence"]),
        fields["confidence"],
        Tier(fields["tier"]),
        fields["type"] and SignalType(fields["type"]),
        tuple(fields["entities"]),
        tuple(Citation(*each) for each in fields["also"]),
        fields.get("importance"),
        tuple(map(SignalType, fields.get("other_types", ()))),
        Stance(*fields["stance"]) if fields.get("stance") else None,
        fields.get("retold", ""),
    )
