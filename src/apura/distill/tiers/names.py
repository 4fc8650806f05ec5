"""Find the whole names of the organisations and people in a sentence, and compare names.

The tagger misses names that are also words, and their edges. The rest of the document settles those.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from apura.distill.tiers.parties import parties_in
from apura.language.encoder.vectors import TokenStates
from apura.language.encoder.vocabulary import vocabulary
from apura.language.pii.tagger import Word, tag
from apura.language.segment import folded_words, without_possessive

_NAME_THRESHOLD = 0.5
# For `do` in "Banco do Brasil", between two parts of a name.
_PARTICLE_THRESHOLD = 0.25
# A particle of one letter is mostly an "and" between two names.
_LETTER_THRESHOLD = 0.9
_MAX_PARTICLE_LENGTH = 3
_MAX_BYLINE_WORDS = 3
# In nats. Only articles and prepositions are commoner.
_FUNCTION_WORD_SURPRISAL = 9.0
_JOINERS = ("", "-", "&")


def find_names(text: str, states: TokenStates, body: str) -> list[str]:
    """Return a sentence's names. `body` is its document's running text, with a sentence on each line.

    A ticker or an acronym in parentheses is left out.
    """
    names = []
    runs = capitalised_runs(text, states, body)
    for run in (part for each in runs for part in parties_in(text, states, each)):
        before, written = text[: run[0].start], text[run[0].start : run[-1].end]
        is_aside = before.endswith("(") or (before.rfind("(") > before.rfind(")") and written.isupper())
        name = without_possessive(written)
        if body.count(written) == body.count(name) > 1:  # As in "Moody's".
            name = written
        if text[run[-1].end :][:1] and unicodedata.category(text[run[-1].end]) == "Sc":  # As in "US$".
            continue
        if not is_aside and len(name) > 1:
            names.append(name)
    return list(dict.fromkeys(names))


def capitalised_runs(text: str, states: TokenStates, body: str) -> list[list[Word]]:
    """Return each run of words that may hold a name."""
    return _joined(text, _runs(text, tag(text, states), body), body)


def _runs(text: str, tagged: Sequence[Word], body: str) -> Iterator[list[Word]]:
    """Yield each run of words that are capitalised or tagged, with the particles between them."""
    long_words = [word for word in tagged if word.end - word.start > _MAX_PARTICLE_LENGTH]
    capitals_tell = any(text[word.start].islower() for word in long_words) and not text.islower()
    run: list[Word] = []
    particles: list[Word] = []
    for at, word in enumerate(tagged):
        written = text[word.start : word.end]
        gap = text[tagged[at - 1].end : word.start] if at else ""
        is_part = word.name >= _NAME_THRESHOLD and (text.islower() or not written.islower())
        if capitals_tell and written[0].isupper():
            if _is_function_word(written):
                is_part &= len(written) > 1 and f" {written} " in body
            elif at or _mentions(written, body):
                is_part = True
            else:
                is_part &= not _mentions(written.lower(), body)
        follows_initial = gap == ". " and not text[: word.start][-4:-3].isalpha()
        is_joined = bool(run) and (gap.strip() in _JOINERS or follows_initial)
        if (
            is_joined
            and not is_part
            and len(written) <= _MAX_PARTICLE_LENGTH
            and word.name >= (_PARTICLE_THRESHOLD if len(written) > 1 else _LETTER_THRESHOLD)
        ):
            particles.append(word)
            continue
        if run and not (is_joined and is_part):
            yield run
            run = []
        run, particles = [*run, word] if is_part else [], []
    if run:
        yield run


def _joined(text: str, runs: Iterable[list[Word]], body: str) -> list[list[Word]]:
    """Join runs across particles if the document never has one without the other: "Silva e Luna"."""
    joined: list[list[Word]] = []
    for run in runs:
        if joined:
            last, first = joined[-1][-1], run[0]
            parts = text[last.start : first.end].split()
            is_linked = all(each.isalpha() and len(each) <= _MAX_PARTICLE_LENGTH for each in parts[1:-1])
            counts = {body.count(each) for each in (parts[0], parts[-1], " ".join(parts))}
            if len(parts) > 2 and is_linked and len(counts) == 1 and min(counts) > 1:
                joined[-1] += run
                continue
        joined.append(run)
    return joined


def _mentions(name: str, body: str) -> int:
    """Count where a name stands within a sentence, since only there do its capitals mean anything."""
    return sum(a[-1:].isalpha() and not b[:1].isalnum() for a, b in pairwise(body.split(f" {name}")))


def _is_function_word(word: str) -> bool:
    ids = vocabulary().ids(word.lower())
    return word.istitle() and len(ids) == 1 and vocabulary().surprisal(ids[0]) < _FUNCTION_WORD_SURPRISAL


def without_byline(headline: str, body: str) -> str:
    """Cut an ending such as "By Reuters" off a headline in sentence case, unless its body has it too."""
    parts = headline.split(" ")
    for at in range(len(parts) - 2, max(len(parts) - _MAX_BYLINE_WORDS - 1, _MAX_BYLINE_WORDS), -1):
        ending = " ".join(parts[at:])
        if (
            all(each[:1].isupper() for each in parts[at:])
            and _is_function_word(parts[at])
            and any(each.islower() and len(each) > _MAX_PARTICLE_LENGTH for each in parts[:at])
            and ending.lower() not in body.lower()
        ):
            return " ".join(parts[:at])
    return headline


def confirmed_names(names: Iterable[str], body: str) -> list[str]:
    """Return the part of each name of a headline that its body has too, where it has one.

    Headlines capitalise other words as well, and often end in their outlet's name.
    """
    confirmed = []
    for name in names:
        parts = name.split()
        ends = [" ".join(each) for size in range(len(parts), 0, -1) for each in (parts[:size], parts[-size:])]
        found = (each for each in ends if each in body and (each == name or len(each) > _MAX_PARTICLE_LENGTH))
        confirmed.append(next(found, name if len(parts) == 1 else ""))
    return list(filter(None, confirmed))


def is_among(name: str, others: Iterable[str]) -> bool:
    """Return whether a name is a shorter or longer form of another: `Voltara` of `Voltara Energy`."""
    own = folded_words(name)
    return any(own <= other or other <= own for other in map(folded_words, others))


def longest_forms(names: Iterable[str], others: Sequence[str]) -> list[str]:
    """Return each name in its longer form among the others, unless they have it as it is too."""
    longer = (
        name
        if name in others
        else next((each for each in others if folded_words(name) < folded_words(each)), name)
        for name in names
    )
    return list(dict.fromkeys(longer))
