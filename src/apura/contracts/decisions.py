"""What the gate and enrichment decide, and the quotes that they rest on."""

from enum import StrEnum

from pydantic import Field

from apura.contracts.base import Contract

EMBEDDED = "embedded"


class Decision(StrEnum):
    DIRECT_INHERENT = "DIRECT_INHERENT"
    CONTEXTUAL_INHERENT = "CONTEXTUAL_INHERENT"
    TANGENTIAL = "TANGENTIAL"
    NOT_RELATED = "NOT_RELATED"


class Sentiment(StrEnum):
    NEGATIVE = "negative"
    NEUTRAL = "neutral"
    POSITIVE = "positive"


class Evidence(Contract):
    """An exact quote from a kept block, or from the headline (block `title`)."""

    block_id: str
    quote: str


class Judgement(Contract):
    confidence: float = Field(ge=0, le=1)
    evidence: tuple[Evidence, ...] = ()
    unsure: bool = Field(default=False, description="Whether the decision is worth an LLM's look.")
    decided_by: str = Field(default=EMBEDDED, description="`embedded`, or the model or classifier.")


class Classification(Judgement):
    decision: Decision

    @property
    def passed(self) -> bool:
        return self.decision in (Decision.DIRECT_INHERENT, Decision.CONTEXTUAL_INHERENT)


class Enrichment(Judgement):
    sentiment: Sentiment
    tags: tuple[str, ...]
