"""Split a tree into blocks of text and images, in one walk with no recursion.

This is hygiene's hot loop. It keeps to local names and module constants, as a look-up of an enum's member
costs as much as reading a node. Any change to the blocks or elements that it gives needs new weights.
"""

from functools import cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from apura.contracts.blocks import BlockKind, EditReason
from apura.contracts.limits import MAX_DEPTH, MAX_ELEMENTS
from apura.hygiene.parse import styles
from apura.hygiene.parse.block_builder import Attributes, BlockBuilder, Closer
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
)
from apura.hygiene.parse.layout import SAME_SITE, Layout, RawBlock, Zone
from apura.hygiene.parse.notation import formula
from apura.hygiene.parse.parsing import too_deep, too_many_elements
from apura.hygiene.parse.subtrees import is_line_numbers, menu_text, own_text
from apura.hygiene.parse.urls import UrlResolver

_CODE = BlockKind.CODE
_HIDDEN, _ARIA_HIDDEN, _STRUCK_OUT = int(Zone.HIDDEN), int(Zone.ARIA_HIDDEN), int(Zone.STRUCK_OUT)
_NAVIGATION, _CONTENT = int(Zone.NAVIGATION), Zone.ARTICLE | Zone.MAIN | Zone.ARTICLE_BODY
_PAGE_FRAME = Zone.HEADER | Zone.FOOTER | Zone.ASIDE | Zone.HIDDEN | Zone.ARIA_HIDDEN | Zone.DIALOG
_NOT_PLAIN = _HIDDEN | _ARIA_HIDDEN | _STRUCK_OUT | _NAVIGATION
_MIN_PROSE_WORDS = 6
_READ_AT_ONCE = frozenset(("formula", "menu", "list"))
# <html> and <body> count too.
_MAX_DEPTH = MAX_DEPTH - 2


def segment(tree: LexborHTMLParser, url: str | None) -> Layout:
    """Return a tree's blocks and images, with their URLs made absolute."""
    bases = (node.attributes.get("href") for node in tree.tags("base"))
    walk = _Walk(UrlResolver(url, next(filter(None, bases), None)), tree)
    if tree.body is not None:
        walk.run(tree.body)
    return walk.layout


class _Walk:
    """One walk, which decides what a reader sees of each node and passes that to a `BlockBuilder`."""

    def __init__(self, urls: UrlResolver, tree: LexborHTMLParser) -> None:
        self._builder = BlockBuilder(urls, has_headline=bool(tree.tags("h1")))
        self.layout = self._builder.layout
        self._sheet = styles.StyleSheet(tree)
        self._has_formulas = bool(tree.tags("math"))

    def run(self, body: LexborNode) -> None:
        builder = self._builder
        layout, line, flush = self.layout, builder.line, builder.flush
        tags, labels, zones = layout.tags, layout.labels, layout.zones
        parents, ends = layout.parents, layout.ends
        may_style, by_node, note_marks = cache(self._sheet.may_style), self._sheet.by_node, builder.note_marks
        stack: list[tuple[LexborNode, Closer, int]] = []
        parent, count, node = 0, 1, body.first_child
        while node is not None or stack:
            if node is None:
                node, close, box = stack.pop()
                if close is not None and (line.length or close is not flush):
                    close()
                builder.element, ends[parent], parent = box, count, parents[parent]
            elif (text := node.text_content) is not None:
                if line.length or not text.isspace():
                    builder.leaf = builder.leaf if line.length else parent
                    line.add_verbatim(text) if builder.kind is _CODE else line.add(text)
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
                        builder.find_note(attributes, builder.element if role in PHRASING else count)
                if effects or zone & _NOT_PLAIN or builder.kind is _CODE:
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
                box = builder.element
                if role is BOX and builder.is_flowing:
                    if line.length:
                        flush()
                    builder.element, close = count, flush
                elif role is MARK:
                    close = builder.open_link(node, attributes) if tag == "a" else line.open(MARKS[tag])
                elif role is INLINE:
                    close = None
                elif role in _READ_AT_ONCE and self._read_at_once(role, node, count):
                    close = child = None
                else:
                    close = builder.open(role, node, tag, attributes, count)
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
        builder = self._builder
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
        if builder.kind is _CODE and self._is_beside_code(node, role, zone):
            zone |= _HIDDEN
        if zone & (_HIDDEN | _STRUCK_OUT):
            if not builder.is_flowing or (role in PHRASING and (builder.line.length or has_text_after(node))):
                if role == "cell" and zone & _STRUCK_OUT:  # It still takes up its column.
                    builder.open_in_row(role, node.tag or "", attributes, builder.element)
                reason = EditReason.HIDDEN if zone & _HIDDEN else EditReason.STRUCK_OUT
                builder.line.omit(own_text(node), reason)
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
        builder = self._builder
        if role == "control" or zone & _ARIA_HIDDEN:
            return True
        starts_line = not builder.line.length or builder.line.parts[-1].endswith("\n")
        return builder.has_line_numbers and starts_line and is_line_numbers(node)

    def _read_at_once(self, role: str, node: LexborNode, element: int) -> bool:
        """Read a formula, or a menu as one block, without walking it. Returns False for any other list."""
        builder = self._builder
        line, zones = builder.line, self.layout.zones[element]
        if role == "formula":
            builder.leaf = builder.leaf if line.length else element
            if line.length and line.parts[-1][-1:].isdecimal():
                line.space()
            line.add_notation(formula(node))
            return True
        is_framing = zones & _NAVIGATION or (
            not zones & _CONTENT
            and (zones & _PAGE_FRAME or builder.awaits_headline)
            and not self._follows_prose(element)
        )
        if not (
            is_framing and builder.is_flowing and builder.numbering is None and (text := menu_text(node))
        ):
            return False
        builder.flush()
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
