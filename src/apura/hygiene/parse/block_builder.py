"""Build a layout's blocks and images from the elements that the segmenter opens and closes.

This runs inside the segmenter's hot loop, so it too keeps enums' members in module constants.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from apura.contracts.blocks import BlockKind, Container, ContainerKind, Edit, MarkKind
from apura.hygiene.parse.elements import whole_number
from apura.hygiene.parse.layout import ELSEWHERE, SAME_PAGE, SAME_SITE, Image, Layout, RawBlock
from apura.hygiene.parse.line import LineBuilder, moved_span
from apura.hygiene.parse.subtrees import has_line_numbers
from apura.hygiene.parse.tables import Grid, grid_of
from apura.hygiene.parse.urls import UrlResolver

Attributes = Mapping[str, str | None]
Closer = Callable[[], None] | None

_CODE, _ROW, _HEADING, _CAPTION = BlockKind.CODE, BlockKind.ROW, BlockKind.HEADING, BlockKind.CAPTION
_LINK = MarkKind.LINK
_MAX_NOTE_MARK_LENGTH = 6
_BULLET, _NUMBER, _IMAGE = ContainerKind.BULLET, ContainerKind.NUMBER, BlockKind.IMAGE
_INVISIBLE = " \t\n\u200b\u200c\u200d\u2060\ufeff"
# Markdown readers stop at about this nesting, and text below it would be lost.
_MAX_CONTAINER_DEPTH = 8


@dataclass(slots=True)
class _Numbering:
    """The items of one list."""

    kind: ContainerKind
    key: int
    next: int = 1
    step: int = 1


def _numbering_of(node: LexborNode, tag: str, attributes: Attributes, key: int) -> _Numbering:
    if tag != "ol":
        return _Numbering(_BULLET, key)
    if "reversed" not in attributes:
        return _Numbering(_NUMBER, key, whole_number(attributes.get("start"), 1))
    items = sum(child.tag == "li" for child in node.iter())
    return _Numbering(_NUMBER, key, whole_number(attributes.get("start"), items), -1)


def _trimmed_code(text: str, edits: tuple[Edit, ...]) -> tuple[str, tuple[()], tuple[Edit, ...]]:
    """Return code without blank lines around it, and with no marks."""
    code = text.rstrip().lstrip("\n")
    cut = len(text) - len(text.lstrip("\n"))
    shifts = (min(max(edit.start - cut, 0), len(code)) - edit.start for edit in edits)
    return code, (), tuple(map(moved_span, edits, shifts))


class BlockBuilder:
    """The blocks so far, and the open one. Each `open*` method returns what to call at its element's end."""

    def __init__(self, urls: UrlResolver, *, has_headline: bool) -> None:
        self.layout = Layout(urls.origin, [], [], ["body"], [""], [0], [1], [0])
        self._urls = urls
        self.awaits_headline = has_headline
        self.has_line_numbers = False
        self.note_marks: dict[str | None, int] = {}
        """For each fragment that a footnote's mark links to, the block with the mark."""
        self.line = LineBuilder()
        self.leaf = 0
        self.element = 0
        """The innermost open box."""
        # What text becomes at this point. An element that changes it saves it, and restores it at its end.
        self.kind, self._level = BlockKind.PARAGRAPH, 0
        self._containers: tuple[Container, ...] = ()
        self.numbering: _Numbering | None = None
        self._grid: Grid | None = None
        self.is_flowing = True
        """False in code and in a table's row, which no element inside them splits."""
        self._saved: list[tuple[BlockKind, int, tuple[Container, ...], _Numbering | None, Grid | None]] = []

    def find_note(self, attributes: Attributes, element: int) -> None:
        for name in ("id", "name"):
            if (block := self.note_marks.pop(attributes.get(name), None)) is not None:
                self.layout.notes.append((block, element))

    def _is_in_sentence(self) -> bool:
        return self.line.length > 0 or self.layout.tags[self.element] == "p"

    def flush(self) -> None:
        if not self.line.length:
            return
        first = self.line.parts[0]
        text, marks, links, edits = self.line.take()
        kind, level = self.kind, self._level
        if kind is _CODE:
            text, marks, edits = _trimmed_code(text, edits)
        elif kind is _ROW and self._grid is not None:
            level = int(self._grid.all_headers)
        if text.strip(_INVISIBLE):
            if len(first) < 4 and first[-1:].isupper():
                self.layout.initials.append(len(self.layout.blocks))
            self.layout.blocks.append(
                RawBlock(
                    kind, text, self.element, self.leaf, marks, self._containers, level, "", links, edits
                )
            )

    def open(self, role: str, node: LexborNode, tag: str, attributes: Attributes, element: int) -> Closer:
        if role in ("script", "lowered"):
            return self.line.open_script(role == "script" and tag != "sub")
        if role == "apart":
            self.line.space()
            return self.line.space
        if role == "image":
            return self._open_image(node, attributes, element)
        if not self.is_flowing:
            return (
                self.open_in_row(role, tag, attributes, element)
                if self.kind is _ROW
                else self._open_in_code(role)
            )
        if role == "break":
            return self._open_break()
        # A button in running text holds a name or a term. Elsewhere it is a block of its own.
        if role == "control" and self._is_in_sentence():
            return None
        if self.line.length:
            self.flush()
        self._saved.append((self.kind, self._level, self._containers, self.numbering, self._grid))
        self.element = element
        self._enter(role, node, tag, attributes)
        return self._leave

    def _leave(self) -> None:
        if self.line.length:
            self.flush()
        self.kind, self._level, self._containers, self.numbering, self._grid = self._saved.pop()
        self.is_flowing = True

    def _enter(self, role: str, node: LexborNode, tag: str, attributes: Attributes) -> None:
        """Start a box that changes what the text in it becomes."""
        element, parents = self.element, self.layout.parents
        if role == "item":
            numbering = self.numbering or _Numbering(_BULLET, parents[element])
            number = whole_number(attributes.get("value"), numbering.next)
            numbering.next = number + numbering.step
            self._nest(Container(numbering.kind, numbering.key, number))
        elif role == "list":
            self.numbering = _numbering_of(node, tag, attributes, element)
        elif role == "heading" and self.kind is not _CAPTION:
            self.kind, self._level = _HEADING, int(tag[1])
            self.awaits_headline &= tag != "h1"
        elif role == "caption":
            self.kind, self._level = _CAPTION, 0
        elif role == "code":
            self.kind, self._level, self.is_flowing = _CODE, 0, False
            self.has_line_numbers = has_line_numbers(node)
        elif role == "quote":
            self._nest(Container(ContainerKind.QUOTE, element))
        elif role == "table":
            self._grid = grid_of(node)
        elif role == "row" and self._grid is not None:
            self._grid.next_row()
            self.kind, self.is_flowing = _ROW, False
            self._containers += (Container(ContainerKind.TABLE, parents[parents[element]]),)

    def _nest(self, container: Container) -> None:
        if len(self._containers) < _MAX_CONTAINER_DEPTH:
            self._containers += (container,)

    def open_link(self, node: LexborNode, attributes: Attributes) -> Closer:
        if (href := attributes.get("href")) is None:
            return None
        if href[:1] in ("#", ""):
            mark = node.text(strip=True) if self.line.length else ""
            if len(mark) == 1 or (0 < len(mark) <= _MAX_NOTE_MARK_LENGTH and not mark.isalpha()):
                self.note_marks[href[1:]] = len(self.layout.blocks)
            return self.line.open(_LINK, self._urls.link(href) if href[1:] else "", SAME_PAGE)
        url, origin = self._urls.link(href), self.layout.origin
        is_near = not url or (origin and url.startswith(origin))
        return self.line.open(_LINK, url, SAME_SITE if is_near else ELSEWHERE)

    def _open_break(self) -> Closer:
        """Add a line break. Two in a row end the paragraph."""
        if self.kind is _HEADING:
            self.line.space()
            return None
        if self.line.gap == "\n":
            self.flush()
        self.line.gap = "\n"
        return None

    def _open_in_code(self, role: str) -> Closer:
        line = self.line
        if line.length and (role == "break" or not line.parts[-1].endswith("\n")):
            line.add_verbatim("\n")
        return None

    def open_in_row(self, role: str, tag: str, attributes: Attributes, element: int) -> Closer:
        if role == "cell" and self._grid is not None:
            self.leaf = self.leaf if self.line.length else element
            self.line.next_cell(self._grid.next_cell(tag, attributes))
            return None
        self.line.space()
        return self.line.space

    def _open_image(self, node: LexborNode, attributes: Attributes, element: int) -> Closer:
        if self.kind is not _ROW and (src := self._urls.image(attributes) or self._picture_source(node)):
            alt = " ".join((attributes.get("alt") or "").split())
            block = RawBlock(_IMAGE, alt, self.element, element, (), self._containers, src=src)
            width, height = whole_number(attributes.get("width")), whole_number(attributes.get("height"))
            position = len(self.layout.blocks) + bool(self.line.length)
            size = min(width or height, height or width)
            self.layout.images.append(Image(block, position, self.line.href, size))
        return None

    def _picture_source(self, image: LexborNode) -> str:
        """Return the URL from a `<source>` before the image, whose own `src` may be a placeholder."""
        node = image.prev
        while node is not None and (node.tag == "source" or not node.is_element_node):
            if node.is_element_node and (src := self._urls.image(node.attributes)):
                return src
            node = node.prev
        return ""
