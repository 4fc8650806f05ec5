"""Find the text of one source in another, ignoring spacing, punctuation and block boundaries."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from apura.hygiene.letters import Char, Flags, Floats, Ints, classes_and_lower

# About four words. An ideograph is written twice, as it says about as much as two or three letters.
_RUN = 16


class Stream:
    """The letters and digits of some texts, joined and indexed for comparison."""

    def __init__(self, texts: Sequence[str]) -> None:
        kinds, lower = classes_and_lower(" ".join(texts) + " ")
        copies = (kinds <= Char.DIGIT.value).astype(np.uint8) + (kinds == Char.WIDE.value)
        lengths = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        self.sizes: Ints = np.add.reduceat(copies, lengths.cumsum() - lengths, dtype=np.intp)
        self._ends = self.sizes.cumsum()
        self._letters = np.repeat(lower, copies)

    @cached_property
    def keys(self) -> list[bytes]:
        """A key for each text. Texts with the same letters and digits have equal keys."""
        data, ends = self._letters.tobytes(), (self._ends * 2).tolist()
        return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    @cached_property
    def _runs(self) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
        """The hash of every run of letters, sorted, and where each starts."""
        hashes, width = self._letters.astype(np.uint32), 1
        while width < _RUN:
            left, right = hashes[:-width], hashes[width:]
            hashes = (left ^ (left >> 15)) * np.uint32(0x9E3779B1 + 2 * width) + right
            width *= 2
        # Sorting hash and place as one number is stable, and several times faster than argsort.
        packed = hashes.astype(np.uint64) << np.uint64(32)
        packed |= np.arange(len(hashes), dtype=np.uint64)
        packed.sort()
        return (packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.int32)

    def find_in(self, other: "Stream") -> tuple[Floats, Ints]:
        """Return each text's share that is in `other`, and the index there of its last part, or -1."""
        return self._find(other, None)

    def match(self, other: "Stream") -> tuple[Floats, Ints]:
        """Like `find_in`, but a text that both have whole is paired first, and holds no other text.

        So a subheading, a pull quote or a teaser is not found in the paragraph that has its words.
        """
        twins = _twins(self.keys, other.keys)
        is_paired, is_free = twins >= 0, np.ones(len(other.sizes), bool)
        is_free[twins[is_paired]] = False
        shares, homes = self._find(other, is_free)
        return np.where(is_paired, 1.0, shares), np.where(is_paired, twins, homes)

    def _find(self, other: "Stream", is_free: Flags | None) -> tuple[Floats, Ints]:
        shares, homes = np.zeros(len(self.sizes)), np.full(len(self.sizes), -1)
        starts, targets = self._shared_runs(other, is_free)
        if len(starts):
            edges = np.zeros(len(self._letters) + 1, np.int8)
            edges[starts] = 1
            edges[starts + _RUN] -= 1
            covered = np.concatenate(([0], np.cumsum(np.cumsum(edges, dtype=np.int8) > 0, dtype=np.int32)))
            shares = (covered[self._ends] - covered[self._ends - self.sizes]) / np.maximum(self.sizes, 1)
            last = (np.searchsorted(starts, self._ends - _RUN, side="right") - 1).clip(min=0)
            # A text shorter than a run is found only by a run that reaches into the next text.
            last += (starts[last] + _RUN <= self._ends - self.sizes) & (last < len(starts) - 1)
            places = targets[last] + (self._ends - 1 - starts[last]).clip(0, _RUN - 1)
            homes = np.where(shares > 0, np.searchsorted(other._ends, places, side="right"), -1)
        free = range(len(other.sizes)) if is_free is None else np.flatnonzero(is_free).tolist()
        equals = {key: index for index in reversed(free) if (key := other.keys[index])}
        for index in np.flatnonzero(shares < 1).tolist():
            if (home := equals.get(self.keys[index])) is not None:
                shares[index], homes[index] = 1.0, home
        return shares, homes

    def _shared_runs(
        self, other: "Stream", is_free: Flags | None
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the start of each run that both streams have: here, in order, and in `other`."""
        (mine, starts), (theirs, targets) = self._runs, other._runs
        if is_free is not None:
            is_open = is_free.repeat(other.sizes)
            is_open = is_open[targets] & is_open[targets + _RUN - 1]
            theirs, targets = theirs[is_open], targets[is_open]
        places = np.full(len(mine), -1, np.int32)
        if len(theirs):
            found = np.searchsorted(theirs, mine).clip(max=len(theirs) - 1)
            places[starts] = np.where(theirs[found] == mine, targets[found], -1)
        shared = np.flatnonzero(places >= 0).astype(np.int32)
        return shared, places[shared]


def _twins(mine: list[bytes], theirs: list[bytes]) -> Ints:
    """Return where each key is among theirs, or -1. Repeated keys are paired by their neighbours (Heckel)."""
    own_counts, counts = Counter(mine), Counter(theirs)
    places = {key: index for index, key in enumerate(theirs) if key and counts[key] == own_counts[key] == 1}
    twins = [places.get(key, -1) for key in mine]
    taken = set(twins)
    for step, indices in ((1, range(len(mine) - 1)), (-1, range(len(mine) - 1, 0, -1))):
        for index in indices:
            near, place = index + step, twins[index] + step
            is_open = twins[index] >= 0 > twins[near] and place not in taken and place < len(theirs)
            if is_open and mine[near] and mine[near] == theirs[place]:
                twins[near] = place
                taken.add(place)
    return np.array(twins, np.intp)
