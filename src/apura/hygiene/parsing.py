"""HTML to a tree, within the limits on size, elements and depth."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.limits import MAX_DEPTH, MAX_ELEMENTS, MAX_PAGE_BYTES, check_size

# HTML5 parsing is quadratic in depth, so a page with many tags is first parsed in growing prefixes.
# Between two probes there are too few tags for the worst nesting to take a second.
_FIRST_PROBE = 3_000
_LONGEST_STEP = 20_000
_RAW_TEXT_ENDS = {"script": b"</script", "style": b"</style", "textarea": b"</textarea", "-comment": b"-->"}


def parse(html: str) -> LexborHTMLParser:
    check_size(len(html), MAX_PAGE_BYTES, "the page")
    data = html.encode(errors="replace")
    check_size(len(data), MAX_PAGE_BYTES, "the page")
    if data.count(b"<") <= _FIRST_PROBE:
        return _tree(data)
    _probe_prefixes(data)
    return _counted(_tree(data))


def too_deep() -> ApuraError:
    return ApuraError(ErrorCode.LIMIT_EXCEEDED, f"the page is nested past the depth limit of {MAX_DEPTH:,}")


def too_many_elements() -> ApuraError:
    return ApuraError(ErrorCode.LIMIT_EXCEEDED, f"the page is over the limit of {MAX_ELEMENTS:,} elements")


def _tree(data: bytes) -> LexborHTMLParser:
    try:
        return LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)
    except (MemoryError, SelectolaxError) as error:
        # Lexbor accepts any text. It fails only when unclosed tags multiply until memory runs out.
        raise too_many_elements() from error


def _counted(tree: LexborHTMLParser) -> LexborHTMLParser:
    # The quick count includes comments.
    if tree.root is not None and _exceeds(tree.root.traverse()):
        elements = (node for node in tree.root.traverse() if node.is_element_node)
        if _exceeds(elements):
            raise too_many_elements()
    return tree


def _exceeds(nodes: Iterator[LexborNode]) -> bool:
    return next(islice(nodes, MAX_ELEMENTS, None), None) is not None


def _probe_prefixes(data: bytes) -> None:
    codes = np.frombuffer(data, np.uint8)
    opens = np.flatnonzero((codes[:-1] == ord("<")) & ((codes[1:] | 32) - np.uint8(ord("a")) < 26))
    count = _FIRST_PROBE
    while count < len(opens):
        end = int(opens[count])
        for node in _open_nodes(_counted(_tree(data[:end])))[-2:]:
            # What looks like tags inside a script costs the parser nothing.
            if (closing := _RAW_TEXT_ENDS.get(node.tag or "")) and (found := data.find(closing, end)) > 0:
                count = int(np.searchsorted(opens, found))
        count += min(count, _LONGEST_STEP)


def _open_nodes(tree: LexborHTMLParser) -> list[LexborNode]:
    """The path to the node at which the parser stopped."""
    body = tree.body
    node = body if body is not None and body.last_child is not None else tree.head
    path = []
    while node is not None:
        path.append(node)
        if len(path) > MAX_DEPTH:
            raise too_deep()
        node = node.last_child
    return path
