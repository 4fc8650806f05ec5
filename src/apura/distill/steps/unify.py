"""Learnings that mean the same become one record, which keeps the sources of all."""

from apura.distill import tables
from apura.distill.grounding import numbers_in
from apura.distill.shelf import Shelf

_SAME_FROM = 0.85
_BLOCK = 128
_LEARNINGS = "FROM distill_findings WHERE chain = 'learnings' AND successor IS NULL"


def unify(shelf: Shelf) -> None:
    """Each joins the first like it, and an LLM's come first. Different numbers are different facts."""
    database = shelf.database
    if not database.value(f"SELECT 1 {_LEARNINGS} AND NOT settled LIMIT 1"):
        return
    import numpy as np

    from apura.distill.steps.vectors import vectors_of

    ids = [each for (each,) in database.rows(f"SELECT id {_LEARNINGS} ORDER BY tier DESC, id")]
    vectors = vectors_of(shelf, ids)
    leads = np.zeros(len(ids), bool)
    records: list[str] = []
    numbers: list[frozenset[str]] = []
    for start in range(0, len(ids), _BLOCK):
        alike = vectors[start : start + _BLOCK] @ vectors[: start + _BLOCK].T >= _SAME_FROM
        for at, row in enumerate(alike, start):
            finding = shelf.finding(ids[at])
            numbers.append(numbers_in(finding.statement))
            earlier = np.flatnonzero(row & leads[: len(row)]).tolist()
            leader = next((each for each in earlier if numbers[each] == numbers[at]), None)
            leads[at] = leader is None
            records.append(finding.hash if leader is None else records[leader])
    with tables.changing(database) as tx:
        tx.executemany(
            "UPDATE distill_findings SET hash = ?, settled = 1 WHERE id = ?", zip(records, ids, strict=True)
        )
