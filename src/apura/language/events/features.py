"""Reduce a report to what tells its event apart: its day, names, numbers, words and meaning."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from enum import IntFlag
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from apura.language.arrays import Floats, unit
from apura.language.encoder.quantise import WIDTH
from apura.language.encoder.vectors import TokenStates, token_states
from apura.language.encoder.vocabulary import vocabulary
from apura.language.identify import identify
from apura.language.numbers import numerals
from apura.language.pii.tagger import tag
from apura.language.segment import fold, sentences, without_possessive, word_breaks, words
from apura.language.trimming import trim_credits

_MAX_HEADLINE_LENGTH = 300
_MIN_LEAD_LENGTH = 140
_MAX_LEAD_LENGTH = 320
_MAX_ENCODED_LEAD_LENGTH = 120
_MAX_BODY_LENGTH = 1500
_MAX_TERMS = 110
_MAX_KEYS = 20
_STEM_LENGTH = 5
_NAME_THRESHOLD = 0.5
# A word's weight is its surprisal in nats, less that of the commonest words.
_COMMON_SURPRISAL = 7.0
_MAX_WEIGHT = 20
_HEADER = struct.Struct("<i3s")
_TERM = np.dtype([("hash", "<u4"), ("weight", "u1"), ("role", "u1")])


class Role(IntFlag):
    """Where a term stands, and what kind of term it is."""

    HEADLINE = 1
    LEAD = 2
    NAME = 4
    NUMBER = 8
    PARTY = 16
    """A name of a person or an organisation, in the headline."""
    OUTLET = 32
    """Not a word of the text, but who published it. It has no weight."""


@dataclass(frozen=True)
class EventFeatures:
    """A report as the pair model sees it, in under 2 kB."""

    day: int
    """The date's ordinal, or 0 if it is unknown."""
    language: str
    vectors: NDArray[np.int8]
    """A row each for the headline, the lead and the body."""
    terms: NDArray[np.void]

    def to_bytes(self) -> bytes:
        """Serialize for storage."""
        return _HEADER.pack(self.day, self.language.encode()) + self.vectors.tobytes() + self.terms.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "EventFeatures":
        """Read what `to_bytes` wrote."""
        day, language = _HEADER.unpack_from(data)
        vectors = np.frombuffer(data, np.int8, 3 * WIDTH, _HEADER.size).reshape(3, WIDTH)
        terms = np.frombuffer(data, _TERM, offset=_HEADER.size + vectors.size)
        return cls(day, language.rstrip(b"\0").decode(), vectors, terms)

    @cached_property
    def units(self) -> Floats:
        """The vectors at length one, and a fourth for the headline and lead together."""
        rows = unit(self.vectors.astype(np.float32))
        return np.vstack([rows, unit(rows[0] + rows[1])])

    @property
    def outlet(self) -> int | None:
        """The hash of the outlet, if it is known."""
        return int(self.terms[-1]["hash"]) if self.terms[-1:]["role"].tolist() == [Role.OUTLET] else None

    def from_outlet(self, outlet: str | None) -> "EventFeatures":
        """Return these features with their outlet, which seldom reports one event twice."""
        term = np.array([(_hash(outlet), 0, Role.OUTLET)] if outlet else [], _TERM)
        return replace(self, terms=np.concatenate([self.terms, term]))

    def lookup_keys(self) -> list[int]:
        """Return the terms by which other reports of the event are looked up: the rarest of its opening."""
        terms = self.terms[self.terms["weight"] > 0]
        role = terms["role"]
        bonus = 10 * (role & Role.HEADLINE > 0) + 8 * (role & (Role.NAME | Role.NUMBER) > 0)
        rank = terms["weight"] + bonus + 10 * (role & (Role.HEADLINE | Role.LEAD) > 0)
        return list(terms["hash"][np.argsort(-rank, kind="stable")[:_MAX_KEYS]].tolist())


