"""A small fixed-size summary of a text, from which its overlap with another can be estimated.

It is a one-permutation MinHash over runs of letters and digits. The runs are counted in UTF-8 bytes, so
one holds about four English words or seven Chinese characters, and no script needs a word segmenter.
"""

import struct
import unicodedata
from typing import NamedTuple

_SHINGLE_BYTES = 20
_BINS = 256
_KEYS = 16
_LAYOUT = struct.Struct(f"<I{_BINS}s{_KEYS}i")
_ODD_MULTIPLIERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93)


class Overlap(NamedTuple):
    of_both: float
    """The share of the two texts' shingles that both hold: the Jaccard index."""
    of_shorter: float
    """The share of the shorter text that the longer holds too."""


def sketch(text: str) -> bytes:
    """324 bytes that ignore case, spacing and punctuation; none for a text of only a few words."""
    import numpy as np

    folded = unicodedata.normalize("NFKC", text).casefold()
    characters = np.frombuffer(folded.encode("utf-32-le", "replace"), "<U1")
    letters = characters[np.strings.isalnum(characters)].tobytes().decode("utf-32-le").encode()
    count = len(letters) - _SHINGLE_BYTES + 1
    if count < 1:
        return b""

    hashes = np.zeros(count, np.uint64)
    for offset, multiplier in zip((0, 8, _SHINGLE_BYTES - 8), _ODD_MULTIPLIERS, strict=True):
        hashes ^= np.ndarray((count,), "<u8", letters, offset, (1,))
        hashes *= np.uint64(multiplier)
        hashes ^= hashes >> np.uint64(32)
    hashes.sort()
    distinct = 1 + np.count_nonzero(hashes[1:] != hashes[:-1])

    # The top byte names the bin, so a bin's minimum is its first hash. Zero marks an empty bin.
    bins, first = np.unique(hashes >> np.uint64(56), return_index=True)
    marks = np.zeros(_BINS, np.uint8)
    marks[bins] = hashes[first] % np.uint64(255) + np.uint64(1)
    starts = np.arange(_KEYS, dtype=np.uint64) * np.uint64(2**64 // _KEYS)
    chosen = hashes[np.searchsorted(hashes, starts) % count]
    return _LAYOUT.pack(distinct, marks.tobytes(), *chosen.astype(np.int32).tolist())


def keys(sketched: bytes) -> set[int]:
    """A few sampled shingles. Texts that overlap by a third share one of them 998 times in 1,000."""
    return set(_LAYOUT.unpack(sketched)[2:]) if sketched else set()


def overlap(one: bytes, other: bytes) -> Overlap:
    if not one or not other:
        return Overlap(0.0, 0.0)
    (size, marks), (other_size, other_marks) = _LAYOUT.unpack(one)[:2], _LAYOUT.unpack(other)[:2]
    # Whole-number arithmetic compares all the bins at once, and spares the store an import of numpy.
    left, right = int.from_bytes(marks), int.from_bytes(other_marks)
    empty = (left | right).to_bytes(_BINS).count(0)
    equal = (left ^ right).to_bytes(_BINS).count(0)
    jaccard = (equal - empty) / (_BINS - empty)
    shared = jaccard * (size + other_size) / (1 + jaccard)
    return Overlap(jaccard, min(1.0, shared / min(size, other_size)))
