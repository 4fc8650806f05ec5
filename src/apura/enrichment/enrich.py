"""Add sentiment and tags to an article, with the embedded models."""

from apura.contracts.decisions import Enrichment
from apura.contracts.ecp import ProfileLike, load_profile
from apura.enrichment.sentiment import judge_sentiment
from apura.enrichment.tags import choose_tags
from apura.gate.topics import matched_topics
from apura.hygiene.cleaned import Cleaned
from apura.language.threads import one_thread

UNSURE_BELOW = 0.65


@one_thread()
def enrich(cleaned: Cleaned, ecp: ProfileLike) -> Enrichment:
    """Find the sentiment toward the entity, and tags. Returns an `Enrichment`; stores nothing."""
    profile = load_profile(ecp)
    result = judge_sentiment(cleaned, profile)
    return Enrichment(
        sentiment=result.sentiment,
        confidence=result.confidence,
        evidence=result.evidence,
        unsure=result.confidence < UNSURE_BELOW,
        tags=choose_tags(cleaned, (profile.name, *profile.aliases), matched_topics(cleaned, profile)),
    )
