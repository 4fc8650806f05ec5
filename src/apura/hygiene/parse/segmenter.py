"""Split a tree into blocks of text and images, in one walk with no recursion.

This is hygiene's hot loop. It keeps to local names and module constants, as a look-up of an enum's member
costs as much as reading a node. Any change to the blocks or elements that it gives needs new weights.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from apura.contracts.blocks import BlockKind, Container, ContainerKind, Edit, EditReason, MarkKind
from apura.contracts.limits import MAX_DEPTH, MAX_ELEMENTS
from apura.hygiene.parse import styles
from apura.hygiene.parse.elements import (
    BOX,
    FALLBACK,
    INLINE,
    MARK,
    MARKS,
    PHRASING,
    ROLES,
    TAG_ZONES,
    UNSEEN,
    describe,
    has_text_after,
    is_beside_formula,
    is_collapsed,
    is_formula,
    whole_number,
)
from apura.hygiene.parse.layout import ELSEWHERE, SAME_PAGE, SAME_SITE, Image, Layout, RawBlock, Zone
from apura.hygiene.parse.line import LineBuilder, moved_span
from apura.hygiene.parse.notation import formula
from apura.hygiene.parse.parsing import too_deep, too_many_elements
from apura.hygiene.parse.subtrees import has_line_numbers, is_line_numbers, menu_text, own_text
from apura.hygiene.parse.tables import Grid, grid_of
from apura.hygiene.parse.urls import UrlResolver

Attributes = Mapping[str, str | None]
Closer = Callable[[], None] | None

_CODE, _ROW, _HEADING, _CAPTION = BlockKind.CODE, BlockKind.ROW, BlockKind.HEADING, BlockKind.CAPTION
_LINK = MarkKind.LINK
_HIDDEN, _ARIA_HIDDEN, _STRUCK_OUT = int(Zone.HIDDEN), int(Zone.ARIA_HIDDEN), int(Zone.STRUCK_OUT)
_NAVIGATION, _CONTENT = int(Zone.NAVIGATION), Zone.ARTICLE | Zone.MAIN | Zone.ARTICLE_BODY
_PAGE_FRAME = Zone.HEADER | Zone.FOOTER | Zone.ASIDE | Zone.HIDDEN | Zone.ARIA_HIDDEN | Zone.DIALOG
_NOT_PLAIN = _HIDDEN | _ARIA_HIDDEN | _STRUCK_OUT | _NAVIGATION
_MAX_NOTE_MARK_LENGTH = 6
_MIN_PROSE_WORDS = 6
_READ_AT_ONCE = frozenset(("formula", "menu", "list"))
_BULLET, _NUMBER, _IMAGE = ContainerKind.BULLET, ContainerKind.NUMBER, BlockKind.IMAGE
_INVISIBLE = " \t\n\u200b\u200c\u200d\u2060\ufeff"
# Markdown readers stop at about this nesting, and text below it would be lost.
_MAX_CONTAINER_DEPTH = 8
# <html> and <body> count too.
_MAX_DEPTH = MAX_DEPTH - 2


def segment(tree: LexborHTMLParser, url: str | None) -> Layout:
    """Return a tree's blocks and images, with their URLs made absolute."""
    bases = (node.attributes.get("href") for node in tree.tags("base"))
    walk = _Walk(UrlResolver(url, next(filter(None, bases), None)), tree)
    if tree.body is not None:
        walk.run(tree.body)
    return walk.layout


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


