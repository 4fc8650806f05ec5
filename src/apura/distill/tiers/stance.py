"""Tell when two statements say opposite things, or the same thing of other names or amounts."""

from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from apura.distill.findings import Finding, Stance
from apura.distill.tiers.heads import reader_logits, stance_in
from apura.language.arrays import Floats, unit
from apura.language.encoder.vectors import token_states
from apura.language.encoder.vocabulary import vocabulary
from apura.language.numbers import numbers_in
from apura.language.segment import fold, without_possessive, words

_MIN_STANCE = 0.25
_MIN_ODDS_RATIO = 25
# Statements that share this much of their wording are compared word by word.
_MIN_SHARED_WORDING = 0.7
# If a changed word takes two such statements further apart than this, it is no synonym.
_MIN_PARAPHRASE_SIMILARITY = 0.9
_MIN_SYNONYM_SIMILARITY = 0.33
_MAX_WORDS_CHANGED = 3
_MAX_PLACES_CHANGED = 1
_STEM_LENGTH = 5
_MAX_WORDS_COMPARED = 40


class _Statement(NamedTuple):
    text: str
    words: list[str]
    stems: list[str]
    numbers: set[str]


def stance_of(text: str) -> Stance:
    """Return a statement's stance."""
    return _encoded(text)[0]


def are_in_conflict(
    one: Finding, other: Finding, *, any_order_counts: bool = False, articles_agree: bool = False
) -> bool:
    """Return whether two findings must stay apart, however alike they are.

    Two names or words that change places are a conflict. With `any_order_counts`, so is any new order. If the
    statements head articles that agree, changes in several places are taken for rewording, and names must
    change places in the leads too, since "A buys B" may be another outlet's "B is sold to A".
    """
    if any(_is_opposite(*pair) for pair in permutations(_stance(each) for each in (one, other))):
        return True
    first, second = _analyse(one.statement), _analyse(other.statement)
    if not (articles_agree and _is_reworded(first.text, second.text)) and _differs_in_a_word(first, second):
        return True
    told = [(first, second)]
    if articles_agree and one.retold and other.retold and not _is_permuted(first, second):
        if max(len(one.entities), len(other.entities)) < 2:  # It takes two parties to change roles.
            return False
        told.append((_analyse(one.retold), _analyse(other.retold)))
    return all(_has_swap(*pair, any_order_counts) for pair in told)


def _stance(finding: Finding) -> Stance:
    return finding.stance or stance_of(finding.statement)


@lru_cache(maxsize=4096)
def _encoded(text: str) -> tuple[Stance, Floats]:
    states = token_states(text)
    return stance_in(reader_logits(states)), unit(states.vectors.sum(axis=0))


@lru_cache(maxsize=4096)
def _analyse(text: str) -> _Statement:
    found = [without_possessive(text[start:end]) for start, end in words(text)[:_MAX_WORDS_COMPARED]]
    found = [word for word in found if not any(map(str.isdecimal, word))]
    numbers = {number if len(number) == 4 else f"{float(number):.1e}" for number in numbers_in(text)}
    stems = [fold(word)[:_STEM_LENGTH] for word in found]
    return _Statement(text, found, stems, numbers)


def _is_opposite(one: Stance, other: Stance) -> bool:
    def contrasts(high: float, low: float) -> bool:
        return high >= _MIN_STANCE and _odds(high) >= _MIN_ODDS_RATIO * _odds(low)

    return contrasts(one.denied, other.denied) or (
        contrasts(one.up, other.up) and contrasts(other.down, one.down)
    )


def _odds(chance: float) -> float:
    return (chance + 0.005) / (1.005 - chance)


def _differs_in_a_word(one: _Statement, other: _Statement) -> bool:
    """Return whether the two are worded alike but for a name, a number or a word of other meaning."""
    shared = set(one.stems) & set(other.stems)
    if 2 * len(shared) < _MIN_SHARED_WORDING * (len(set(one.stems)) + len(set(other.stems))):
        return False
    if one.numbers - other.numbers and other.numbers - one.numbers:
        return True
    own = [
        [word for word, stem in zip(a.words, a.stems, strict=True) if not _is_abbreviated(stem, b.stems)]
        for a, b in permutations((one, other))
    ]
    if not all(0 < len(each) <= _MAX_WORDS_CHANGED for each in own):
        return False
    if any("".join(a) == "".join(word[0] for word in b if word[0].isupper()) for a, b in permutations(own)):
        return False  # As "BB" is for "Banco do Brasil".
    is_name_changed = all(any(word[0].isupper() and len(word) > 1 for word in each) for each in own)
    return (
        is_name_changed or float(_encoded(one.text)[1] @ _encoded(other.text)[1]) < _MIN_PARAPHRASE_SIMILARITY
    )


def _is_reworded(one: str, other: str) -> bool:
    """Return whether two statements differ in several places, or in a whole last clause."""
    first, second = fold(one).split(), fold(other).split()
    changes = [each for each in SequenceMatcher(None, first, second).get_opcodes() if each[0] != "equal"]
    return len(changes) > _MAX_PLACES_CHANGED or any(
        end == len(first) and min(end - start, other_end - other_start) > _MAX_WORDS_CHANGED
        for _, start, end, other_start, other_end in changes
    )


def _is_abbreviated(stem: str, others: list[str]) -> bool:
    """Return whether the others hold the stem, or a longer or shorter form of it."""
    return stem in others or (
        len(stem) > 1 and any(len(each) > 1 and _share_start(stem, each) for each in others)
    )


def _share_start(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _is_permuted(one: _Statement, other: _Statement) -> bool:
    return one.stems != other.stems and sorted(one.stems) == sorted(other.stems)


def _has_swap(one: _Statement, other: _Statement, any_order_counts: bool) -> bool:
    """Return whether two terms stand on opposite sides of the same word, or of its synonym."""
    if _is_permuted(one, other):
        moved = sum(a != b for a, b in zip(one.stems, other.stems, strict=True))
        if any_order_counts or moved == 2:
            return True
    terms = [
        (at, other.stems.index(stem))
        for at, (word, stem) in enumerate(zip(one.words, one.stems, strict=True))
        if one.stems.count(stem) == other.stems.count(stem) == 1 and (any_order_counts or word[0].isupper())
    ]
    swapped = [(a, b, d, c) for (a, c), (b, d) in combinations(terms, 2) if c > d]
    if not swapped:
        return False
    similarity = _word_vectors(one) @ _word_vectors(other).T
    return any(
        similarity[a + 1 : b, c + 1 : d].max(initial=0) >= _MIN_SYNONYM_SIMILARITY for a, b, c, d in swapped
    )


def _word_vectors(statement: _Statement) -> Floats:
    """Return a row for each word. Names and particles get zeros, since they do not relate two names."""
    rows = [
        vocabulary().rows(vocabulary().ids(word)).sum(axis=0) * (word.islower() and len(word) > 2)
        for word in statement.words
    ]
    return unit(np.array(rows))
