"""Finding text in a stored article, without the segmenter that first found it.

Results of every version are checked this way, so nothing here may depend on how blocks are cut.
"""

import html
from collections.abc import Iterable, Iterator
from functools import cached_property
from unicodedata import east_asian_width

from selectolax.lexbor import LexborHTMLParser

from apura.contracts.article import Output
from apura.hygiene.jsonld import read_jsonld
from apura.language.segment import words


class _LettersAndDigits(dict[int, int | None]):
    def __missing__(self, code: int) -> int | None:
        self[code] = code if chr(code).isalnum() else None
        return self[code]


_SQUEEZE = _LettersAndDigits()


class _View:
    """One way to read a source as text, with only its letters and digits."""

    def __init__(self, text: str) -> None:
        self._text = text.translate(_SQUEEZE)
        self._position = 0

    def has(self, pieces: list[str]) -> bool:
        # Blocks come in source order, so going on from the last one keeps the whole search linear.
        return self._has_from(self._position, pieces) or self._has_from(0, pieces)

    def _has_from(self, position: int, pieces: list[str]) -> bool:
        for piece in pieces:
            position = self._text.find(piece, position)
            if position < 0:
                return False
            position += len(piece)
        self._position = position
        return True


class SourceText:
    """A page, or an extractor's output."""

    def __init__(self, output: Output) -> None:
        self._output = output

    @cached_property
    def _shown(self) -> _View:
        """The text and the images' descriptions, where nearly every block is found."""
        parts = []
        for text in _strings(self._output):
            tree = LexborHTMLParser(text)
            alts = [image.attributes.get("alt") or "" for image in tree.tags("img")]
            tree.strip_tags(["script", "style"])
            parts += [_text_of(tree), *alts]
        return _View("".join(parts))

    @cached_property
    def _written(self) -> _View:
        """All else, far longer: JSON-LD, templates, attributes, and text that only looks like markup."""
        parts = []
        for text in _strings(self._output):
            tree = LexborHTMLParser(text)
            inner = [*_strings(read_jsonld(tree)), *(each.inner_html or "" for each in tree.css("template"))]
            parts += [
                *(_text_of(LexborHTMLParser(each)) for each in inner),
                html.unescape(text),
                text,
                *inner,
            ]
        return _View("".join(parts))

    def holds(self, text: str) -> bool:
        """Whether the source has the text whole, or has its words in order around what hygiene left out."""
        if self._shown.has([text.translate(_SQUEEZE)]):
            return True
        squeezed = (text[start:end].translate(_SQUEEZE) for start, end in words(text))
        pieces = [piece for word in squeezed for piece in _unbroken(word)]
        return self._shown.has(pieces) or self._written.has(pieces)


def _unbroken(word: str) -> Iterable[str]:
    """A ruby reading may follow each character of a Chinese or Japanese word."""
    return word if any(east_asian_width(each) == "W" for each in word) else [word]


def _text_of(tree: LexborHTMLParser) -> str:
    return tree.root.text() if tree.root else ""


def _strings(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str() as text:
                yield text
            case dict() as members:
                waiting += reversed(members.values())
            case list() as items:
                waiting += reversed(items)
