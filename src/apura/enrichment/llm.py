"""Enrichment's LLM lane: a sentiment with its evidence, and tags that are copied, never coined."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from pydantic import Field

from apura.contracts.base import Contract
from apura.contracts.decisions import Enrichment, Sentiment
from apura.contracts.ecp import Profile
from apura.contracts.models import ModelConfig
from apura.ecp.llm_view import CONFIDENCE, Certainty, Excerpt, SentenceId, excerpts, first_distinct
from apura.enrichment.tags import FEWEST_TAGS, MOST_TAGS
from apura.gateway.asker import Asker
from apura.gateway.request import Failure, Question
from apura.hygiene.cleaned import Cleaned
from apura.language.segment import fold, words

PROMPT = "enrichment"
_OUTPUT_TOKENS = 256
_MOST_WORDS = 6


class Portrayal(Contract):
    evidence: list[SentenceId] = Field(min_length=1, max_length=8)
    sentiment: Sentiment
    certainty: Certainty
    tags: list[str] = Field(max_length=12)


def questions(cleaned: Cleaned, profile: Profile, model: ModelConfig) -> list[Question[Portrayal]]:
    """One for each window of the article."""
    return list(map(_question, excerpts(cleaned, profile, model, PROMPT, _OUTPUT_TOKENS)))


def review(cleaned: Cleaned, profile: Profile, embedded: Enrichment, asker: Asker) -> Enrichment | Failure:
    shown = excerpts(cleaned, profile, asker.model, PROMPT, _OUTPUT_TOKENS)
    if not shown:
        return embedded
    answers = asker.ask_all(list(map(_question, shown)))
    if isinstance(answers, Failure):
        return answers
    parts = list(zip(shown, answers, strict=True))
    sentiment = max(
        Sentiment, key=lambda each: sum(_say(*part) for part in parts if part[1].sentiment is each)
    )
    agreeing = [(part, answer) for part, answer in parts if answer.sentiment is sentiment]
    proposed = (tag for part, answer in parts for tag in _grounded(answer.tags, part, profile))
    return Enrichment(
        sentiment=sentiment,
        confidence=max(CONFIDENCE[answer.certainty] for _, answer in agreeing),
        evidence=first_distinct(quote for part, answer in agreeing for quote in part.cited(answer.evidence)),
        tags=_tags(proposed, embedded.tags, profile),
        decided_by=asker.model.model,
    )


def _question(excerpt: Excerpt) -> Question[Portrayal]:
    return Question(
        prompt=PROMPT,
        data=excerpt.text,
        answer=Portrayal,
        output_tokens=_OUTPUT_TOKENS,
        check=partial(_check, excerpt),
        choices={"evidence": list(excerpt.sentences)},
    )


def _check(excerpt: Excerpt, answer: Portrayal) -> None:
    excerpt.cited(answer.evidence)


def _say(excerpt: Excerpt, answer: Portrayal) -> float:
    """A window's vote grows with how much it speaks of the entity."""
    return CONFIDENCE[answer.certainty] * (0.1 + sum(each.named for each in excerpt.sentences.values()))


def _grounded(tags: Iterable[str], excerpt: Excerpt, profile: Profile) -> Iterator[str]:
    """Each tag as the profile or the article spells it. One that neither has is left out."""
    topics = {_key(topic): topic for topic in profile.topics}
    quotes = [(each.evidence.quote, fold(each.evidence.quote)) for each in excerpt.sentences.values()]
    for key in map(_key, tags):
        if key in topics:
            yield topics[key]
        elif 0 < len(key) <= _MOST_WORDS and not "".join(key).isnumeric():
            found = (
                spelling for quote, folded in quotes if key[0] in folded for spelling in _find(key, quote)
            )
            if spelling := next(found, None):
                yield spelling


def _find(key: tuple[str, ...], text: str) -> Iterator[str]:
    spans = words(text)
    folded = tuple(fold(text[start:end]) for start, end in spans)
    for at in range(len(spans)):
        if folded[at : at + len(key)] == key:
            yield " ".join(text[spans[at][0] : spans[at + len(key) - 1][1]].split())


def _tags(proposed: Iterable[str], embedded: Sequence[str], profile: Profile) -> tuple[str, ...]:
    """Distinct tags, but for the entity's names. The embedded ones give topics, and fill a short list."""
    own = {_key(name) for name in (profile.name, *profile.aliases)}
    tags: dict[tuple[str, ...], str] = {}
    topics = [tag for tag in embedded if tag in profile.topics]
    for source, most in ((topics, len(topics)), (proposed, MOST_TAGS), (embedded, FEWEST_TAGS)):
        for tag in source:
            if len(tags) < most and _key(tag) not in own:
                tags.setdefault(_key(tag), tag)
    return tuple(tags.values())


def _key(phrase: str) -> tuple[str, ...]:
    return tuple(fold(phrase[start:end]) for start, end in words(phrase))
