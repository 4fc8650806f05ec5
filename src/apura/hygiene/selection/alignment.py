"""Merge the blocks of several sources into one sequence, in the selected source's order."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from apura.contracts.article import Source
from apura.contracts.blocks import BlockKind, EditReason
from apura.hygiene.parse.document import Document
from apura.hygiene.parse.layout import RawBlock
from apura.hygiene.parse.overlap import Stream
from apura.hygiene.repairs.mojibake import has_controls
from apura.hygiene.selection.candidate import BlockCandidate, BlockReason
from apura.hygiene.selection.figures import interleave, is_icon

# Sources that keep more structure come first.
DONORS = (Source.PAGE, Source.READABILITY, Source.TRAFILATURA, Source.NEWSPAPER4K)
# A shorter text may be in the other source by chance, as a menu entry is in a subheading.
_MIN_ANCHOR_LENGTH = 30
_KEYS_PER_SOURCE = 1_000_000
# Extractors lose all notation, and differ in which hidden and struck-out text they keep.
_LOST_EDITS = (
    {EditReason.NOTATION},
    {EditReason.NOTATION, EditReason.HIDDEN},
    {EditReason.NOTATION, EditReason.STRUCK_OUT},
    set(EditReason),
)


def extractor_candidates(document: Document) -> list[BlockCandidate]:
    """Return an extractor's blocks as candidates, with all its text kept."""
    layout, source = document.layout, document.source
    texts = [
        BlockCandidate(_own_keys(block, source), source, 1.0, BlockReason.BODY) for block in layout.blocks
    ]
    images = [
        BlockCandidate(
            _own_keys(image.raw, source),
            source,
            1.0,
            BlockReason.DECORATION if is_icon(image) else BlockReason.FIGURE,
        )
        for image in layout.images
    ]
    return interleave(texts, layout.images, images)


def _own_keys(block: RawBlock, source: Source) -> RawBlock:
    """Give a block's containers keys that no other source uses."""
    if not block.containers:
        return block
    offset = DONORS.index(source) * _KEYS_PER_SOURCE
    return replace(block, containers=tuple(replace(each, key=each.key + offset) for each in block.containers))


def visible_texts(candidates: list[BlockCandidate]) -> list[str]:
    """Return each candidate's text, or an empty string for an image."""
    return ["" if each.raw.kind is BlockKind.IMAGE else each.raw.text for each in candidates]


def align_sources(sources: Mapping[Source, list[BlockCandidate]], selected: Source) -> list[BlockCandidate]:
    """Return the selected source's blocks, with those that only other sources have inserted."""
    aligned = [replace(candidate) for candidate in sources[selected]]
    for source in DONORS:
        if source in sources and source is not selected:
            if source is Source.PAGE or selected is not Source.READABILITY:
                _correct_flattened(aligned, sources[source])
            if selected in (Source.TRAFILATURA, Source.NEWSPAPER4K):
                _copy_formatting(aligned, sources[source])
            aligned = _with_missing(aligned, sources[source])
    return aligned


def _correct_flattened(aligned: list[BlockCandidate], donor: list[BlockCandidate]) -> None:
    """Take the donor's block where an extractor ran its struck-out, hidden or raised text into the rest.

    Also where it removed control characters, which are the parts of mojibake that a repair needs.
    """
    edited = [each for each in donor if each.raw.edits or has_controls(each.raw.text)]
    if not edited:
        return
    flattened = Stream([_unedited(each.raw, reasons) for each in edited for reasons in _LOST_EDITS]).keys
    by_key = {key: edited[index // len(_LOST_EDITS)] for index, key in enumerate(flattened) if key}
    for candidate, key in zip(aligned, Stream(visible_texts(aligned)).keys, strict=True):
        if (right := by_key.get(key)) and right.raw.text != candidate.raw.text:
            candidate.raw, candidate.source = right.raw, right.source


def _unedited(block: RawBlock, reasons: Collection[EditReason]) -> str:
    """Return the block's text with the edits of these reasons undone."""
    parts: list[str] = []
    done = 0
    for edit in block.edits:
        if edit.reason in reasons:
            parts += block.text[done : edit.start], edit.original
            done = edit.end
    return "".join(parts) + block.text[done:]


def _copy_formatting(aligned: list[BlockCandidate], donor: list[BlockCandidate]) -> None:
    """Give plain-text blocks the kind and marks of a donor's block with the same text."""
    rich = {each.raw.text: each.raw for each in donor if each.kept and each.raw.kind is not BlockKind.IMAGE}
    for candidate in aligned:
        own = candidate.raw
        if own.kind is BlockKind.PARAGRAPH and not own.marks and (block := rich.get(own.text)):
            candidate.raw = replace(block, containers=block.containers or own.containers)


def _with_missing(aligned: list[BlockCandidate], donor: list[BlockCandidate]) -> list[BlockCandidate]:
    """Insert each of the donor's new blocks after the last block that both have.

    Those with no such block go before the first that both have, or at the end if there is none.
    """
    shares, homes = Stream(visible_texts(donor)).match(Stream(visible_texts(aligned)))
    pictures = {candidate.raw.src for candidate in aligned}
    additions: dict[int, list[BlockCandidate]] = defaultdict(list)
    anchor, anchors = -1, []
    for candidate, share, home in zip(donor, shares.tolist(), homes.tolist(), strict=True):
        block = candidate.raw
        if share < 0.5 and not (block.src and block.src in pictures):
            additions[anchor].append(replace(candidate))
        elif home == anchor + 1 or (home >= 0 and candidate.kept and len(block.text) >= _MIN_ANCHOR_LENGTH):
            anchors.append(anchor := home)
    opening = additions.pop(-1, [])
    additions[min(anchors, default=len(aligned)) - 1][:0] = opening
    result = additions[-1]
    for index, candidate in enumerate(aligned):
        result += (candidate, *additions.get(index, ()))
    return result
