"""Give extractive findings to each item of the residue that no LLM has read."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import orjson

from apura.contracts.distill import Chain, Tier, TierStats
from apura.distill import extractive, tables
from apura.distill.findings import Pass
from apura.distill.intake import RESIDUE
from apura.distill.items import Item
from apura.distill.run import Run
from apura.distill.shelf import Shelf
from apura.distill.triage import embedded_version

_PROVISIONAL = "provisional"
_ITEMS_A_COMMIT = 64
# The encoder runs outside Python's lock, and the rest inside it, so more threads than this only queue.
_MOST_THREADS = 6


def copy_sentences(run: Run, chain: Chain, provisional: bool) -> TierStats:
    """`provisional` says that an LLM should have read these items."""
    shelf = run.shelf
    done = Pass(chain, Tier.T0, embedded_version(), _PROVISIONAL if provisional else "")
    marks = "SELECT 1 FROM distill_done WHERE subject = r.item AND chain = ?"
    unread = f"FROM {RESIDUE} r WHERE NOT EXISTS ({marks} AND tier != 'T0')"
    copied = f"{marks} AND model = ? AND prompt IN (?, '{_PROVISIONAL}')"
    undone = f"SELECT item {unread} AND NOT EXISTS ({copied}) ORDER BY r.rowid"
    pending = tables.snapshot(shelf.database, "pending", undone, chain, chain, done.model, done.prompt)
    advance = run.step(f"extractive {chain}", pending)
    for batch in _read(shelf) if pending else ():
        with shelf.database.immediate() as tx:
            for item, readings in batch:
                reading = orjson.dumps(readings, default=tuple)
                tx.execute("UPDATE distill_items SET reading = ? WHERE hash = ?", (reading, item.hash))
                if chain is Chain.SIGNALS:
                    findings = extractive.signals(item, readings, at_least_one=provisional)
                else:
                    findings = extractive.learnings(item, readings)
                shelf.replace(item.hash, done, findings, provisional)
        advance(len(batch))
    return TierStats(
        done=pending, already_done=shelf.database.value(f"SELECT count(*) {unread}", chain) - pending
    )


def _read(shelf: Shelf) -> Iterator[list[tuple[Item, list[extractive.Reading]]]]:
    from threadpoolctl import threadpool_limits

    def load(item_hash: str) -> tuple[Item, bytes, bytes | None]:
        row = shelf.database.rows("SELECT shortlist, reading FROM distill_items WHERE hash = ?", item_hash)[0]
        return shelf.item(item_hash), row[0], row[1]

    def read(loaded: tuple[Item, bytes, bytes | None]) -> tuple[Item, list[extractive.Reading]]:
        item, shortlist, known = loaded
        if known:
            return item, [extractive.Reading(*each) for each in orjson.loads(known)]
        return item, extractive.read(item, orjson.loads(shortlist))

    # Loaded here, the models load once, and under this thread's rule on downloads.
    extractive.read(Item.of("Loading the models."), [0])
    waiting = (load(item_hash) for (item_hash,) in tables.paged(shelf.database, "pending"))
    # NumPy's own threads would spin against ours.
    with threadpool_limits(1), ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        while batch := list(islice(waiting, _ITEMS_A_COMMIT)):
            yield list(pool.map(read, batch))
