"""Split a byline into the spans that could each be one name. The author model judges them."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple
from unicodedata import category

from apura.hygiene.metadata.lexicon import is_common_word, usage
from apura.hygiene.metadata.text import translator

_MAX_WORDS, _MAX_CAPITALISED = 7, 5
_MAX_PARTICLE_LENGTH = 3
_FUNCTION_WORD_SITES = 200
_WITHIN_NAMES = ".'’-\xad"


class NameSpan(NamedTuple):
    start: int
    end: int
    before: str
    """The word or sign just before, or `^` at the start."""
    after: str


def _part(character: str) -> str:
    """Map a character to itself within a word, a space between words, or a line feed between phrases."""
    kind = category(character)
    if kind[0] in "LMN" or character in _WITHIN_NAMES:
        return character
    return " " if kind == "Zs" else "\n"


_parts = translator(_part)


def name_spans(text: str, edges: Iterable[int] = ()) -> Iterator[NameSpan]:
    """Yield the possible names in `text`. `edges` are the offsets where inline elements start or end."""
    plain = _parts(text).replace(" - ", " \n ")
    cuts = sorted({0, len(text), *edges}) if edges else (0, len(text))
    for start, end in pairwise(cuts):
        for phrase in plain[start:end].split("\n"):
            if (words := phrase.split()) and (len(words) <= 2 or not phrase.islower()):
                yield from _in_phrase(text, start, words)
            start += len(phrase) + 1


def _in_phrase(text: str, offset: int, words: list[str]) -> Iterator[NameSpan]:
    proper = [word[0].isalpha() and not word[0].islower() for word in words]
    count = len(words)
    # A user name or an agency, such as `g1` or `dpa`.
    is_plain = count <= 2 and not any(proper)
    for first, word in enumerate(words):
        start = text.index(word, offset)
        offset = start + len(word)
        if is_plain and word[0].isalpha():
            lasts: Iterable[int] = [count - 1]
        elif proper[first] and (not first or not proper[first - 1] or _may_lead(words, first)):
            lasts = () if _is_lead(words, first) else _ends(words, proper, first)
        else:
            continue
        for last in lasts:
            end = offset
            for each in words[first + 1 : last + 1]:
                end = text.index(each, end) + len(each)
            end -= text[end - 1] in "-." and len(words[last]) > 3
            before = words[first - 1] if first else _neighbour(text[:start].rstrip(), -1) or "^"
            after = words[last + 1] if last + 1 < count else _neighbour(text[end:].lstrip(), 0) or "$"
            yield NameSpan(start, end, before, after)


def _is_lead(words: list[str], first: int) -> bool:
    """Whether a word such as `By` stands before a full name."""
    return (
        first + 2 < len(words)
        and _is_no_forename(words[first])
        and usage(words[first + 1].casefold()).given > 0
    )


def _may_lead(words: list[str], first: int) -> bool:
    """Whether a name may start after a capitalised word, as after `By` or `Dr.`, but not after a forename."""
    previous = words[first - 1]
    if first == 1 and len(words) > 2:
        return not usage(previous.casefold()).given or _is_no_forename(previous)
    return (first == 1 or previous.isupper()) and is_common_word(previous.casefold())


def _is_no_forename(word: str) -> bool:
    """Lists of given names hold a few very common words, such as `Von`, that news never uses so."""
    counts = usage(word.casefold())
    return is_common_word(word.casefold()) or (counts.lower >= _FUNCTION_WORD_SITES and not counts.forename)


def _ends(words: list[str], proper: list[bool], first: int) -> Iterator[int]:
    capitalised = 0
    for last in range(first, min(first + _MAX_WORDS, len(words))):
        if proper[last]:
            if (capitalised := capitalised + 1) > _MAX_CAPITALISED:
                return
            is_edge = last + 1 == len(words) or not proper[last + 1]
            if is_edge or last == first + 1 or (last == first + 2 and len(words[first + 1]) <= 2):
                yield last
        elif len(words[last]) > _MAX_PARTICLE_LENGTH or not words[last].isalpha():
            return


def _neighbour(text: str, side: int) -> str:
    """Return the first (`side` 0) or last (-1) word or sign of `text`."""
    if not text or not text[side].isalnum():
        return text and text[side]
    return text.split()[side]