def event_features(
    headline: str, body: str, day: date | None, encode: Callable[[str], TokenStates] = token_states
) -> EventFeatures:
    """Describe a report. Only its opening is read, so the cost does not grow with its length.

    A caller that has encoded some of its sentences already passes an `encode` that remembers them.
    """
    body = trim_credits(body[:_MAX_BODY_LENGTH], is_headline=False)
    lead = _lead(body)
    headline = trim_credits(headline[:_MAX_HEADLINE_LENGTH], is_headline=True) or lead
    states = encode(headline)
    parties = {word.start for word in tag(headline, states) if word.name >= _NAME_THRESHOLD}
    lead_states = states if lead in ("", headline) else encode(_start_of(lead))
    terms: dict[int, tuple[int, int]] = {}
    _add_terms(terms, headline, Role.HEADLINE, parties)
    _add_terms(terms, lead or headline, Role.LEAD, set())
    _add_terms(terms, body[len(lead) :], 0, set())
    ids = sorted(set(vocabulary().ids(f"{headline} {body}")))
    weights = np.fromiter(map(vocabulary().surprisal, ids), np.float32) - _COMMON_SURPRISAL
    whole = weights.clip(min=0) @ unit(vocabulary().rows(ids))
    vectors = np.stack([states.vectors.sum(axis=0), lead_states.vectors.sum(axis=0), whole])

    ranked = sorted(terms.items(), key=lambda each: (not each[1][1], -each[1][0]))[:_MAX_TERMS]
    table = np.array(sorted((term, *rest) for term, rest in ranked), _TERM)
    scaled = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(min=1e-9))
    language, _ = identify(f"{headline} {lead}") or ("", 0)
    return EventFeatures(day.toordinal() if day else 0, language, scaled.astype(np.int8), table)


def _lead(body: str) -> str:
    end = next((end for _, end in sentences(body) if end >= _MIN_LEAD_LENGTH), len(body))
    return body[: min(end, _MAX_LEAD_LENGTH)]


def _start_of(lead: str) -> str:
    """Return the words of a lead that the encoder reads, which is most of the cost of a report."""
    return lead[: max(end for end in word_breaks(lead) if end <= _MAX_ENCODED_LEAD_LENGTH)].rstrip()


def _add_terms(terms: dict[int, tuple[int, int]], text: str, place: int, parties: set[int]) -> None:
    """Add a text's terms, each with its weight and role. `parties` holds the offsets of tagged names."""
    openings = {start for start, _ in sentences(text)}
    # Some outlets capitalize every word of a headline.
    capitals_count, place = place != Role.HEADLINE, int(place)
    for start, end in words(text):
        word = text[start:end]
        for key, weight, kind in _terms_of(word, capitals_count and start not in openings, start in parties):
            known_weight, known_role = terms.get(key, (0, 0))
            terms[key] = max(weight, known_weight), known_role | place | kind


@lru_cache(maxsize=2**14)
def _terms_of(word: str, capital_counts: bool, is_tagged: bool) -> tuple[tuple[int, int, int], ...]:
    """Return the hash, the weight and the kind of each term of a word."""
    word = without_possessive(word)
    if word[0].isdecimal():
        # Outlets round differently, so a number also counts by its first two digits.
        exact = list(numerals(word))[:1]
        rounded = [f"~{float(each):.1e}"[:4] for each in exact]
        found = [(each, min(4 + 3 * len(each.strip("0~.")), 16), Role.NUMBER) for each in exact + rounded]
    else:
        kind = Role.NAME if capital_counts and word[0].isupper() else Role(0)
        if is_tagged and not word.islower():
            kind = Role.NAME | Role.PARTY
        surprisal = sum(map(vocabulary().surprisal, vocabulary().ids(word.lower())))
        found = [(fold(word)[:_STEM_LENGTH], round(min(surprisal - _COMMON_SURPRISAL, _MAX_WEIGHT)), kind)]
    return tuple((_hash(term), weight, kind.value) for term, weight, kind in found if weight > 0)


def _hash(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))
