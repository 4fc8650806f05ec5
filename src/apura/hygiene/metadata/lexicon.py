"""Look up how often a word is a name or a common word, to tell `Lia Neves` from `Related Reading`.

`python -m training.metadata_lexicon` builds the table, which holds hashes and not words.
"""

from bisect import bisect_left
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from apura.hygiene.metadata.model import WEIGHTS
from apura.language.arrays import load_weights

PATH = WEIGHTS / "metadata-lexicon.npz"
_COMMON_WORD_SITES, _COMMON_LABEL_SITES = 30, 60


class WordUsage(NamedTuple):
    lower: int = 0
    """The number of sites that write it in lower case."""
    label: int = 0
    """The number of sites that have it in a short line, such as a menu's entry."""
    given: int = 0
    """The number of locales in which it is a given name."""
    family: int = 0
    news_lower: int = 0
    """The bits in the number of times that news text has it in lower case."""
    news_capital: int = 0
    """The same for capitalised uses inside a sentence."""
    place: int = 0
    """The same for uses as a place. Only this count is also kept for phrases."""
    forename: int = 0
    """The same for uses that start a name, before a known family name."""
    surname: int = 0
    """The same for uses after a known given name."""


_UNKNOWN = WordUsage()


def word_hash(word: str) -> int:
    return crc32(word.encode(errors="replace"))


@lru_cache(maxsize=16_384)
def usage(word: str) -> WordUsage:
    """Return the counts for a `comparison_key`, or for one of its words."""
    hashes, counts = _table()
    row = bisect_left(hashes, key := word_hash(word))
    if row == len(hashes) or hashes[row] != key:
        return _UNKNOWN
    return WordUsage._make(counts[row * len(_UNKNOWN) : (row + 1) * len(_UNKNOWN)])


@lru_cache(maxsize=16_384)
def is_common_word(word: str) -> bool:
    """Return whether a word of a `comparison_key` is a number, or is common and is nobody's given name."""
    counts = usage(word)
    is_common = counts.lower >= _COMMON_WORD_SITES or counts.news_lower >= max(counts.news_capital + 2, 6)
    return word[0].isdecimal() or ((is_common or counts.label >= _COMMON_LABEL_SITES) and not counts.given)


@cache
def _table() -> tuple[Any, Any]:
    arrays = load_weights(PATH)
    # One item of a memoryview is read faster than one of an array.
    return arrays["hashes"].data, arrays["counts"].reshape(-1).data
