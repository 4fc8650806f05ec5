"""Reduce a report to what tells its event apart: its day, names, numbers, words and meaning."""

import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from enum import IntFlag
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apura.language.arrays import Floats, unit
from apura.language.encoder.quantise import WIDTH
from apura.language.encoder.vectors import TokenStates, token_states
from apura.language.encoder.vocabulary import vocabulary
from apura.language.identify import identify
from apura.language.numbers import numerals
from apura.language.pii.tagger import tag
from apura.language.segment import fold, sentences, without_possessive, words
from apura.language.trimming import trim_credits

_MAX_HEADLINE_LENGTH = 300
_MIN_LEAD_LENGTH = 140
_MAX_LEAD_LENGTH = 320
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
    """A name of a person or an organisation, in the headline or the lead."""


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

    def lookup_keys(self) -> list[int]:
        """Return the terms by which other reports of the event are looked up: the rarest of its opening."""
        role = self.terms["role"]
        bonus = 10 * (role & Role.HEADLINE > 0) + 8 * (role & (Role.NAME | Role.NUMBER) > 0)
        rank = self.terms["weight"] + bonus + 10 * (role & (Role.HEADLINE | Role.LEAD) > 0)
        return list(self.terms["hash"][np.argsort(-rank, kind="stable")[:_MAX_KEYS]].tolist())


def event_features(
    headline: str, body: str, day: date | None, encode: Callable[[str], TokenStates] = token_states
) -> EventFeatures:
    """Describe a report. Only its opening is read, so the cost does not grow with its length.

    A caller that has encoded some of its sentences already passes an `encode` that remembers them.
    """
    body = trim_credits(body[:_MAX_BODY_LENGTH], is_headline=False)
    lead = _lead(body)
    headline = trim_credits(headline[:_MAX_HEADLINE_LENGTH], is_headline=True) or lead
    terms: dict[int, tuple[int, int]] = {}
    vectors = np.zeros((3, WIDTH), np.float32)
    for row, (text, place) in enumerate([(headline, Role.HEADLINE), (lead or headline, Role.LEAD)]):
        if not row or text != headline:
            states = encode(text)
            parties = {word.start for word in tag(text, states) if word.name >= _NAME_THRESHOLD}
        vectors[row] = states.vectors.sum(axis=0)
        _add_terms(terms, text, place, parties)
    _add_terms(terms, body, 0, set())
    ids = sorted(set(vocabulary().ids(f"{headline} {body}")))
    weights = np.array([max(vocabulary().surprisal(each) - _COMMON_SURPRISAL, 0) for each in ids], np.float32)
    vectors[2] = weights @ unit(vocabulary().rows(ids))

    ranked = sorted(terms.items(), key=lambda each: (not each[1][1], -each[1][0]))[:_MAX_TERMS]
    table = np.array(sorted((term, *rest) for term, rest in ranked), _TERM)
    scaled = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True).clip(min=1e-9))
    language, _ = identify(f"{headline} {lead}") or ("", 0)
    return EventFeatures(day.toordinal() if day else 0, language, scaled.astype(np.int8), table)


def _lead(body: str) -> str:
    end = next((end for _, end in sentences(body) if end >= _MIN_LEAD_LENGTH), len(body))
    return body[: min(end, _MAX_LEAD_LENGTH)]


def _add_terms(terms: dict[int, tuple[int, int]], text: str, place: int, parties: set[int]) -> None:
    """Add a text's terms, each with its weight and role. `parties` holds the offsets of tagged names."""
    openings = {start for start, _ in sentences(text)}
    for start, end in words(text):
        word = without_possessive(text[start:end])
        if word[0].isdecimal():
            # Outlets round differently, so a number also counts by its first two digits.
            exact = list(numerals(word))[:1]
            rounded = [f"~{float(each):.1e}"[:4] for each in exact]
            found = [(each, min(4 + 3 * len(each.strip("0~.")), 16), Role.NUMBER) for each in exact + rounded]
        else:
            # Some outlets capitalize every word of a headline.
            is_name = word[0].isupper() and start not in openings and place != Role.HEADLINE
            is_party = start in parties and not word.islower()
            kind = Role.NAME | Role.PARTY if is_party else Role.NAME if is_name else Role(0)
            surprisal = sum(map(vocabulary().surprisal, vocabulary().ids(word.lower())))
            found = [
                (fold(word)[:_STEM_LENGTH], round(min(surprisal - _COMMON_SURPRISAL, _MAX_WEIGHT)), kind)
            ]
        for term, weight, kind in found:
            if weight > 0:
                key = zlib.crc32(term.encode(errors="replace"))
                known_weight, known_role = terms.get(key, (0, 0))
                terms[key] = max(weight, known_weight), known_role | place | kind.value
