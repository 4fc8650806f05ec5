"""Split text into words and sentences, and fold it for comparison. Offsets count characters."""

import json
import unicodedata
from functools import cache
from itertools import accumulate, chain, pairwise
from pathlib import Path

from icu4py.breakers import SentenceBreaker, WordBreaker

from apura.language.characters import CharacterTable

Span = tuple[int, int]
ABBREVIATIONS_PATH = Path(__file__).with_name("weights") / "abbreviations.json"

# The root rules suit every language, and use dictionaries for scripts without spaces.
_LOCALE = "root"
_OPENING_SIGNS = "([\"'“‘«¿¡"
_MAX_STARTER_LENGTH = 30
_MAX_ABBREVIATION_LENGTH = 3
_VOWELS = frozenset("aeiouy")
_MAX_TIMESTAMP_END = 100
_MIN_TIME_DIGITS = 4


def word_pieces(text: str) -> list[str]:
    """Cut a text into its words, numbers, spaces and punctuation marks."""
    return list(WordBreaker(text, _LOCALE))


def word_breaks(text: str) -> list[int]:
    """Return every offset at which a word may start or end, in order."""
    # Lengths are summed because ICU's own offsets count UTF-16 units.
    return list(accumulate(map(len, word_pieces(text)), initial=0))


def words(text: str) -> list[Span]:
    """Return the spans of the words and numbers, without the spaces and punctuation between them."""
    pieces = word_pieces(text)
    spans = pairwise(accumulate(map(len, pieces), initial=0))
    return [
        span
        for span, piece in zip(spans, pieces, strict=True)
        if piece.isalnum() or (piece != " " and any(map(str.isalnum, piece)))
    ]


def without_possessive(word: str) -> str:
    """Remove a final `'s`, which Unicode's word breaks leave on the word."""
    return word[:-2] if len(word) > 2 and word.endswith(("'s", "’s")) else word


def sentences(text: str) -> list[Span]:
    """Return the spans of the sentences, without surrounding white space. A line break always ends one."""
    spans = []
    start = end = 0
    for length in map(len, SentenceBreaker(_with_plain_stops(text), _LOCALE)):
        end += length
        if end < len(text) and _continues(text[end - length : end], text, end):
            continue
        cut = start + _timestamp_length(text[start : min(end, start + _MAX_TIMESTAMP_END)])
        for first, last in ((start, cut), (cut, end)):
            if (sentence := text[first:last]).strip():
                spans.append((last - len(sentence.lstrip()), first + len(sentence.rstrip())))
        start = end
    return spans


def _with_plain_stops(text: str) -> str:
    """Return a text of the same length, in which Unicode's rules also see the ends of joined paragraphs.

    They do not break before the dash of a list item or a speaker, nor in `the end.The start`.
    """
    for dash in "-–—":
        text = text.replace(f". {dash} ", ". * ")
    parts = text.split(".")
    stops = ("!" if _is_glued(before, after) else "." for before, after in pairwise(parts))
    return "".join(chain.from_iterable(zip(parts, [*stops, ""], strict=True)))


def _is_glued(before: str, after: str) -> bool:
    """Whether a full stop between these joins two sentences, and not the parts of a name or an address."""
    if not (after[:1].isupper() and before[-2:].islower()):
        return False
    _, space, last = before.rpartition(" ")
    first, other_space, _ = after.partition(" ")
    return bool(space and other_space) and last.isalpha() and first.rstrip(",").isalpha()


def _timestamp_length(opening: str) -> int:
    """Return the length of a dateline like "By Ana 21/07/2025 16h22 " that runs into a sentence, or 0."""
    if "/" not in opening:
        return 0
    parts = opening.split(" ")
    for at in range(len(parts) - 1, 1, -1):
        day, time, word = parts[at - 2 : at + 1]
        is_day = day.count("/") == 2 and day.replace("/", "").isdecimal()
        if is_day and sum(map(str.isdecimal, time)) >= _MIN_TIME_DIGITS and word[:1].isupper():
            return len(" ".join(parts[:at])) + 1
    return 0


def _continues(piece: str, text: str, end: int) -> bool:
    """Whether `piece`, which ends at `end`, ends in an abbreviation after which the sentence goes on."""
    piece = piece.rstrip(" \xa0")
    if not piece.endswith("."):
        return False
    titles, others, ordinary, starters = _abbreviations()
    word = piece.rsplit(None, 1)[-1][:-1].lstrip(_OPENING_SIGNS)
    if word in titles:
        return True
    if not (word in others or _is_initials(word) or (may_be_abbreviation(word) and word not in ordinary)):
        return False
    # `S.A.`, `Inc.` and `D.` may end a sentence too, so the next word decides.
    following = text[end : end + _MAX_STARTER_LENGTH].split(None, 1)
    return bool(following) and following[0].lstrip(_OPENING_SIGNS).rstrip(",:") not in starters


def may_be_abbreviation(word: str) -> bool:
    """Whether a word is taken for an abbreviation unless training saw it used as an ordinary word.

    An unknown word with a vowel is more often a name, such as `Axi` or `Lue`.
    """
    is_short = len(word) <= _MAX_ABBREVIATION_LENGTH and word.isalpha() and word.istitle()
    return is_short and _VOWELS.isdisjoint(fold(word))


def _is_initials(word: str) -> bool:
    """Whether the word, without its last stop, is like `J`, `J.-P`, `U.S`, `EE.UU` or `a.m`."""
    if "." not in word:
        return len(word) == 1 and word.isupper()
    return all(len(part) <= 2 and part.isalpha() for part in word.replace(".-", ".").split("."))


@cache
def _abbreviations() -> tuple[frozenset[str], ...]:
    """Load the learned titles, other abbreviations, ordinary short words and sentence starters."""
    table = json.loads(ABBREVIATIONS_PATH.read_bytes())
    return tuple(frozenset(table[kind]) for kind in ("titles", "others", "ordinary", "starters"))


def _is_accent(character: str) -> bool:
    # Hebrew and Arabic vowel points are optional too. Indic, Thai and kana marks spell the word.
    return "\u0300" <= character <= "\u036f" or 10 <= unicodedata.combining(character) <= 35


def _unstroked(letter: str) -> str:
    """Return the base letter of `ø` or `ł`, which have no decomposition, from the Unicode name."""
    name = unicodedata.name(letter, "")
    base = name.removesuffix(" WITH STROKE")
    is_stroked = base != name and name.startswith("LATIN") and base[-2] == " "
    return base[-1].lower() if is_stroked else letter


def _folded(character: str) -> str:
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    kept = (part for part in parts if not _is_accent(part) and unicodedata.category(part) != "Cf")
    return "".join(map(_unstroked, kept))


_FOLDS = CharacterTable(_folded)


def fold(text: str) -> str:
    """Return the text without case, accents or invisible characters. Its length may change."""
    return text.lower() if text.isascii() else text.translate(_FOLDS)


def folded_words(text: str) -> set[str]:
    """Return the distinct words between spaces, each as `fold` gives it."""
    return set(fold(text).split())
