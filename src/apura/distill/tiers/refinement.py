"""T2: ask a model to correct batches of similar signals, and to merge those of one event."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import BaseModel, Field

from apura.contracts.distill import Chain, Tier, TierStats
from apura.contracts.models import ModelConfig
from apura.distill.corpus.items import Item
from apura.distill.findings import Finding, Pass
from apura.distill.run import DistillRun
from apura.distill.storage.finding_store import FindingStore
from apura.distill.storage.merge_store import MergeStore
from apura.distill.tiers.redactor import RequestRedactor
from apura.distill.tiers.request import (
    TierRequest,
    TypedClaim,
    at_most,
    bounded,
    check_claim,
    cited_text,
    output_tokens,
)
from apura.distill.tiers.scheduler import BudgetScheduler, Models, Task
from apura.gateway.request import Question
from apura.gateway.windows import available_tokens, windows

PROMPT = "distill-refine"
_MAX_BATCH = 50
# How alike a signal of an earlier run must be to be shown again, in case it is the same event.
_MIN_RECALL_SIMILARITY = 0.75


class Event(TypedClaim):
    reports: Annotated[list[int], Field(json_schema_extra={"minItems": 1, "maxItems": _MAX_BATCH})]


class Events(BaseModel):
    events: list[Event]
    drop: Annotated[list[int], at_most(_MAX_BATCH)]


@dataclass(slots=True)
class Refined:
    """T2's answer on a batch, by position in it. A signal that the answer leaves out stays as it was."""

    merges: list[tuple[Finding, list[int]]] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)
    ungrounded: int = 0


def ask_refinement(
    batch: Sequence[Finding], items: Mapping[str, Item], model: ModelConfig, hides: bool = True
) -> TierRequest[Refined]:
    """Build the request for a batch of signals. `items` holds those that the batch cites, by hash."""
    redactor = RequestRedactor(items, [each.statement for each in batch], hides=hides and not model.local)
    numbers = {
        cited: n for n, cited in enumerate(dict.fromkeys(c for each in batch for c in each.evidence), 1)
    }
    reports = dict(enumerate(batch, 1))
    lines = [
        "SENTENCES",
        *(f"{number} {redactor.sentence(cited)}" for cited, number in numbers.items()),
        "REPORTS",
    ]
    for number, each in reports.items():
        cites = ",".join(str(numbers[cited]) for cited in each.evidence)
        lines.append(f"{number} {each.type} ({cites}) {redactor.statement(each.statement)}")
    question = Question(
        prompt=PROMPT,
        data="\n".join(lines),
        answer=bounded(Events, "events", len(batch)),
        output_tokens=output_tokens(len(batch)),
        choices={"evidence": list(numbers.values()), "reports": list(reports), "drop": list(reports)},
    )

    def interpret(answers: list[Events]) -> Refined:
        refined, free = Refined(), dict(reports)
        for event in answers[0].events:
            members = _without_conflicts(
                {number: free[number] for number in sorted(event.reports) if number in free}
            )
            shown = {numbers[cited]: cited for each in members.values() for cited in each.evidence}
            finding, is_grounded = check_claim(event, shown, items, redactor, Tier.T2)
            refined.ungrounded += not is_grounded
            if finding and is_grounded:
                every = dict.fromkeys(
                    cited for each in members.values() for cited in each.evidence + each.also
                )
                also = tuple(cited for cited in every if cited not in finding.evidence)
                refined.merges.append((replace(finding, also=also), [number - 1 for number in members]))
                free = {number: each for number, each in free.items() if number not in members}
        refined.dropped = [number - 1 for number in free if number in answers[0].drop]
        return refined

    return TierRequest([question], interpret)


def _without_conflicts(members: dict[int, Finding]) -> dict[int, Finding]:
    """Leave out of a merge each report that contradicts one before it."""
    from apura.distill.tiers.stance import are_in_conflict

    kept: dict[int, Finding] = {}
    for number, finding in members.items():
        if not any(are_in_conflict(finding, each) for each in kept.values()):
            kept[number] = finding
    return kept


def refine(run: DistillRun, scheduler: BudgetScheduler) -> TierStats:
    """Have an LLM review the shortlisted signals in batches, best first, while the budget lasts."""
    models, merges = run.models(Tier.T2), MergeStore(run.store)
    passes = run.passes(Chain.SIGNALS, Tier.T2, PROMPT)
    min_confidence = run.config.distill.shortlist_confidence
    pending = merges.pending(min_confidence, passes)
    already_done = merges.count_shortlisted(min_confidence) - len(pending)
    batches = _batches(run, models, pending, merges.earlier_merges(pending)) if pending else ()
    waiting = set(pending)
    tasks = (_task(run.store, models, passes[0], batch, waiting.intersection(batch)) for batch in batches)
    stats = scheduler.run(tasks, already_done, run.step("T2 signals", len(pending)))
    merges.finish()
    return stats


def _batches(run: DistillRun, models: Models, pending: list[int], merges: list[int]) -> Iterator[list[int]]:
    """Yield batches: the best waiting signal, those most like it, and earlier merges like them."""
    import numpy as np

    from apura.distill.storage.vectors import vectors_of

    store, size = run.store, run.config.distill.batch_size
    ids = pending + merges
    vectors = vectors_of(store, ids)
    is_free, is_pending = np.ones(len(ids), bool), np.arange(len(ids)) < len(pending)
    tokens = min(available_tokens(model, PROMPT, output_tokens(size)) for model in models.values())
    for seed in range(len(pending)):
        if not is_free[seed]:
            continue
        similarity = np.where(is_free & is_pending, vectors @ vectors[seed], -np.inf)
        similarity[seed] = np.inf
        chosen = []
        for member in np.argsort(-similarity, kind="stable")[:size].tolist():
            if similarity[member] > -np.inf:
                earlier = np.where(is_free[len(pending) :], vectors[len(pending) :] @ vectors[member], 0)
                recalled = (
                    [len(pending) + int(earlier.argmax())]
                    if earlier.max(initial=0) >= _MIN_RECALL_SIMILARITY
                    else []
                )
                chosen += [member, *recalled]
        fitting = next(windows(list(dict.fromkeys(chosen))[:size], lambda at: _shown(store, ids[at]), tokens))
        is_free[fitting] = False
        yield [ids[at] for at in fitting]


def _shown(store: FindingStore, finding_id: int) -> str:
    finding = store.finding(finding_id)
    return f"{finding.type} {finding.statement} {cited_text(finding.evidence, store.items_of([finding]))}"


def _task(
    store: FindingStore, models: Models, done: Pass, batch: list[int], waiting: set[int]
) -> Task[Refined]:
    def build(model: ModelConfig, hides: bool) -> TierRequest[Refined]:
        findings = [store.finding(finding_id) for finding_id in batch]
        return ask_refinement(findings, store.items_of(findings), model, hides)

    def keep(refined: Refined) -> int:
        merges = [(finding, [batch[at] for at in members]) for finding, members in refined.merges]
        MergeStore(store).save(waiting, done, merges, [batch[at] for at in refined.dropped])
        return refined.ungrounded

    return Task(models, build, keep, len(waiting))
