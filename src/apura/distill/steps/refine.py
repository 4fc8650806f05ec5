"""T2 over the shortlist, in batches of signals that resemble each other."""

from collections.abc import Iterator

from apura.contracts.distill import Chain, Tier, TierStats
from apura.contracts.models import ModelConfig
from apura.distill import refinement, tables
from apura.distill.findings import Finding, Pass
from apura.distill.inquiry import Inquiry, output_tokens, quoted
from apura.distill.purse import Models, Purse, Task
from apura.distill.refinement import Refined
from apura.distill.run import Run
from apura.distill.shelf import DROPPED, IS_DONE, Shelf
from apura.gateway.windows import room, windows

# How alike a signal of an earlier run must be to be shown again, in case it is the same event.
_RECALL_FROM = 0.75
_SUCCESSOR = "SELECT successor FROM distill_findings WHERE id = ?"
_LISTED = "chain = 'signals' AND item IS NOT NULL AND NOT provisional AND confidence >= ?"


def refine(run: Run, purse: Purse) -> TierStats:
    models, database = run.models(Tier.T2), run.shelf.database
    done, preferred = run.passes(Chain.SIGNALS, Tier.T2, refinement.PROMPT)
    floor = run.config.distill.shortlist_confidence
    undone = f"""SELECT id FROM distill_findings f WHERE {_LISTED}
        AND NOT {IS_DONE.format("CAST(f.id AS TEXT)")} ORDER BY confidence DESC, id"""
    pending = [finding_id for (finding_id,) in database.rows(undone, floor, *done, *preferred)]
    listed = database.value(f"SELECT count(*) FROM distill_findings WHERE {_LISTED}", floor)
    batches = _batches(run, models, pending) if pending else ()
    waiting = set(pending)
    tasks = (_task(run.shelf, models, done, batch, waiting.intersection(batch)) for batch in batches)
    stats = purse.run(tasks, listed - len(pending), run.step("T2 signals", len(pending)))
    # Only now may later batches recall these: a run that follows a kill must build the same requests.
    database.rows("UPDATE distill_findings SET settled = 1 WHERE item IS NULL AND NOT settled")
    return stats


def _batches(run: Run, models: Models, pending: list[int]) -> Iterator[list[int]]:
    """The best waiting signal with those most like it, and any earlier event that one of them resembles."""
    import numpy as np

    from apura.distill.steps.vectors import vectors_of

    shelf, size = run.shelf, run.config.distill.batch_size
    # An event whose own members wait, as after a change of model, is about to be undone.
    undone = {shelf.database.value(_SUCCESSOR, member) for member in pending}
    events = shelf.database.rows("SELECT id FROM distill_findings WHERE item IS NULL AND settled ORDER BY id")
    ids = pending + [each for (each,) in events if each not in undone]
    vectors = vectors_of(shelf, ids)
    is_free, is_pending = np.ones(len(ids), bool), np.arange(len(ids)) < len(pending)
    tokens = min(room(model, refinement.PROMPT, output_tokens(size)) for model in models.values())
    for seed in range(len(pending)):
        if not is_free[seed]:
            continue
        likeness = np.where(is_free & is_pending, vectors @ vectors[seed], -np.inf)
        likeness[seed] = np.inf
        chosen = []
        for member in np.argsort(-likeness, kind="stable")[:size].tolist():
            if likeness[member] > -np.inf:
                earlier = np.where(is_free[len(pending) :], vectors[len(pending) :] @ vectors[member], 0)
                recalled = (
                    [len(pending) + int(earlier.argmax())] if earlier.max(initial=0) >= _RECALL_FROM else []
                )
                chosen += [member, *recalled]
        fitting = next(windows(list(dict.fromkeys(chosen))[:size], lambda at: _shown(shelf, ids[at]), tokens))
        is_free[fitting] = False
        yield [ids[at] for at in fitting]


def _shown(shelf: Shelf, finding_id: int) -> str:
    finding = shelf.finding(finding_id)
    return f"{finding.type} {finding.statement} {quoted(finding.evidence, shelf.items_of([finding]))}"


def _task(shelf: Shelf, models: Models, done: Pass, batch: list[int], waiting: set[int]) -> Task[Refined]:
    def build(model: ModelConfig, hides: bool) -> Inquiry[Refined]:
        findings = [shelf.finding(finding_id) for finding_id in batch]
        return refinement.ask_refinement(findings, shelf.items_of(findings), model, hides)

    def keep(refined: Refined) -> int:
        with tables.changing(shelf.database) as tx:
            for member in waiting:
                if earlier := shelf.database.value(_SUCCESSOR, member):
                    shelf.dissolve(earlier)
                tx.execute("UPDATE distill_findings SET successor = NULL WHERE id = ?", (member,))
            for finding, members in refined.merges:
                if not waiting.isdisjoint(batch[at] for at in members):
                    _merge(shelf, finding, [batch[at] for at in members])
            dropped = [(DROPPED, batch[at]) for at in refined.dropped if batch[at] in waiting]
            tx.executemany("UPDATE distill_findings SET successor = ? WHERE id = ?", dropped)
            shelf.mark(waiting, done)
        return refined.ungrounded

    return Task(models, build, keep, len(waiting))


def _merge(shelf: Shelf, finding: Finding, members: list[int]) -> None:
    """A member that is itself an earlier merge hands its own members over."""
    merged = shelf.add(finding, Chain.SIGNALS, None)
    for member in members:
        shelf.database.rows("DELETE FROM distill_findings WHERE id = ? AND item IS NULL", member)
        handed = (
            "UPDATE distill_findings SET successor = ?1 WHERE id = ?2 OR (successor = ?2 AND successor > 0)"
        )
        shelf.database.rows(handed, merged, member)
