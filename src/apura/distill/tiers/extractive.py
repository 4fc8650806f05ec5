"""Find an item's signals and learnings with no LLM: its own sentences, chosen and typed by the reader."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from apura.contracts.distill import SignalType, Tier
from apura.distill.corpus.items import Item
from apura.distill.findings import Citation, ExtractiveFindings, Finding, ItemOrigin
from apura.distill.tiers.articles import article_logits
from apura.distill.tiers.context import (
    ItemOpening,
    find_opening,
    has_words,
    sentence_context,
    years_in,
)
from apura.distill.tiers.heads import news_logits, stance_in
from apura.distill.tiers.names import confirmed_names, find_names, is_among, longest_forms, without_byline
from apura.language.arrays import Floats, sigmoid, softmax, unit
from apura.language.encoder.vectors import TokenStates, token_states
from apura.language.segment import words
from apura.language.trimming import trim_credits

_MAIN_THRESHOLD = 0.35
# An article must be surer of a minor event than of a major one.
_ARTICLE_THRESHOLDS = (0.75, 0.45)
_FURTHER_THRESHOLD = 0.6
# In logits.
_MAX_ROUTINE = -0.7
_LATE_THRESHOLD = 0.9
_EARLY_SENTENCES = 8
_SUPPORT_THRESHOLD = 0.5
_LESSON_THRESHOLD = 0.75
_OTHER_TYPE_THRESHOLD = 0.15
# The headline's share in its joint score with the lead. An analysis often opens with the news that it is on.
_HEADLINE_SHARE = 0.55
# A shorter one may be a mere label, such as "Weekly notes".
_MIN_HEADLINE_WORDS = 5
# A lead less like the headline than this is a caption, a byline or another story.
_MIN_LEAD_SIMILARITY = 0.25
# In logits, for a headline that is judged without a lead.
_ALONE_DOUBT = 0.5
# As in "Back in 1998, the firm...".
_MAX_DATE_PHRASE_WORDS = 4
# Factors on importance.
_IF_MINOR = 0.35
_IF_ROUTINE = 0.15
_IF_UNNAMED = 0.6
_IF_NOT_MAIN = 0.7


@dataclass(frozen=True)
class _Sentence:
    cited: Citation
    text: str
    logits: dict[str, float]
    vector: Floats
    find_names: Callable[[], list[str]]

    @cached_property
    def names(self) -> list[str]:
        return self.find_names()

    def chance(self, label: str) -> float:
        return sigmoid(self.logits[label])

    @property
    def is_lesson(self) -> bool:
        return self.chance("lesson") >= max(self.chance("event"), _LESSON_THRESHOLD)


@dataclass
class _Event:
    stating: list[_Sentence]
    """The statement first, and then the lead that tells the same."""
    confidence: float
    supporting: list[_Sentence]
    in_article: dict[str, float] = field(default_factory=dict)
    """What the words of the article that it heads add to the logits."""

    @cached_property
    def type_chances(self) -> list[tuple[SignalType, float]]:
        """Each type with its probability, likeliest first."""
        chances = softmax(np.array([self.logit(kind) for kind in SignalType])).tolist()
        return sorted(zip(SignalType, chances, strict=True), key=lambda each: -each[1])

    @property
    def types(self) -> list[SignalType]:
        """The likeliest type, and any others that could be right."""
        (best, _), *rest = self.type_chances
        return [best, *(kind for kind, chance in rest if chance >= _OTHER_TYPE_THRESHOLD)]

    @property
    def names(self) -> list[str]:
        """The statement's names, at their longest. The lead adds a subject that it names otherwise."""
        own, lead = self.stating[0].names, self.stating[-1]
        names = longest_forms(own, lead.names)
        if lead.names and not (own and own[0] in lead.text) and not is_among(lead.names[0], names):
            names.append(lead.names[0])
        return names

    def logit(self, label: str) -> float:
        """Return the statement's logit, corrected by the sentence that tells the same and the article."""
        first, last = self.stating[0].logits[label], self.stating[-1].logits[label]
        return _HEADLINE_SHARE * first + (1 - _HEADLINE_SHARE) * last + self.in_article.get(label, 0)

    def as_signal(self, factor: float) -> Finding:
        (first, *rest), (kind, *others), names = self.stating, self.types, self.names
        logits = {label: self.logit(label) for label in ("major", "routine")}
        # An event that fits no type well is mostly a slight one, or a headline that tells of two.
        factor *= self.type_chances[0][1] ** 0.5 * (1 if names else _IF_UNNAMED)
        also = tuple(each.cited for each in [*rest, *self.supporting])
        return Finding(
            first.text,
            (first.cited,),
            round(self.confidence, 3),
            Tier.T0,
            kind,
            tuple(names),
            also,
            importance(factor * self.confidence, logits),
            tuple(others),
            stance_in(first.logits),
            rest[0].text if rest else "",
        )


