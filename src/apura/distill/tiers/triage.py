"""Score an item: the odds that it holds business news or a lesson."""

import heapq
import math
from dataclasses import dataclass
from functools import cache

from apura.contracts.hashing import digest
from apura.contracts.versions import stage_version
from apura.distill.corpus.items import Item
from apura.distill.tiers.context import ItemOpening, find_opening, sentence_context
from apura.language.encoder.vectors import token_states

# Even odds lie where about one event sentence in eighteen, taken alone, would be lost.
_LEAN = 0.6
# Lessons are fewer among the training examples, and so score lower.
_LESSON_LEAN = 1.35
# The more sentences, the likelier a look-alike among them, so the best must be that much better.
_MAX_SENTENCES_COUNTED = 30
_DOUBT = 2.0
_SECOND_LOOKS = 3
_ENCODER_SHARE = 0.7
# In logits. An accident or a court order has few words of business, but its headline reads as news.
_HEADLINE_DOUBT = 1.0
# Besides its opening, the reader gets a few of an item's sentences that score above this.
_SHORTLIST_THRESHOLD = -1.0
_MAX_FURTHER_IN_ARTICLE = 1
_MAX_FURTHER_ELSEWHERE = 4
_MAX_LESSONS = 4


@dataclass(frozen=True, slots=True)
class Score:
    """An item's odds of being worth reading, and the sentences to read."""

    odds: float
    shortlist: list[int]
    """The sentences that are worth the encoder's time."""


def score(item: Item) -> Score:
    """Score an item by its best sentence. The encoder looks at the best few only if the answer is close."""
    import numpy as np

    from apura.distill.tiers.heads import triage_logits

    events, lessons = np.array([triage_logits(sentence) for sentence in item.sentences], float).T
    logits = np.maximum(events, lessons + _LESSON_LEAN)
    offset = _LEAN - math.log(min(len(logits), _MAX_SENTENCES_COUNTED))
    leading = np.argsort(-logits, kind="stable")[:_SECOND_LOOKS].tolist()
    best, opening = logits[leading[0]], find_opening(item.sentences)
    if abs(best + offset) < _DOUBT:
        best = -math.inf
        for index in leading:
            if best + offset < _DOUBT / 2:
                best = max(best, _second_look(item.sentences[index], logits[index]))
        if best + offset < 0 and opening.headline is not None:
            best = max(best, _as_news(item, opening.headline, opening) - _HEADLINE_DOUBT - offset)
    shortlist = _shortlist(opening, events.tolist(), lessons.tolist())
    return Score(math.exp(best + offset), shortlist or leading[:1])


def _shortlist(opening: ItemOpening, events: list[float], lessons: list[float]) -> list[int]:
    first = [at for at in (opening.headline, opening.lead) if at is not None]

    def best(logits: list[float], count: int) -> list[int]:
        passing = (at for at, logit in enumerate(logits) if logit >= _SHORTLIST_THRESHOLD and at not in first)
        return heapq.nlargest(count, passing, key=logits.__getitem__)

    further = _MAX_FURTHER_IN_ARTICLE if opening.is_article else _MAX_FURTHER_ELSEWHERE
    return sorted({*first, *best(events, further), *best(lessons, _MAX_LESSONS)})


def _second_look(sentence: str, logit: float) -> float:
    from apura.distill.tiers.heads import reader_logits

    logits = reader_logits(token_states(sentence))
    closer = max(logits["event"], logits["lesson"] + _LESSON_LEAN)
    return _ENCODER_SHARE * closer + (1 - _ENCODER_SHARE) * logit


def _as_news(item: Item, at: int, opening: ItemOpening) -> float:
    from apura.distill.tiers.heads import news_logits

    text = item.sentences[at]
    return news_logits(text, token_states(text), sentence_context(text, at, opening, None))["news"]


@cache
def embedded_version() -> str:
    """Return the version of the embedded models and the code around them, without loading them."""
    return digest(list(map(stage_version, ("language", "hygiene", "distill"))))[:16]
