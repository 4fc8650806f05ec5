"""Move content that a page delivers out of place to where a browser shows it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

_SHADOW_ROOTS = "template[shadowrootmode], template[shadowroot]"
_MAX_SHADOW_DEPTH = 8
# A script that moves one chunk names it near its end, after any library code.
_CALL_LENGTH = 300
# An element with more text than `Loading…` is content, which a script may name for other reasons.
_MAX_PLACEHOLDER_LENGTH = 60
# React writes these comments around the fallback that a chunk replaces.
_PENDING, _END = "$?", "/$"


def place_deferred_content(tree: LexborHTMLParser) -> None:
    """Attach declarative shadow roots, put streamed chunks in place of their placeholders, and show TeX."""
    if tree.body is None:
        return
    if tree.tags("template"):
        for _ in range(_MAX_SHADOW_DEPTH):
            for template in (roots := tree.css(_SHADOW_ROOTS)):
                _attach_shadow_root(template)
            if not roots:
                break
    _place_streamed_chunks(tree, tree.body)
    _show_tex(tree)


def _show_tex(tree: LexborHTMLParser) -> None:
    """Turn MathJax's scripts into code, unless the page already shows the formula that it draws from one."""
    for script in tree.css('script[type^="math/tex"]'):
        drawn = script.prev
        if not (drawn and drawn.css_matches('[class*="MathJax"]') and drawn.text(strip=True)):
            code = tree.create_node("code")
            code.insert_child(script.text().strip().removeprefix("% <![CDATA[").removesuffix("%]]>"))
            _replace(script, [code])


def _content(node: LexborNode) -> LexborNode:
    return next(iter(node.template_fragments()), node) if node.tag == "template" else node


def _replace(old: LexborNode, nodes: list[LexborNode]) -> None:
    for node in nodes:
        old.insert_before(node, move=True)
    old.decompose(recursive=False)


def _children(node: LexborNode) -> list[LexborNode]:
    return list(node.iter(include_text=True))


def _attach_shadow_root(template: LexborNode) -> None:
    """Replace the template by its content, and fill its slots with the host's own children."""
    host, root = template.parent, _content(template)
    assigned: dict[str, list[LexborNode]] = {}
    for child in _children(host) if host else ():
        if child.tag != "template":
            name = child.attributes.get("slot") if child.is_element_node else ""
            assigned.setdefault(name or "", []).append(child)
    for slot in root.css("slot") if root is not template else ():
        if nodes := assigned.pop(slot.attributes.get("name") or "", None):
            _replace(slot, nodes)
    _replace(template, _children(root))


def _place_streamed_chunks(tree: LexborHTMLParser, body: LexborNode) -> None:
    """A chunk is a hidden child of the body. The script after it names the chunk and its placeholder."""
    by_id: dict[str | None, LexborNode] = {}
    waiting: dict[str, LexborNode] = {}
    for node in list(body.iter()):
        if node.tag != "script":
            if node.is_element_node and node.id and (node.tag == "template" or "hidden" in node.attributes):
                waiting[node.id] = node
        elif waiting:
            strings = node.text()[-_CALL_LENGTH:].replace("'", '"').split('"')
            for index, name in enumerate(strings):
                if chunk := waiting.pop(name, None):
                    by_id = by_id or {each.id: each for each in tree.css("[id]")}
                    near = (*strings[max(index - 2, 0) : index][:1], *strings[index + 2 : index + 3])
                    targets = (by_id.get(each) for each in near if each not in waiting and each != name)
                    if (target := next(filter(None, targets), None)) and not _is_inside(target, chunk):
                        _fill(target, chunk)


def _is_inside(node: LexborNode | None, ancestor: LexborNode) -> bool:
    while node is not None and node.mem_id != ancestor.mem_id:
        node = node.parent
    return node is not None


def _fill(placeholder: LexborNode, chunk: LexborNode) -> None:
    if placeholder.parent is None:
        return
    if placeholder.tag == "template":
        is_pending = placeholder.prev is not None and placeholder.prev.comment_content == _PENDING
        stale, node = [], placeholder.next
        while is_pending and node is not None and node.comment_content != _END:
            stale.append(node)
            node = node.next
        stale = stale if node is not None else []
    elif len(placeholder.text(strip=True)) < _MAX_PLACEHOLDER_LENGTH:
        stale = []
    else:
        return
    _replace(placeholder, _children(_content(chunk)))
    for node in stale:
        node.decompose(recursive=False)
