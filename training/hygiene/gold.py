"""Turn a page's gold text or snippets into a target and a weight for each block."""

from collections import defaultdict
from typing import Any

import numpy as np

from apura.contracts.blocks import BlockKind, ContainerKind
from apura.hygiene.letters import Floats
from apura.hygiene.parse.layout import RawBlock
from apura.hygiene.parse.overlap import Stream

Row = dict[str, Any]

# Where only snippets are labelled, what the three extractors agree on fills in, at this weight.
AGREED_WEIGHT = 0.35
_MIN_BODY_LENGTH = 80


def linked_share(block: RawBlock) -> float:
    return sum(end - start for start, end, _ in block.links) / len(block.text)


def targets(row: Row, blocks: list[RawBlock], guesses: Floats, trust: Floats) -> tuple[Floats, Floats]:
    """Return each block's target and weight. The guesses, at their `trust`, fill in between snippets."""
    texts = [block.text for block in blocks]
    stream = Stream(texts)
    if "body" in row:
        shares = stream.match(Stream(row["body"].split("\n")))[0]
        wanted, trust = np.clip((shares - 0.3) / 0.4, 0, 1), np.ones(len(texts))
    else:
        wanted, trust = _from_snippets(row, texts, guesses, trust)
    _settle_copies(blocks, stream, wanted, trust)
    wanted[stream.find_in(Stream([row.get("title") or ""]))[0] > 0.9] = 0
    _restore_omissions(blocks, wanted, trust)
    # A stray word or rule between two paragraphs says nothing either way.
    trust[stream.sizes == 0] = 0
    # Each page counts alike, and a block for nearly its length, as in the score.
    sizes = (stream.sizes + 20.0) ** 0.8
    return wanted, trust * sizes / max((sizes * wanted).sum(), 500) * 25


def _restore_omissions(blocks: list[RawBlock], wanted: Floats, trust: Floats) -> None:
    """Label as text the quotations, embedded posts and code inside the body, which gold often leaves out."""
    body = np.flatnonzero((wanted > 0.5) & [len(block.text) > _MIN_BODY_LENGTH for block in blocks])
    for index in range(body[0], body[-1]) if len(body) else ():
        block = blocks[index]
        is_quoted = any(each.kind is ContainerKind.QUOTE for each in block.containers)
        if wanted[index] < 0.5 and (is_quoted or block.kind is BlockKind.CODE) and linked_share(block) < 0.9:
            wanted[index], trust[index] = 1, AGREED_WEIGHT


def _from_snippets(row: Row, texts: list[str], guesses: Floats, trust: Floats) -> tuple[Floats, Floats]:
    wanted, trust = guesses.copy(), trust.copy()
    lines = [" ".join(text.split()) for text in texts]
    for snippets, value in ((row["must_have"], 1), (row["must_not"], 0)):
        for snippet in snippets:
            snippet = " ".join(snippet.split())
            holders = [n for n, line in enumerate(lines) if snippet in line]
            if value and len(holders) > 1:
                holders = [max(holders, key=lambda n: guesses[n])]
            wanted[holders], trust[holders] = value, 1.5
    return wanted, trust


def _settle_copies(blocks: list[RawBlock], stream: Stream, wanted: Floats, trust: Floats) -> None:
    """Choose among copies of a gold text: a linked copy is a menu entry, and a distant one is uncertain."""
    copies = defaultdict(list)
    for index in np.flatnonzero(wanted > 0.5):
        copies[stream.keys[index]].append(index)
    is_single = np.zeros(len(blocks))
    is_single[[same[0] for same in copies.values() if len(same) == 1]] = 1
    company = np.convolve(np.pad(is_single, 2), [1, 2, 0, 2, 1], "valid")
    for same in copies.values():
        linked = {n: linked_share(blocks[n]) > 0.8 for n in same}
        best = max(same, key=lambda n: (not linked[n], company[n]))
        for index in same:
            if index != best and (linked[index] > linked[best] or company[index] < 2):
                wanted[index] = 0
                trust[index] *= linked[index] or stream.sizes[index] < 60
