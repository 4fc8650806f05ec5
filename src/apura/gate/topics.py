"""Find which of a profile's topics an article is about, in whatever languages the two are written.

A cheap retrieval score rules out most pairs. The reranker reads the few that are left.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import log1p

from apura.contracts.decisions import Evidence
from apura.contracts.ecp import Profile
from apura.gate.article_index import ArticleIndex, cached_per_article, index_article
from apura.gate.names import squeeze, stems
from apura.gate.thresholds import THRESHOLDS
from apura.hygiene.cleaned import Cleaned
from apura.language.threads import one_thread

RETRIEVED_FROM = -4.0
"""The retrieval logit from which the reranker reads a pair."""
# Most topics are further than this from every sentence, and need no comparison word by word.
_MIN_SIMILARITY = 0.1
_LEAD_LETTERS = 500


@dataclass(frozen=True, slots=True)
class TopicMatch:
    """The probability that a topic is the article's main subject, and the sentence nearest to it."""

    topic: str
    probability: float
    evidence: Evidence


def matched_topics(cleaned: Cleaned, profile: Profile) -> tuple[str, ...]:
    """Return the topics that the article is about, likeliest first."""
    matches = match_topics(index_article(cleaned), profile)
    return tuple(each.topic for each in matches if each.probability >= THRESHOLDS[profile.gate].context)


def match_topics(index: ArticleIndex, profile: Profile) -> list[TopicMatch]:
    """Return a match for every topic, likeliest first."""
    if not profile.topics or not index.letters.strip():
        return []
    matches = (_match(index, topic) for topic in profile.topics)
    return sorted(matches, key=lambda match: -match.probability)


@cached_per_article
@one_thread()
def _match(index: ArticleIndex, topic: str) -> TopicMatch:
    from apura.gate.meaning import of_phrase, opening
    from apura.gate.models import linear
    from apura.gate.reranker import rerank
    from apura.language.arrays import sigmoid

    start = opening(index)
    similarity = start.subjects @ of_phrase(topic).subject
    evidence = start.quotes[int(similarity.argmax())]
    if similarity.max() < _MIN_SIMILARITY:
        return TopicMatch(topic, 0.0, evidence)
    score = linear("retrieval", retrieval_features(index, topic))
    if score >= RETRIEVED_FROM:
        score = linear("topic", [float(score), rerank(index, topic)])
    return TopicMatch(topic, float(sigmoid(score)), evidence)


def retrieval_features(index: ArticleIndex, topic: str) -> list[float]:
    """Compare the topic's meaning with the article's opening, and its words with the whole article."""
    from apura.gate.meaning import of_phrase, opening

    start, phrase = opening(index), of_phrase(topic)
    similarity = start.subjects @ phrase.subject
    meaning = [
        *start.meaning.similarity(phrase),
        *start.meaning.coverage(phrase),
        similarity[0],
        similarity.max(),
    ]
    shares, letters = _stem_shares(topic), index.letters
    counts = {stem: letters.count(stem) for stem in shares}
    return [
        *meaning,
        sum(share for stem, share in shares.items() if stem in index.passages[0].letters),
        sum(share for stem, share in shares.items() if letters.find(stem, 0, _LEAD_LETTERS) >= 0),
        sum(share for stem, share in shares.items() if counts[stem]),
        sum(share * log1p(1000 * counts[stem] / (len(letters) + 1000)) for stem, share in shares.items()),
        bool(counts) and all(counts.values()),
    ]


@lru_cache(maxsize=2048)
def _stem_shares(topic: str) -> dict[str, float]:
    """Return the stem of each longer word and acronym, with its share of the topic's information."""
    from apura.gate.usage import rarity

    weights = {
        stem: min(rarity(word)[0], 20) ** 2
        for word in topic.split()
        for stem in stems(word) or [squeeze(word)] * word.isupper()
    }
    return {stem: weight / sum(weights.values()) for stem, weight in weights.items()}
