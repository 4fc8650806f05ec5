"""Split text into sentences, and pack those into items."""

import datetime
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from apura.contracts.hashing import digest
from apura.distill.corpus.layout import plain, readable
from apura.gateway.windows import split_to_fit, windows
from apura.language.characters import check_marks
from apura.language.segment import sentences

# About 900 words of English.
_ITEM_TOKENS = 2200
# A transcript may run for pages without a full stop.
_SENTENCE_TOKENS = 240


class SourceSentence(NamedTuple):
    """A sentence, with its place in a file."""

    text: str
    """As models read it: without markup, and ending in the space or line break that follows it."""
    quote: str
    """As the source has it, from `start` on."""
    start: int
    pointer: str | None


class DatedText(NamedTuple):
    """A note, a page or a record of an export."""

    sentences: Iterable[SourceSentence]
    date: datetime.date | None = None


@dataclass(frozen=True)
class Item:
    """A run of sentences that one model reads at once."""

    pieces: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Item":
        """Make one item of a whole text."""
        return cls(tuple(sentence.text for sentence in split(text)))

    @cached_property
    def sentences(self) -> list[str]:
        """Each sentence, without the space or line break after it."""
        return [piece[:-1] for piece in self.pieces]

    @cached_property
    def hash(self) -> str:
        """The item's ID, which depends only on its sentences."""
        return digest(self.sentences)[:32]

    @cached_property
    def text(self) -> str:
        """The sentences as one text."""
        return "".join(self.pieces)

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each sentence in `text`."""
        return list(accumulate(map(len, self.pieces), initial=0))


def split(text: str, pointer: str | None = None, *, is_markdown: bool = False) -> Iterator[SourceSentence]:
    """Yield the sentences of plain text or Markdown."""
    check_marks([text])
    view = readable(text, is_markdown)
    for start, end in _spans(view):
        quote = text[start:end]
        shown = unicodedata.normalize("NFC", plain(quote) if is_markdown else quote)
        words = " ".join(shown.replace("\0", " ").split())
        if any(map(str.isalnum, words)):
            continues = view[end : end + 1] == " " or view[end : end + 1].isalnum()
            yield SourceSentence(words + (" " if continues else "\n"), quote, start, pointer)


def packed(document: Iterable[SourceSentence]) -> Iterator[list[SourceSentence]]:
    """Yield the sentences of each item. Text that is appended to a document changes only its last item."""
    return windows(document, lambda sentence: sentence.text, _ITEM_TOKENS)


def _spans(view: str) -> Iterator[tuple[int, int]]:
    whole: list[tuple[int, int]] = []
    for start, end in sentences(view):
        # Unicode's rules end a sentence at the "?" of a URL and the "![" of an image.
        if whole and view.endswith(("?", "!", "!["), 0, start) and view[start].isascii():
            start = whole.pop()[0]
        whole.append((start, end))
    for start, end in whole:
        for piece in split_to_fit(view[start:end], _SENTENCE_TOKENS):
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
            start += len(piece)
