"""Which of a profile's topics an article is about, in whatever languages the two are written."""

from dataclasses import dataclass

from apura.contracts.decisions import Evidence
from apura.contracts.ecp import Profile
from apura.ecp.names import spellings
from apura.ecp.reading import Reading, read, remembered
from apura.ecp.strictness import BARS
from apura.hygiene.cleaned import Cleaned


@dataclass(frozen=True, slots=True)
class TopicMatch:
    topic: str
    probability: float
    """That the article is about the topic."""
    evidence: Evidence


def matched_topics(cleaned: Cleaned, profile: Profile) -> tuple[str, ...]:
    """The topics that the article is about or spells out, likeliest first."""
    reading = read(cleaned)
    return tuple(
        match.topic
        for match in match_topics(reading, profile)
        if match.probability >= BARS[profile.gate].context or any(reading.find(spellings(match.topic)[0]))
    )


@remembered
def match_topics(reading: Reading, profile: Profile) -> list[TopicMatch]:
    """Every topic, likeliest first."""
    if not profile.topics or not reading.letters.strip():
        return []
    from apura.ecp.meaning import of_phrase, opening
    from apura.ecp.models import linear, sigmoid

    start = opening(reading)
    chances = sigmoid(linear("topic", features(reading, profile)))
    matches = (
        TopicMatch(topic, float(chance), start.quotes[(start.subjects @ of_phrase(topic).subject).argmax()])
        for topic, chance in zip(profile.topics, chances, strict=True)
    )
    return sorted(matches, key=lambda match: -match.probability)


def features(reading: Reading, profile: Profile) -> list[list[float]]:
    """A row for each topic."""
    from apura.ecp.meaning import of_phrase, opening

    start = opening(reading)
    rows = []
    for topic in profile.topics:
        phrase = of_phrase(topic)
        sentences = start.subjects @ phrase.subject
        rows.append(
            [
                *start.meaning.likeness(phrase),
                *start.meaning.coverage(phrase),
                float(sentences[0]),
                float(sentences.max()),
            ]
        )
    return rows