def importance(confidence: float, logits: dict[str, float]) -> float:
    """Return how much one report of an event matters, from 0 to 1, given the reader's logits."""
    size = _IF_MINOR + (1 - _IF_MINOR) * sigmoid(logits["major"])
    return round(confidence * size * (1 - (1 - _IF_ROUTINE) * sigmoid(logits["routine"])), 4)


def read(
    item: Item,
    shortlist: Sequence[int],
    origin: ItemOrigin,
    encode: Callable[[str], TokenStates] = token_states,
) -> ExtractiveFindings:
    """Read the shortlisted sentences. An article's news is in its opening; a later event must be plain."""
    opening = find_opening(item.sentences, is_continuation=origin.is_continuation)
    year = origin.date.year if origin.date else _guess_year(item)
    body = trim_credits("\n".join(item.sentences[opening.lead :]), is_headline=False)
    sentences = [_read_sentence(item, at, opening, year, body, encode) for at in shortlist]
    stating = [each for each in sentences if has_words(each.text) and not each.is_lesson]
    headline = next((each for each in stating if each.cited.sentence == opening.headline), None)
    main = _main_event(stating or sentences, opening, headline, body)
    if_article = np.interp(sigmoid(main.logit("major")), (0, 1), _ARTICLE_THRESHOLDS)
    is_sure = bool(stating) and main.confidence >= (if_article if headline else _MAIN_THRESHOLD)
    events = [main] if is_sure else []
    for each in stating:
        if all(each is not other for other in main.stating):
            _add_sentence(events, each)
    signals = (
        _article_signals(events, main, opening, headline)
        if opening.is_article
        else [each.as_signal(1) for each in events]
    )
    lessons = [
        Finding(each.text, (each.cited,), round(each.chance("lesson"), 3), Tier.T0)
        for each in sentences
        if each.is_lesson and has_words(each.text) and each.cited.sentence != opening.headline
    ]
    return ExtractiveFindings(signals, lessons, main.as_signal(1))


def _article_signals(
    events: Sequence[_Event], main: _Event, opening: ItemOpening, headline: _Sentence | None
) -> list[Finding]:
    """Return the event of an article's opening, and any plain further one. A wrap or a roundup has none."""
    told = None
    if events and events[0] is main and main.stating[0].cited.sentence in (opening.headline, opening.lead):
        told, *events = events
        if told.logit("routine") >= _MAX_ROUTINE or (headline and _is_roundup(headline)):
            return []
    further = [each.as_signal(_IF_NOT_MAIN) for each in events if _is_further_news(each, told, headline)]
    return [told.as_signal(1), *further] if told else further


def _is_roundup(headline: _Sentence) -> bool:
    """Return whether a headline has three or more clauses, and several open with a name."""
    clauses = [each for each in headline.text.replace(";", ",").split(", ") if has_words(each)]
    return len(clauses) > 2 and sum(each[0].isupper() for each in clauses) > 1


