"""T3: each seat votes on a signal without seeing the others' votes, and a fixed rule decides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

from pydantic import BaseModel

from apura.contracts.distill import Council, Vote
from apura.contracts.models import ModelConfig
from apura.distill.findings import Finding
from apura.distill.inquiry import Inquiry
from apura.distill.items import Item
from apura.distill.veil import Veil
from apura.gateway.request import Question

PROMPT = "distill-council"
VIEWPOINTS = ("auditor", "analyst", "sceptic")
_OUTPUT_TOKENS = 160


@dataclass(frozen=True, slots=True)
class Seat:
    role: str
    model: ModelConfig
    viewpoint: str


class Ballot(BaseModel):
    reason: str
    vote: Literal["accept", "reject"]


def seats(models: Mapping[str, ModelConfig]) -> list[Seat]:
    """A seat for each model. A lone model takes each viewpoint in turn."""
    count = len(VIEWPOINTS) if len(models) == 1 else len(models)
    taken = zip(range(count), cycle(models.items()), cycle(VIEWPOINTS))
    return [Seat(role, model, viewpoint) for _, (role, model), viewpoint in taken]


def ask_vote(
    signal: Finding, items: Mapping[str, Item], viewpoint: str, model: ModelConfig, hides: bool = True
) -> Inquiry[Vote]:
    veil = Veil(items, [signal.statement], hides=hides and not model.local)
    evidence = [f"{number} {veil.sentence(cited)}" for number, cited in enumerate(signal.evidence, 1)]
    claim = f"SIGNAL {signal.type}: {veil.statement(signal.statement)}"
    data = "\n".join([f"VIEWPOINT {viewpoint}", claim, "EVIDENCE", *evidence])

    def interpret(answers: list[Ballot]) -> Vote:
        reason, accept = veil.restore(answers[0].reason), answers[0].vote == "accept"
        return Vote(model=model.model, viewpoint=viewpoint, accept=accept, reason=reason)

    return Inquiry(
        [Question(prompt=PROMPT, data=data, answer=Ballot, output_tokens=_OUTPUT_TOKENS)], interpret
    )


def decide(votes: Sequence[Vote], seat_count: int, quorum: int | None = None) -> Council:
    """With a quorum, a signal needs more than half of the votes cast; a tie rejects it."""
    quorum = quorum or seat_count // 2 + 1
    if len(votes) < quorum:
        return Council(outcome="no_quorum", seats=seat_count, quorum=quorum, votes=list(votes), dissent=[])
    accepted = 2 * sum(vote.accept for vote in votes) > len(votes)
    return Council(
        outcome="accepted" if accepted else "rejected",
        seats=seat_count,
        quorum=quorum,
        votes=list(votes),
        dissent=[vote for vote in votes if vote.accept != accepted],
    )