class _Walk:
    """One walk. Each `_open_*` method starts an element, and returns what to call at its end."""

    def __init__(self, urls: UrlResolver, tree: LexborHTMLParser) -> None:
        self.layout = Layout(urls.origin, [], [], ["body"], [""], [0], [1], [0])
        self._urls = urls
        self._sheet = styles.StyleSheet(tree)
        self._has_formulas = bool(tree.tags("math"))
        self._awaits_headline = bool(tree.tags("h1"))
        self._has_line_numbers = False
        self._note_marks: dict[str | None, int] = {}
        """For each fragment that a footnote's mark links to, the block with the mark."""
        self._line = LineBuilder()
        self._leaf = 0
        self._element = 0
        """The innermost open box."""
        # What text becomes at this point. An element that changes it saves it, and restores it at its end.
        self._kind, self._level = BlockKind.PARAGRAPH, 0
        self._containers: tuple[Container, ...] = ()
        self._numbering: _Numbering | None = None
        self._grid: Grid | None = None
        self._is_flowing = True
        """False in code and in a table's row, which no element inside them splits."""
        self._saved: list[tuple[BlockKind, int, tuple[Container, ...], _Numbering | None, Grid | None]] = []

    def run(self, body: LexborNode) -> None:
        layout, line, flush = self.layout, self._line, self._flush
        tags, labels, zones = layout.tags, layout.labels, layout.zones
        parents, ends = layout.parents, layout.ends
        may_style, by_node, note_marks = cache(self._sheet.may_style), self._sheet.by_node, self._note_marks
        stack: list[tuple[LexborNode, Closer, int]] = []
        parent, count, node = 0, 1, body.first_child
        while node is not None or stack:
            if node is None:
                node, close, box = stack.pop()
                if close is not None and (line.length or close is not flush):
                    close()
                self._element, ends[parent], parent = box, count, parents[parent]
            elif (text := node.text_content) is not None:
                if line.length or not text.isspace():
                    self._leaf = self._leaf if line.length else parent
                    line.add_verbatim(text) if self._kind is _CODE else line.add(text)
            elif (role := ROLES.get(tag := node.tag or "", INLINE)) is FALLBACK:
                if line.length:
                    line.omit(own_text(node), EditReason.HIDDEN)
            elif role is not UNSEEN and ((child := node.first_child) is not None or role is not INLINE):
                label, zone, effects = (
                    "",
                    TAG_ZONES.get(tag, 0),
                    by_node.get(node.mem_id, 0) if by_node else 0,
                )
                if attributes := node.attributes:
                    label, own = describe(attributes)
                    zone |= own
                    if "style" in attributes:
                        effects |= styles.effects_of(attributes["style"] or "")
                    if label and may_style(label):
                        effects |= self._sheet.effects(node, attributes)
                    if note_marks:
                        self._find_note(attributes, self._element if role in PHRASING else count)
                if effects or zone & _NOT_PLAIN or self._kind is _CODE:
                    role, zone = self._special_role(node, role, attributes, zone, effects, zones[parent])
                    if role is UNSEEN:
                        node = node.next
                        continue
                if count > MAX_ELEMENTS or len(stack) >= _MAX_DEPTH:
                    raise too_many_elements() if count > MAX_ELEMENTS else too_deep()
                tags.append(tag)
                labels.append(label)
                parents.append(parent)
                ends.append(0)
                zones.append(zones[parent] | zone)
                box = self._element
                if role is BOX and self._is_flowing:
                    if line.length:
                        flush()
                    self._element, close = count, flush
                elif role is MARK:
                    close = self._open_link(node, attributes) if tag == "a" else line.open(MARKS[tag])
                elif role is INLINE:
                    close = None
                elif role in _READ_AT_ONCE and self._read_at_once(role, node, count):
                    close = child = None
                else:
                    close = self._open(role, node, tag, attributes, count)
                stack.append((node, close, box))
                parent, count, node = count, count + 1, child
                continue
            node = node.next
        flush()
        ends[0] = count

    def _special_role(
        self, node: LexborNode, role: str, attributes: Attributes, zone: int, effects: int, outer_zones: int
    ) -> tuple[str, int]:
        """Return the role and zones of an element that is styled, hidden, struck out, a menu or in code.

        The role is `UNSEEN` if its text is left out of the current block.
        """
        if effects & styles.NO_ROOM and role in PHRASING and next(node.iter(), None) is None:
            effects |= styles.OFF_SCREEN
        # Blogs draw a line through a dead link, whose words still stand.
        is_struck_out = bool(effects & styles.STRUCK_OUT) and node.tag != "a"
        zone |= _HIDDEN * bool(effects & styles.INVISIBLE) | _STRUCK_OUT * is_struck_out
        if self._has_formulas:
            if is_formula(node):
                zone &= ~_HIDDEN
            elif zone & _ARIA_HIDDEN and is_beside_formula(node):
                zone |= _HIDDEN
        if self._kind is _CODE and self._is_beside_code(node, role, zone):
            zone |= _HIDDEN
        if zone & (_HIDDEN | _STRUCK_OUT):
            if not self._is_flowing or (role in PHRASING and (self._line.length or has_text_after(node))):
                if role == "cell" and zone & _STRUCK_OUT:  # It still takes up its column.
                    self._open_in_row(role, node.tag or "", attributes, self._element)
                reason = EditReason.HIDDEN if zone & _HIDDEN else EditReason.STRUCK_OUT
                self._line.omit(own_text(node), reason)
                return UNSEEN, zone
            if zone & _HIDDEN and not effects & styles.OFF_SCREEN and is_collapsed(node, attributes):
                zone = zone & ~(_HIDDEN | _ARIA_HIDDEN) | Zone.DETAILS
            role = BOX if role in PHRASING else role
        elif role is INLINE and effects:
            role = "script" if effects & (styles.RAISED | styles.LOWERED) else role
            role = "lowered" if effects & styles.LOWERED else "apart" if effects & styles.OWN_LINE else role
        if role is BOX and zone & ~outer_zones & _NAVIGATION:
            role = "menu"
        return role, zone

    def _is_beside_code(self, node: LexborNode, role: str, zone: int) -> bool:
        """Return whether an element in `<pre>` is a button or a line number."""
        if role == "control" or zone & _ARIA_HIDDEN:
            return True
        starts_line = not self._line.length or self._line.parts[-1].endswith("\n")
        return self._has_line_numbers and starts_line and is_line_numbers(node)

    def _read_at_once(self, role: str, node: LexborNode, element: int) -> bool:
        """Read a formula, or a menu as one block, without walking it. Returns False for any other list."""
        line, zones = self._line, self.layout.zones[element]
        if role == "formula":
            self._leaf = self._leaf if line.length else element
            if line.length and line.parts[-1][-1:].isdecimal():
                line.space()
            line.add_notation(formula(node))
            return True
        is_framing = zones & _NAVIGATION or (
            not zones & _CONTENT
            and (zones & _PAGE_FRAME or self._awaits_headline)
            and not self._follows_prose(element)
        )
        if not (is_framing and self._is_flowing and self._numbering is None and (text := menu_text(node))):
            return False
        self._flush()
        links = ((0, len(text), SAME_SITE),)
        self.layout.blocks.append(RawBlock(BlockKind.PARAGRAPH, text, element, element, links=links))
        return True

    def _follows_prose(self, element: int) -> bool:
        """Return whether a sentence in the same box comes just before, or before a lead-in or subheading."""
        parents, last = self.layout.parents, self.layout.blocks[-2:]
        return any(
            each.text.count(" ") >= _MIN_PROSE_WORDS and parents[each.element] == parents[element]
            for each in last
            if self.layout.tags[each.element] == "p"
        )

    def _find_note(self, attributes: Attributes, element: int) -> None:
        for name in ("id", "name"):
            if (block := self._note_marks.pop(attributes.get(name), None)) is not None:
                self.layout.notes.append((block, element))

    def _is_in_sentence(self) -> bool:
        return self._line.length > 0 or self.layout.tags[self._element] == "p"

    def _flush(self) -> None:
        if not self._line.length:
            return
        first = self._line.parts[0]
        text, marks, links, edits = self._line.take()
        kind, level = self._kind, self._level
        if kind is _CODE:
            text, marks, edits = _trimmed_code(text, edits)
        elif kind is _ROW and self._grid is not None:
            level = int(self._grid.all_headers)
        if text.strip(_INVISIBLE):
            if len(first) < 4 and first[-1:].isupper():
                self.layout.initials.append(len(self.layout.blocks))
            self.layout.blocks.append(
                RawBlock(
                    kind, text, self._element, self._leaf, marks, self._containers, level, "", links, edits
                )
            )

    def _open(self, role: str, node: LexborNode, tag: str, attributes: Attributes, element: int) -> Closer:
        if role in ("script", "lowered"):
            return self._line.open_script(role == "script" and tag != "sub")
        if role == "apart":
            self._line.space()
            return self._line.space
        if role == "image":
            return self._open_image(node, attributes, element)
        if not self._is_flowing:
            return (
                self._open_in_row(role, tag, attributes, element)
                if self._kind is _ROW
                else self._open_in_code(role)
            )
        if role == "break":
            return self._open_break()
        # A button in running text holds a name or a term. Elsewhere it is a block of its own.
        if role == "control" and self._is_in_sentence():
            return None
        if self._line.length:
            self._flush()
        self._saved.append((self._kind, self._level, self._containers, self._numbering, self._grid))
        self._element = element
        self._enter(role, node, tag, attributes)
        return self._leave

    def _leave(self) -> None:
        if self._line.length:
            self._flush()
        self._kind, self._level, self._containers, self._numbering, self._grid = self._saved.pop()
        self._is_flowing = True

    def _enter(self, role: str, node: LexborNode, tag: str, attributes: Attributes) -> None:
        """Start a box that changes what the text in it becomes."""
        element, parents = self._element, self.layout.parents
        if role == "item":
            numbering = self._numbering or _Numbering(_BULLET, parents[element])
            number = whole_number(attributes.get("value"), numbering.next)
            numbering.next = number + numbering.step
            self._nest(Container(numbering.kind, numbering.key, number))
        elif role == "list":
            self._numbering = _numbering_of(node, tag, attributes, element)
        elif role == "heading" and self._kind is not _CAPTION:
            self._kind, self._level = _HEADING, int(tag[1])
            self._awaits_headline &= tag != "h1"
        elif role == "caption":
            self._kind, self._level = _CAPTION, 0
        elif role == "code":
            self._kind, self._level, self._is_flowing = _CODE, 0, False
            self._has_line_numbers = has_line_numbers(node)
        elif role == "quote":
            self._nest(Container(ContainerKind.QUOTE, element))
        elif role == "table":
            self._grid = grid_of(node)
        elif role == "row" and self._grid is not None:
            self._grid.next_row()
            self._kind, self._is_flowing = _ROW, False
            self._containers += (Container(ContainerKind.TABLE, parents[parents[element]]),)

    def _nest(self, container: Container) -> None:
        if len(self._containers) < _MAX_CONTAINER_DEPTH:
            self._containers += (container,)

    def _open_link(self, node: LexborNode, attributes: Attributes) -> Closer:
        if (href := attributes.get("href")) is None:
            return None
        if href[:1] in ("#", ""):
            mark = node.text(strip=True) if self._line.length else ""
            if len(mark) == 1 or (0 < len(mark) <= _MAX_NOTE_MARK_LENGTH and not mark.isalpha()):
                self._note_marks[href[1:]] = len(self.layout.blocks)
            return self._line.open(_LINK, self._urls.link(href) if href[1:] else "", SAME_PAGE)
        url, origin = self._urls.link(href), self.layout.origin
        is_near = not url or (origin and url.startswith(origin))
        return self._line.open(_LINK, url, SAME_SITE if is_near else ELSEWHERE)

    def _open_break(self) -> Closer:
        """Add a line break. Two in a row end the paragraph."""
        if self._kind is _HEADING:
            self._line.space()
            return None
        if self._line.gap == "\n":
            self._flush()
        self._line.gap = "\n"
        return None

    def _open_in_code(self, role: str) -> Closer:
        line = self._line
        if line.length and (role == "break" or not line.parts[-1].endswith("\n")):
            line.add_verbatim("\n")
        return None

    def _open_in_row(self, role: str, tag: str, attributes: Attributes, element: int) -> Closer:
        if role == "cell" and self._grid is not None:
            self._leaf = self._leaf if self._line.length else element
            self._line.next_cell(self._grid.next_cell(tag, attributes))
            return None
        self._line.space()
        return self._line.space

    def _open_image(self, node: LexborNode, attributes: Attributes, element: int) -> Closer:
        if self._kind is not _ROW and (src := self._urls.image(attributes) or self._picture_source(node)):
            alt = " ".join((attributes.get("alt") or "").split())
            block = RawBlock(_IMAGE, alt, self._element, element, (), self._containers, src=src)
            width, height = whole_number(attributes.get("width")), whole_number(attributes.get("height"))
            position = len(self.layout.blocks) + bool(self._line.length)
            size = min(width or height, height or width)
            self.layout.images.append(Image(block, position, self._line.href, size))
        return None

    def _picture_source(self, image: LexborNode) -> str:
        """Return the URL from a `<source>` before the image, whose own `src` may be a placeholder."""
        node = image.prev
        while node is not None and (node.tag == "source" or not node.is_element_node):
            if node.is_element_node and (src := self._urls.image(node.attributes)):
                return src
            node = node.prev
        return ""
