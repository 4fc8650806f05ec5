"""What the gate and enrichment decide, and the quotes that they rest on."""

from enum import StrEnum
from operator import not_

from pydantic import Field

from apura.contracts.base import Contract

EMBEDDED = "embedded"
USER = "user"
RULE = "rule"
PUBLISH_MENTIONS = "publish_mentions"


class Decision(StrEnum):
    """How an article relates to the entity."""

    DIRECT_INHERENT = "DIRECT_INHERENT"
    CONTEXTUAL_INHERENT = "CONTEXTUAL_INHERENT"
    TANGENTIAL = "TANGENTIAL"
    NOT_RELATED = "NOT_RELATED"


class Sentiment(StrEnum):
    """An article's tone toward the entity."""

    NEGATIVE = "negative"
    NEUTRAL = "neutral"
    POSITIVE = "positive"


class Evidence(Contract):
    """An exact `quote` from the article, with its `block_id`. The headline's ID is `title`."""

    block_id: str
    quote: str
    cut_start: bool = Field(default=False, exclude_if=not_, description="Its long sentence starts earlier.")
    cut_end: bool = Field(default=False, exclude_if=not_, description="Its long sentence goes on.")

    @property
    def shown(self) -> str:
        """The quote, with an ellipsis where its sentence was cut."""
        return "…" * self.cut_start + self.quote + "…" * self.cut_end


class Judgement(Contract):
    """What the gate's and enrichment's answers have in common."""

    confidence: float = Field(ge=0, le=1)
    """The probability that the answer is right."""
    evidence: tuple[Evidence, ...] = ()
    """The quotes behind it."""
    unsure: bool = Field(default=False, description="Whether an LLM should review it.")
    decided_by: str = Field(
        default=EMBEDDED, description="`embedded`, the LLM, your classifier, `rule` or `user`."
    )


class Classification(Judgement):
    """The gate's answer."""

    decision: Decision
    """A `Decision`."""
    rule: str | None = Field(default=None, exclude_if=not_)
    """The profile's rule that rejected it, such as `exclude.outlets: tips.example`, or `publish_mentions`."""

    @property
    def passed(self) -> bool:
        """Whether the article is to be published."""
        is_inherent = self.decision in (Decision.DIRECT_INHERENT, Decision.CONTEXTUAL_INHERENT)
        return is_inherent or self.rule == PUBLISH_MENTIONS


class Enrichment(Judgement):
    """The sentiment and tags of an article."""

    sentiment: Sentiment
    """A `Sentiment`."""
    tags: tuple[str, ...]
    """Key phrases, then the profile's matching topics."""
