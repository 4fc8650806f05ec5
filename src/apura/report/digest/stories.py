"""Choose and order the stories that a destination has not been sent."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import NamedTuple

from apura.contracts.blocks import BlockKind
from apura.contracts.decisions import Decision, Sentiment
from apura.contracts.result import Status
from apura.gate.quotes import is_label
from apura.language.segment import sentences
from apura.report.blocks import read_blocks
from apura.report.coverage import group_stories
from apura.report.rows import Filters, Row, candidates, matching_rows, outlet_names
from apura.store.identity import article_key
from apura.store.records import Record
from apura.store.results import Results

_ORDER: tuple[str | None, ...] = (Sentiment.NEGATIVE, Sentiment.POSITIVE, Sentiment.NEUTRAL, None)


class OutletLink(NamedTuple):
    """One article of a story. Either part may be unknown."""

    outlet: str
    url: str | None


@dataclass(frozen=True)
class DigestStory:
    """One event, as a digest tells it."""

    lead: Row
    """The article that gives the headline, the quote and the sentiment."""
    links: list[OutletLink]
    """Every article, the lead first."""
    is_follow_up: bool
    """Whether the destination was told of this event before, through other articles."""
    marks: frozenset[str]
    """What to record once it is sent."""


def new_stories(results: Results, filters: Filters, sent: Container[str] = ()) -> list[DigestStory]:
    """Return the stories that match the filters and are not in `sent`, bad news first.

    Copies of a sent text are left out. Later reports of a sent event are follow-ups: they come last, and only
    if there is a new story to go with. The first negative report of any event is a new story.
    """
    filters = replace(filters, status=Status.PUBLISHED)
    records: dict[str, Record] = {}
    own_marks: dict[str, list[str]] = {}
    rows = []
    # This test needs no parsing, and settles most of what was sent.
    unseen = (each for each in candidates(results, filters) if f"input {each.article_hash}" not in sent)
    for record, row in matching_rows(results, unseen, filters):
        own_marks[row.fingerprint] = list(_article_marks(record, row))
        if not any(mark in sent for mark in own_marks[row.fingerprint]):
            records[row.fingerprint] = record
            rows.append(row)
    names, stories = outlet_names(rows), []
    for group in group_stories(sorted(rows, key=lambda row: row.day, reverse=True)):
        lead = _lead(group)
        event = f"event {lead.story_key}"
        # A negative story counts as told only if the event was sent as negative.
        news = f"negative {event}" if lead.sentiment == Sentiment.NEGATIVE else event
        marks = {mark for row in group for mark in own_marks[row.fingerprint]}
        links = [
            OutletLink(names[row.outlet_key], row.url)
            for row in sorted(group, key=lambda row: row is not lead)
        ]
        lead = replace(lead, quote=lead.quote or _first_sentence(results, records[lead.fingerprint]))
        stories.append(DigestStory(lead, links, news in sent, frozenset({event, news, *marks})))
    return [] if all(story.is_follow_up for story in stories) else sorted(stories, key=_rank)


def _article_marks(record: Record, row: Row) -> Iterator[str]:
    yield f"input {record.article_hash}"
    yield f"article {article_key(record.manifest)}"
    yield f"text {row.text_key}"


def _lead(group: Sequence[Row]) -> Row:
    """Return the earliest article that has the most common sentiment. A tie goes to the negative."""
    counts = Counter(row.sentiment for row in group)
    return min(group, key=lambda row: (-counts[row.sentiment], _ORDER.index(row.sentiment), not row.title))


def _rank(story: DigestStory) -> tuple[object, ...]:
    """Bad news first; then stories about the entity itself, and those with more articles."""
    lead = story.lead
    is_indirect = lead.decision != Decision.DIRECT_INHERENT
    return story.is_follow_up, _ORDER.index(lead.sentiment), is_indirect, -len(story.links)


def _first_sentence(results: Results, record: Record) -> str | None:
    """Return the quote for an article whose evidence is all in its headline."""
    evidence = read_blocks(results, record.manifest)
    for block in evidence.blocks:
        if block["kept"] and block["kind"] == BlockKind.PARAGRAPH:
            text = evidence.texts[block["id"]]
            quotes = (text[start:end] for start, end in sentences(text))
            if quote := next(filterfalse(is_label, quotes), None):
                return quote
    return None
