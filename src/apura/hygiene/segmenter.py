"""Splits a tree into pieces of text and images, in one walk with no recursion."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from apura.contracts.blocks import BlockKind, Container, ContainerKind, MarkKind
from apura.contracts.limits import MAX_DEPTH, MAX_ELEMENTS
from apura.hygiene.addresses import Addresses
from apura.hygiene.elements import MARKS, ROLES, TAG_ZONES, Role, describe
from apura.hygiene.layout import Image, Layout, Piece, Zone
from apura.hygiene.line import Line
from apura.hygiene.parsing import too_deep, too_many_elements
from apura.hygiene.tables import Grid, grid_of, whole_number

Attributes = Mapping[str, str | None]
Closer = Callable[[], None] | None
# Markdown readers stop at about this nesting, and text below it would be lost.
_DEEPEST_CONTAINER = 8


class _Numbering:
    """The items of one list."""

    def __init__(self, kind: ContainerKind, key: int, start: int = 1) -> None:
        self.kind, self.key, self.next = kind, key, start


class _Box(NamedTuple):
    """What the text directly inside an element becomes."""

    element: int
    kind: BlockKind = BlockKind.PARAGRAPH
    level: int = 0
    containers: tuple[Container, ...] = ()
    numbering: _Numbering | None = None
    grid: Grid | None = None


def segment(tree: LexborHTMLParser, url: str | None) -> Layout:
    base = tree.css_first("base[href]")
    addresses = Addresses(url, base.attributes["href"] if base else None)
    walk = _Walk(addresses)
    if tree.body is not None:
        walk.run(tree.body)
    return walk.layout


class _Walk:
    def __init__(self, addresses: Addresses) -> None:
        self.layout = Layout(addresses.origin, [], [], ["body"], [""], [0], [1], [0])
        self._addresses = addresses
        self._line = Line()
        self._box = _Box(0)
        self._outer: list[_Box] = []
        self._leaf = 0

    def run(self, body: LexborNode) -> None:
        """The hot loop of hygiene: it keeps to local names, and calls out only for elements that matter."""
        layout, line = self.layout, self._line
        tags, labels, parents, ends, zones = (
            layout.tags, layout.labels, layout.parents, layout.ends, layout.zones
        )  # fmt: skip
        inline, unseen, hidden = Role.INLINE, Role.UNSEEN, int(Zone.HIDDEN)
        stack: list[tuple[LexborNode, Closer]] = []
        parent = 0
        node = body.first_child
        while node is not None or stack:
            if node is None:
                node, close = stack.pop()
                if close is not None:
                    close()
                ends[parent] = len(tags)
                parent = parents[parent]
            elif (tag := node.tag or "") == "-text":
                text = node.text_content or ""
                if line.length or not text.isspace():
                    self._add_text(text, parent)
            elif (role := ROLES.get(tag, inline)) is not unseen:
                attributes = node.attributes
                label, zone = describe(attributes) if attributes else ("", 0)
                if not (zone & hidden and line.length and role in (inline, Role.MARK, Role.CONTROL)):
                    element = len(tags)
                    if element > MAX_ELEMENTS or len(stack) >= MAX_DEPTH - 2:  # Less <html> and <body>.
                        raise too_many_elements() if element > MAX_ELEMENTS else too_deep()
                    tags.append(tag)
                    labels.append(label)
                    parents.append(parent)
                    ends.append(element + 1)
                    zones.append(zones[parent] | zone | TAG_ZONES.get(tag, 0))
                    close = None if role is inline else self._open(role, node, tag, attributes, element)
                    stack.append((node, close))
                    parent, node = element, node.first_child
                    continue
            node = node.next
        self._flush()
        ends[0] = len(tags)

    def _add_text(self, text: str, parent: int) -> None:
        line = self._line
        if not line.length:
            self._leaf = parent
        if self._box.kind is BlockKind.CODE:
            line.add_verbatim(text)
        else:
            line.add(text)

    def _flush(self) -> None:
        if not self._line.length:
            return
        text, marks, link_chars, anchor_chars = self._line.take()
        element, kind, level, containers, _, grid = self._box
        if kind is BlockKind.CODE:
            text, marks = text.rstrip().lstrip("\n"), ()
        elif kind is BlockKind.ROW and grid is not None:
            level = int(grid.all_headers)
        if text.strip(" \t\n\u200b\u200c\u200d\u2060\ufeff"):
            self.layout.pieces.append(
                Piece(kind, text, element, self._leaf, marks, containers, level, "", link_chars, anchor_chars)
            )

    def _open(self, role: Role, node: LexborNode, tag: str, attributes: Attributes, element: int) -> Closer:
        """Start an element, and return what to do at its end."""
        line, box = self._line, self._box
        if role is Role.MARK:
            return self._open_mark(MARKS[tag], attributes)
        if role is Role.IMAGE:
            self._add_image(attributes, element)
        elif box.kind is BlockKind.CODE:
            if line.length and (role is Role.BREAK or not line.parts[-1].endswith("\n")):
                line.add_verbatim("\n")
        elif box.kind is BlockKind.ROW:
            return self._open_in_row(role, tag, attributes, element)
        elif role is Role.BREAK:
            if line.gap == "\n" and box.kind is not BlockKind.HEADING:
                self._flush()
            line.gap = " " if box.kind is BlockKind.HEADING else "\n"
        elif not (role is Role.CONTROL and self._is_mid_sentence(tag)):
            self._flush()
            self._outer.append(box)
            self._box = (
                _Box(element, *box[1:])
                if role is Role.BOX
                else self._inner(role, node, tag, attributes, element)
            )
            return self._close_box
        return None

    def _is_mid_sentence(self, tag: str) -> bool:
        """A button in running text holds a name or a term. Elsewhere it is a block of its own."""
        return self.layout.tags[self._box.element] == "p" or (tag != "noscript" and self._line.length > 0)

    def _close_box(self) -> None:
        self._flush()
        self._box = self._outer.pop()

    def _open_mark(self, kind: MarkKind, attributes: Attributes) -> Closer:
        line = self._line
        if kind is not MarkKind.LINK:
            opened = line.open(kind)
        elif (href := attributes.get("href")) is None:
            opened = False
        else:
            is_anchor = href[:1] in ("#", "")
            opened = line.open(kind, self._addresses.link(href) if len(href) > is_anchor else "", is_anchor)
        return (lambda: line.close(kind)) if opened else None

    def _open_in_row(self, role: Role, tag: str, attributes: Attributes, element: int) -> Closer:
        grid = self._box.grid
        if role is Role.CELL and grid is not None:
            self._leaf = self._leaf if self._line.length else element
            self._line.next_cell(grid.next_cell(tag, attributes))
            return None
        self._line.space()
        return self._line.space

    def _inner(self, role: Role, node: LexborNode, tag: str, attributes: Attributes, element: int) -> _Box:
        _, kind, level, containers, numbering, grid = self._box
        container = None
        if role is Role.ITEM:
            numbering = numbering or _Numbering(ContainerKind.BULLET, self.layout.parents[element])
            number = whole_number(attributes.get("value")) or numbering.next
            container, numbering.next = Container(numbering.kind, numbering.key, number), number + 1
        elif role is Role.LIST:
            style = ContainerKind.NUMBER if tag == "ol" else ContainerKind.BULLET
            numbering = _Numbering(style, element, whole_number(attributes.get("start")) or 1)
        elif role is Role.HEADING and kind is not BlockKind.CAPTION:
            kind, level = BlockKind.HEADING, int(tag[1])
        elif role is Role.CAPTION:
            kind, level = BlockKind.CAPTION, 0
        elif role is Role.CODE:
            kind, level = BlockKind.CODE, 0
        elif role is Role.QUOTE:
            container = Container(ContainerKind.QUOTE, element)
        elif role is Role.TABLE:
            grid = grid_of(node)
        elif role is Role.ROW and grid is not None:
            grid.next_row()
            table = Container(ContainerKind.TABLE, self.layout.parents[self.layout.parents[element]])
            kind, containers = BlockKind.ROW, (*containers, table)
        if container is not None and len(containers) < _DEEPEST_CONTAINER:
            containers = (*containers, container)
        return _Box(element, kind, level, containers, numbering, grid)

    def _add_image(self, attributes: Attributes, element: int) -> None:
        box, line = self._box, self._line
        if box.kind is BlockKind.ROW or not (src := self._addresses.image(attributes)):
            return
        alt = " ".join((attributes.get("alt") or "").split())
        piece = Piece(BlockKind.IMAGE, alt, box.element, element, (), box.containers, src=src)
        sizes = [size for name in ("width", "height") if (size := whole_number(attributes.get(name)))]
        position = len(self.layout.pieces) + bool(line.length)
        self.layout.images.append(Image(piece, position, line.href, min(sizes, default=0)))
