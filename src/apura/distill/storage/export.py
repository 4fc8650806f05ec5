"""Write the records and the opportunity graph, a line at a time."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from apura.contracts.distill import (
    GRAPH_FILE,
    LEARNINGS_FILE,
    SIGNALS_FILE,
    Chain,
    Council,
    Learning,
    Signal,
    SignalType,
    SourceRef,
    Tier,
)
from apura.distill.findings import Finding
from apura.distill.records import read_signals
from apura.distill.selection import RunFilter
from apura.distill.storage import tables
from apura.distill.storage.finding_store import FindingStore, parse_finding
from apura.distill.storage.graph import graph
from apura.distill.storage.record_store import BEST_FIRST, LIVE, RECORDS
from apura.distill.storage.sources import SourceRefs
from apura.store.database import storage_errors
from apura.store.files import Files

FILES = {Chain.SIGNALS: (SIGNALS_FILE, GRAPH_FILE), Chain.LEARNINGS: (LEARNINGS_FILE,)}
_OTHER_TYPE_VOTE = 0.5
# Copied sentences have no judge but each other: up to three items that agree multiply the odds.
_RANKED = f"""
    SELECT r.hash, round(best * votes / (1 + best * (votes - 1)), 3), round(importance, 3), v.council
    FROM (SELECT *, iif(is_copied, min(reports, 3), 1) AS votes FROM ({RECORDS})) r
    LEFT JOIN distill_verdicts v ON v.signal = r.hash
    ORDER BY CASE v.outcome WHEN 'accepted' THEN 0 WHEN 'rejected' THEN 2 ELSE 1 END,
        provisional, importance DESC, reports DESC, first
"""


class Exported(NamedTuple):
    """How many records a chain's file has, and how many of them no earlier run wrote."""

    records: int
    new: int


def count(store: FindingStore, chain: Chain, selection: RunFilter) -> Exported:
    """Count the records that `export` would write, and write nothing."""
    return Exported(sum(1 for _ in _records(store, chain, selection)), 0)


def export(store: FindingStore, files: Files, chain: Chain, selection: RunFilter) -> Exported:
    """Write the chain's files with the selected records, unless they are up to date."""
    database, names = store.database, FILES[chain]
    stamped = "SELECT stamp FROM distill_exports WHERE file = ?"
    written: list[tuple[str, str]] = []

    def stamp(name: str) -> str:
        status = (files.root / name).stat()
        return f"{status.st_size} {status.st_mtime_ns} {selection}"

    def lines() -> Iterator[bytes]:
        for record in _records(store, chain, selection):
            written.append((chain, record.hash))
            yield _line(record.model_dump_json().encode())

    with storage_errors(files.root):
        if all(files.exists(name) and database.value(stamped, name) == stamp(name) for name in names):
            with (files.root / names[0]).open("rb") as existing:
                return Exported(sum(1 for _ in existing), 0)
        files.stream(names[0], lines())
        if chain is Chain.SIGNALS:
            nodes_and_edges = graph(read_signals(files.root), database)
            files.stream(GRAPH_FILE, (_line(orjson.dumps(each)) for each in nodes_and_edges))
        with database.immediate() as tx:
            live = f"SELECT hash FROM distill_findings WHERE {LIVE}"
            tx.execute(f"DELETE FROM distill_written WHERE chain = ?1 AND hash NOT IN ({live})", (chain,))
            before = tx.total_changes()
            tx.executemany("INSERT OR IGNORE INTO distill_written VALUES (?, ?)", written)
            new = tx.total_changes() - before
            stamps = [(name, stamp(name)) for name in names]
            tx.executemany("INSERT OR REPLACE INTO distill_exports VALUES (?, ?)", stamps)
    return Exported(len(written), new)


def _line(value: bytes) -> bytes:
    # Python's `splitlines` also breaks at these, which JSON may leave bare.
    for separator in () if value.isascii() else "\x85\u2028\u2029":
        value = value.replace(separator.encode(), f"\\u{ord(separator):04x}".encode())
    return value + b"\n"


def _records(store: FindingStore, chain: Chain, selection: RunFilter) -> Iterator[Signal | Learning]:
    database, sources = store.database, SourceRefs(store.database)
    members = (
        f"SELECT body, provisional FROM distill_findings WHERE {LIVE} AND hash = ?2 ORDER BY {BEST_FIRST}"
    )
    tables.snapshot(database, "ranked", _RANKED, chain)
    for record, confidence, importance, verdict in tables.paged(database, "ranked"):
        rows = database.rows(members, chain, record)
        findings = [parse_finding(body) for body, _ in rows]
        naming = [
            each for each in findings if selection.is_named("\n".join([each.statement, *each.entities]))
        ]
        if not naming:
            continue
        kind = _type(findings)
        naming.sort(key=lambda each: each.type is not kind)
        refs = _source_refs([naming[0], *findings], sources)
        day = min((ref.date for ref in refs if ref.date), default=None)
        if not selection.is_recent(day):
            continue
        fields: dict[str, Any] = {
            "hash": record,
            "statement": naming[0].statement,
            "confidence": confidence,
            "tier": naming[0].tier,
            "provisional": all(provisional for _, provisional in rows),
            "source_refs": refs,
        }
        if chain is Chain.LEARNINGS:
            yield Learning(**fields)
            continue
        council = verdict and Council.model_validate_json(verdict)
        if council and council.outcome != "no_quorum":
            support = sum(vote.accept for vote in council.votes) / len(council.votes)
            fields |= {"tier": Tier.T3, "confidence": round((confidence + support) / 2, 3)}
        fields |= {"type": kind, "entities": selection.with_entity(naming[0].entities, naming[0].statement)}
        yield Signal(**fields, date=day, importance=importance, council=council)


def _source_refs(findings: list[Finding], sources: SourceRefs) -> list[SourceRef]:
    """Return every cited sentence, and then one sentence from each further file that repeats a cited item."""
    citations = dict.fromkeys(
        [*(c for each in findings for c in each.evidence), *(c for each in findings for c in each.also)]
    )
    first_of_item = {cited.item: cited for cited in reversed(citations)}
    repeats = (ref for cited in reversed(first_of_item.values()) for ref in sources.repeats(cited))
    return [*map(sources.first, citations), *repeats]


def _type(findings: list[Finding]) -> SignalType | None:
    """Return the type that an LLM gave, or else the one that the reports agree on most."""
    if findings[0].tier is not Tier.T0:
        return findings[0].type
    votes: dict[SignalType | None, float] = defaultdict(float)
    for each in findings:
        weight = each.importance or each.confidence
        votes[each.type] += weight
        for kind in each.other_types:
            votes[kind] += _OTHER_TYPE_VOTE * weight
    return max(votes, key=votes.__getitem__)
