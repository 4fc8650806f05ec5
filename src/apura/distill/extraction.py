"""Ask a model for an item's signals (T1) or its learnings (T2)."""

from typing import Annotated

from pydantic import BaseModel

from apura.contracts.distill import Tier
from apura.contracts.models import ModelConfig
from apura.distill.findings import Citation
from apura.distill.inquiry import TOKENS_A_CLAIM, Claim, Harvest, Inquiry, TypedClaim, at_most, grounded
from apura.distill.items import Item
from apura.distill.veil import Veil
from apura.gateway.request import Question
from apura.gateway.windows import room, windows

SIGNALS_PROMPT = "distill-signals"
LEARNINGS_PROMPT = "distill-learnings"
_MOST_SIGNALS = 8
_MOST_LEARNINGS = 4


class Signals(BaseModel):
    signals: Annotated[list[TypedClaim], at_most(_MOST_SIGNALS)]


class Learnings(BaseModel):
    learnings: Annotated[list[Claim], at_most(_MOST_LEARNINGS)]


def ask_signals(item: Item, model: ModelConfig, hides: bool = True) -> Inquiry[Harvest]:
    """Personal data is hidden unless the model is local, or `hides` is off because nothing will be sent."""
    return _ask(item, model, hides, SIGNALS_PROMPT, Signals, _MOST_SIGNALS, Tier.T1)


def ask_learnings(item: Item, model: ModelConfig, hides: bool = True) -> Inquiry[Harvest]:
    return _ask(item, model, hides, LEARNINGS_PROMPT, Learnings, _MOST_LEARNINGS, Tier.T2)


def _ask(
    item: Item,
    model: ModelConfig,
    hides: bool,
    prompt: str,
    shape: type[Signals | Learnings],
    most: int,
    tier: Tier,
) -> Inquiry[Harvest]:
    items = {item.hash: item}
    veil = Veil(items, hides=hides and not model.local)
    cited = {index + 1: Citation(item.hash, index) for index in range(len(item.sentences))}
    lines = {number: f"{number} {veil.sentence(each)}" for number, each in cited.items()}
    parts = list(windows(lines, lines.__getitem__, room(model, prompt, most * TOKENS_A_CLAIM)))
    questions = [
        Question(
            prompt=prompt,
            data="\n".join(lines[number] for number in part),
            answer=shape,
            output_tokens=min(most, 2 * len(part) + 1) * TOKENS_A_CLAIM,
            choices={"evidence": part},
        )
        for part in parts
    ]

    def interpret(answers: list[Signals | Learnings]) -> Harvest:
        harvest = Harvest()
        for part, answer in zip(parts, answers, strict=True):
            for claim in answer.signals if isinstance(answer, Signals) else answer.learnings:
                if finding := grounded(claim, {number: cited[number] for number in part}, items, veil, tier):
                    harvest.findings.append(finding)
                else:
                    harvest.ungrounded += 1
        return harvest

    return Inquiry(questions, interpret)