def _is_further_news(event: _Event, main: _Event | None, headline: _Sentence | None) -> bool:
    """Return whether an article has a second event. Below its lead it mostly gives detail or old news."""
    if not event.logit("major") > 0 > event.logit("routine"):
        return False
    if headline is None or _is_label(headline):
        return event.confidence >= (_LATE_THRESHOLD if headline is None else _FURTHER_THRESHOLD)
    is_early = event.stating[0].cited.sentence < _EARLY_SENTENCES
    is_other = main is not None and event.types[0] not in main.types
    return is_early and is_other and bool(event.names) and event.confidence >= _LATE_THRESHOLD


def _is_label(headline: _Sentence) -> bool:
    """Return whether a headline only labels its text, as "Weekly notes" does."""
    return len(words(headline.text)) < _MIN_HEADLINE_WORDS and _news(headline) < 0


def _guess_year(item: Item) -> int | None:
    """Return the latest year that an undated text names, or a later one if it only looks back on that."""
    if not (latest := max(years_in(item.text), default=None)):
        return None
    openings = [each.partition(",")[0].split() for each in item.sentences if latest in years_in(each)]
    looks_back = all(len(each) <= _MAX_DATE_PHRASE_WORDS and each[-1:] == [str(latest)] for each in openings)
    return latest + (2 if looks_back else 0)


def _read_sentence(
    item: Item,
    at: int,
    opening: ItemOpening,
    year: int | None,
    body: str,
    encode: Callable[[str], TokenStates],
) -> _Sentence:
    text = item.sentences[at]
    if at == opening.headline:
        text = without_byline(trim_credits(text, is_headline=True), body)
    elif at == opening.lead:
        text = trim_credits(text, is_headline=False)
    states = encode(text)
    logits = news_logits(text, states, sentence_context(text, at, opening, year))

    def names() -> list[str]:
        found = find_names(text, states, body)
        return confirmed_names(found, body) if at == opening.headline else found

    return _Sentence(Citation(item.hash, at), text, logits, unit(states.vectors.sum(axis=0)), names)


def _main_event(
    sentences: Sequence[_Sentence], opening: ItemOpening, headline: _Sentence | None, body: str
) -> _Event:
    """Return the event of the headline and its lead, or else that of the likeliest sentence."""
    if headline is None:
        first = next((each for each in sentences if each.chance("news") >= _FURTHER_THRESHOLD), None)
        best = first or max(sentences, key=_news)
        needed = _FURTHER_THRESHOLD if opening.is_article else 0
        return _Event([best], best.chance("news") * (1 if best.chance("news") >= needed else 0.5), [])
    lead = next((each for each in sentences if each.cited.sentence == opening.lead), None)
    if lead and _is_label(headline):
        return _Event([lead], lead.chance("news"), [])
    in_article = article_logits(f"{headline.text}\n{body}")
    if not lead or lead.vector @ headline.vector < _MIN_LEAD_SIMILARITY:
        return _Event(
            [headline], sigmoid(_news(headline) + in_article["news"] - _ALONE_DOUBT), [], in_article
        )
    joint = _HEADLINE_SHARE * _news(headline) + (1 - _HEADLINE_SHARE) * _news(lead)
    return _Event([headline, lead], sigmoid(joint + in_article["news"]), [], in_article)


def _add_sentence(events: list[_Event], sentence: _Sentence) -> None:
    """Make a sentence a new event if it is plainly news of another type or party, or else a support."""
    own = _Event([sentence], sentence.chance("news"), [])
    alike = [event for event in events if own.types[0] in event.types]
    if own.confidence < _FURTHER_THRESHOLD and not alike:
        return
    known = [name for event in alike for each in event.stating for name in each.names]
    is_new = not alike or not all(is_among(name, known) for name in sentence.names[:1])
    if is_new and own.confidence >= _FURTHER_THRESHOLD:
        events.append(own)
    elif alike and not is_new and sentence.chance("event") >= _SUPPORT_THRESHOLD:
        max(alike, key=lambda event: float(event.stating[0].vector @ sentence.vector)).supporting.append(
            sentence
        )


def _news(sentence: _Sentence) -> float:
    return sentence.logits["news"]
