"""Marks follow their words when a repair changes the length of the text."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from apura.contracts.blocks import Mark

# Comparing is quadratic, so a longer stretch counts as changed all through.
_MAX_COMPARED = 2_000


def common_ends(old: str, new: str) -> tuple[int, int]:
    """How many characters two texts share at their start, and then at their end."""
    head = common_start(old, new)
    return head, common_start(old[head:][::-1], new[head:][::-1])


def common_start(old: Sequence[str], new: Sequence[str]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))


def moved(marks: Sequence[Mark], old: str, new: str) -> tuple[Mark, ...]:
    if not marks:
        return ()
    matches = [(0, 0, 0), *_matches(old, new), (len(old), len(new), 0)]
    starts = [start for start, _, _ in matches]

    def move(offset: int) -> int:
        index = max(bisect_right(starts, offset) - 1, 0)
        start, target, size = matches[index]
        if offset <= start + size:
            return target + offset - start
        return matches[min(index + 1, len(matches) - 1)][1]

    # A mark that shrinks to nothing stays, since a link's ID is its place in the list.
    return tuple(replace(mark, start=move(mark.start), end=move(mark.end)) for mark in marks)


def _matches(old: str, new: str) -> Iterator[tuple[int, int, int]]:
    """Stretches that the texts share: the start in each, and the length."""
    before, after = old.split(" "), new.split(" ")
    if len(before) != len(after):
        before, after = [old], [new]
    here = there = 0
    for a, b in zip(before, after, strict=True):
        head, tail = common_ends(a, b)
        yield here, there, head
        if head + tail < len(a) <= head + tail + _MAX_COMPARED:
            matcher = SequenceMatcher(None, a[head : len(a) - tail], b[head : len(b) - tail], autojunk=False)
            for left, right, size in matcher.get_matching_blocks():
                yield here + head + left, there + head + right, size
        yield here + len(a) - tail, there + len(b) - tail, tail
        here, there = here + len(a) + 1, there + len(b) + 1
