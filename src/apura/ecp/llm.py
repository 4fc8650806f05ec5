"""The gate's LLM lane: a label, and the IDs of the sentences that bear it out."""

from functools import partial

from pydantic import Field

from apura.contracts.base import Contract
from apura.contracts.decisions import Classification, Decision
from apura.contracts.ecp import Profile
from apura.contracts.models import ModelConfig
from apura.ecp.llm_view import CONFIDENCE, Certainty, Excerpt, SentenceId, excerpts, first_distinct
from apura.gateway.asker import Asker
from apura.gateway.request import Failure, Question
from apura.hygiene.cleaned import Cleaned

PROMPT = "gate"
_OUTPUT_TOKENS = 160


class Relevance(Contract):
    # Evidence comes first, so that the label is written in its light.
    # One ID is always asked for; `_check` lets NOT_RELATED do without, as not every provider enforces that.
    evidence: list[SentenceId] = Field(max_length=8, json_schema_extra={"minItems": 1})
    decision: Decision
    certainty: Certainty


def questions(cleaned: Cleaned, profile: Profile, model: ModelConfig) -> list[Question[Relevance]]:
    """One for each window of the article."""
    return list(map(_question, excerpts(cleaned, profile, model, PROMPT, _OUTPUT_TOKENS)))


def review(
    cleaned: Cleaned, profile: Profile, embedded: Classification, asker: Asker
) -> Classification | Failure:
    shown = excerpts(cleaned, profile, asker.model, PROMPT, _OUTPUT_TOKENS)
    if not shown:
        return embedded
    answers = asker.ask_all(list(map(_question, shown)))
    if isinstance(answers, Failure):
        return answers
    # An article is as much about the entity as its most relevant part. `Decision` runs from most to least.
    decision = min((answer.decision for answer in answers), key=list(Decision).index)
    agreeing = [
        (part, answer) for part, answer in zip(shown, answers, strict=True) if answer.decision is decision
    ]
    classification = Classification(
        decision=decision,
        confidence=max(CONFIDENCE[answer.certainty] for _, answer in agreeing),
        evidence=first_distinct(quote for part, answer in agreeing for quote in part.cited(answer.evidence)),
        decided_by=asker.model.model,
    )
    is_light = classification.confidence < CONFIDENCE["high"] and not embedded.unsure
    return embedded if is_light and classification.passed != embedded.passed else classification


def _question(excerpt: Excerpt) -> Question[Relevance]:
    return Question(
        prompt=PROMPT,
        data=excerpt.text,
        answer=Relevance,
        output_tokens=_OUTPUT_TOKENS,
        check=partial(_check, excerpt),
        choices={"evidence": list(excerpt.sentences)},
    )


def _check(excerpt: Excerpt, answer: Relevance) -> None:
    if not excerpt.cited(answer.evidence) and answer.decision is not Decision.NOT_RELATED:
        raise ValueError(f"{answer.decision} needs evidence")
