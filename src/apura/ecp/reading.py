"""An article as the gate reads it: the headline and the kept blocks, prepared once for every profile."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from apura.contracts.blocks import TITLE_ID, BlockKind
from apura.contracts.decisions import Evidence
from apura.ecp.names import Haystack, Name
from apura.hygiene.cleaned import Cleaned
from apura.language.segment import Span, sentences

# Languages in Latin letters that decline names. In the others, `Natural` is no form of `Natura`.
_DECLINING = frozenset({"bs", "cs", "et", "eu", "fi", "hr", "hu", "is", "lt", "lv", "pl", "sk", "sl", "sr"})


class Passage(Haystack):
    """The headline or one block."""

    def __init__(self, block_id: str, kind: BlockKind, text: str, declines: bool) -> None:
        super().__init__(text, declines)
        self.block_id = block_id
        self.kind = kind

    @cached_property
    def sentences(self) -> list[Span]:
        return sentences(self.text)


@dataclass(frozen=True, slots=True)
class Place:
    """Where a name is written. `start` and `end` count characters from the start of `sentence`."""

    block_id: str
    sentence: str
    start: int
    end: int
    passage: int
    """The passage's number in the reading."""
    sentence_start: int
    """Where the sentence starts in its block."""

    @property
    def written(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def span(self) -> Span:
        """Where the name is in its block."""
        return self.sentence_start + self.start, self.sentence_start + self.end

    @property
    def evidence(self) -> Evidence:
        return Evidence(block_id=self.block_id, quote=self.sentence)


class Reading:
    def __init__(self, passages: tuple[Passage, ...]) -> None:
        self.passages = passages
        self._letters = "\n".join(passage.letters for passage in passages)

    def find(self, name: Name) -> Iterator[Place]:
        if name.anchor in self._letters:
            for number, passage in enumerate(self.passages):
                for span in passage.find(name):
                    yield _place(passage, number, span)


def _place(passage: Passage, number: int, span: Span) -> Place:
    # A name such as `Yahoo! Japan` runs over a sentence break.
    first, last = (bisect_right(passage.sentences, at, key=lambda each: each[0]) - 1 for at in span)
    start, end = passage.sentences[first][0], passage.sentences[last][1]
    if passage.sentences[last][0] == span[1]:
        end = span[1]
    return Place(passage.block_id, passage.text[start:end], span[0] - start, span[1] - start, number, start)


def read(cleaned: Cleaned) -> Reading:
    """The same `Reading` for the same text, so that all that is derived from it is derived once."""
    title = ((TITLE_ID, BlockKind.HEADING, cleaned.title),) if cleaned.title else ()
    blocks = tuple((block.id, block.kind, block.text) for block in cleaned.blocks if block.text)
    return _read(title + blocks, (cleaned.language or "").partition("-")[0].lower() in _DECLINING)


@lru_cache(maxsize=4)
def _read(passages: tuple[tuple[str, BlockKind, str], ...], declines: bool) -> Reading:
    return Reading(tuple(Passage(*passage, declines) for passage in passages))
