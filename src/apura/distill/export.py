"""Write the records and the opportunity graph, a line at a time."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import orjson

from apura.contracts.distill import (
    GRAPH_FILE,
    LEARNINGS_FILE,
    SIGNALS_FILE,
    Chain,
    Council,
    Learning,
    Signal,
    SourceRef,
    Tier,
)
from apura.distill import tables
from apura.distill.findings import Citation
from apura.distill.graph import graph
from apura.distill.records import read_signals
from apura.distill.shelf import Shelf, parse_finding
from apura.store.database import storage_errors
from apura.store.files import Files

FILES = {Chain.SIGNALS: (SIGNALS_FILE, GRAPH_FILE), Chain.LEARNINGS: (LEARNINGS_FILE,)}
_DRAFT = ".distill.tmp"
_LIVE = "FROM distill_findings WHERE chain = ? AND successor IS NULL"
_RANKED = f"""
    SELECT f.hash, f.confidence, v.council FROM (
        SELECT hash, max(confidence) AS confidence, min(provisional) AS provisional, count(*) AS reports,
            min(id) AS first {_LIVE} GROUP BY hash
    ) f LEFT JOIN distill_verdicts v ON v.signal = f.hash
    ORDER BY CASE v.outcome WHEN 'accepted' THEN 0 WHEN 'rejected' THEN 2 ELSE 1 END,
        f.provisional, f.confidence DESC, f.reports DESC, f.first
"""


def count(shelf: Shelf, chain: Chain) -> int:
    return int(shelf.database.value(f"SELECT count(DISTINCT hash) {_LIVE}", chain))


def export(shelf: Shelf, files: Files, chain: Chain) -> int:
    """Write the chain's files, unless they are up to date. Returns how many records are new."""
    database, names = shelf.database, FILES[chain]
    stamped = "SELECT stamp FROM distill_exports WHERE file = ?"
    with storage_errors(files.root):
        if all(files.exists(name) and database.value(stamped, name) == _stamp(files, name) for name in names):
            return 0
        _write(files, names[0], (record.model_dump_json().encode() for record in _records(shelf, chain)))
        if chain is Chain.SIGNALS:
            _write(files, GRAPH_FILE, map(orjson.dumps, graph(read_signals(files.root), database)))
        with database.immediate() as tx:
            tx.execute(
                f"DELETE FROM distill_written WHERE chain = ? AND hash NOT IN (SELECT hash {_LIVE})",
                (chain,) * 2,
            )
            tx.execute(f"INSERT OR IGNORE INTO distill_written SELECT chain, hash {_LIVE}", (chain,))
            new = tx.changes()
            stamps = [(name, _stamp(files, name)) for name in names]
            tx.executemany("INSERT OR REPLACE INTO distill_exports VALUES (?, ?)", stamps)
    return new


def _stamp(files: Files, name: str) -> str:
    status = (files.root / name).stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _write(files: Files, name: str, lines: Iterable[bytes]) -> None:
    with (files.root / _DRAFT).open("wb") as draft:
        # Python's `splitlines` also breaks at these, which JSON may leave bare.
        for line in lines:
            for separator in () if line.isascii() else "\x85\u2028\u2029":
                line = line.replace(separator.encode(), f"\\u{ord(separator):04x}".encode())
            draft.write(line + b"\n")
        draft.flush()
        os.fsync(draft.fileno())
    files.move({_DRAFT: name})


def _records(shelf: Shelf, chain: Chain) -> Iterator[Signal | Learning]:
    database, refs = shelf.database, _Refs(shelf)
    tables.snapshot(database, "ranked", _RANKED, chain)
    for record, confidence, verdict in tables.paged(database, "ranked"):
        rows = database.rows(
            f"SELECT body, provisional {_LIVE} AND hash = ? ORDER BY tier DESC, id", chain, record
        )
        findings = [parse_finding(body) for body, _ in rows]
        first = findings[0]
        cited = dict.fromkeys(cited for each in findings for cited in each.evidence + each.also)
        fields: dict[str, Any] = {
            "hash": record,
            "statement": first.statement,
            "confidence": confidence,
            "tier": first.tier,
            "provisional": all(provisional for _, provisional in rows),
            "source_refs": [refs.of(each) for each in cited],
        }
        if first.type is None:
            yield Learning(**fields)
            continue
        council = verdict and Council.model_validate_json(verdict)
        if council and council.outcome != "no_quorum":
            support = sum(vote.accept for vote in council.votes) / len(council.votes)
            fields |= {"tier": Tier.T3, "confidence": round((confidence + support) / 2, 3)}
        yield Signal(**fields, type=first.type, entities=list(first.entities), council=council)


class _Refs:
    """Duplicates count once, so an item is cited from the first of its files."""

    def __init__(self, shelf: Shelf) -> None:
        self._database = shelf.database
        self._place = lru_cache(maxsize=256)(self._load)

    def of(self, cited: Citation) -> SourceRef:
        fields, quotes, pieces = self._place(cited.item)
        start, pointer, quote = quotes[cited.sentence]
        quote = quote or pieces[cited.sentence][:-1]
        return SourceRef(**fields, start=start, end=start + len(quote), quote=quote, pointer=pointer)

    def _load(self, item_hash: str) -> tuple[dict[str, Any], list[Any], list[str]]:
        [(*fields, quotes, pieces)] = self._database.rows(
            """SELECT f.path, f.hash, f.family, f.channel, p.quotes, i.pieces FROM distill_places p
               JOIN distill_files f ON f.id = p.file JOIN distill_items i ON i.hash = p.item
               WHERE p.item = ? ORDER BY p.file LIMIT 1""",
            item_hash,
        )
        named = dict(zip(("path", "hash", "family", "channel"), fields, strict=True))
        return named, orjson.loads(quotes), orjson.loads(pieces)
