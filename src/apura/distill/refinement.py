"""T2: ask a model to correct a batch of signals, and to merge the reports of one event."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import BaseModel, Field

from apura.contracts.distill import Tier
from apura.contracts.models import ModelConfig
from apura.distill.findings import Finding
from apura.distill.inquiry import Inquiry, TypedClaim, at_most, bounded, grounded, output_tokens
from apura.distill.items import Item
from apura.distill.veil import Veil
from apura.gateway.request import Question

PROMPT = "distill-refine"
_LARGEST_BATCH = 50


class Event(TypedClaim):
    reports: Annotated[list[int], Field(json_schema_extra={"minItems": 1, "maxItems": _LARGEST_BATCH})]


class Events(BaseModel):
    events: list[Event]
    drop: Annotated[list[int], at_most(_LARGEST_BATCH)]


@dataclass(slots=True)
class Refined:
    """Members are positions in the batch. A signal that the answer leaves out stays as it was."""

    merges: list[tuple[Finding, list[int]]] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)
    ungrounded: int = 0


def ask_refinement(
    batch: Sequence[Finding], items: Mapping[str, Item], model: ModelConfig, hides: bool = True
) -> Inquiry[Refined]:
    """`items` holds, by hash, those that the batch cites."""
    veil = Veil(items, [each.statement for each in batch], hides=hides and not model.local)
    numbers = {
        cited: n for n, cited in enumerate(dict.fromkeys(c for each in batch for c in each.evidence), 1)
    }
    reports = dict(enumerate(batch, 1))
    lines = [
        "SENTENCES",
        *(f"{number} {veil.sentence(cited)}" for cited, number in numbers.items()),
        "REPORTS",
    ]
    for number, each in reports.items():
        cites = ",".join(str(numbers[cited]) for cited in each.evidence)
        lines.append(f"{number} {each.type} ({cites}) {veil.statement(each.statement)}")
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
            members = {number: free[number] for number in sorted(event.reports) if number in free}
            shown = {numbers[cited]: cited for each in members.values() for cited in each.evidence}
            if finding := grounded(event, shown, items, veil, Tier.T2):
                every = dict.fromkeys(
                    cited for each in members.values() for cited in each.evidence + each.also
                )
                also = tuple(cited for cited in every if cited not in finding.evidence)
                refined.merges.append((replace(finding, also=also), [number - 1 for number in members]))
                free = {number: each for number, each in free.items() if number not in members}
            else:
                refined.ungrounded += 1
        refined.dropped = [number - 1 for number in free if number in answers[0].drop]
        return refined

    return Inquiry([question], interpret)
