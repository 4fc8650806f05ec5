"""Write superscripts, subscripts and MathML on one line, so that they keep their meaning."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from apura.contracts.blocks import Edit, EditReason

DRAWN_INITIAL = Edit(0, 1, "", EditReason.NOTATION)
"""A paragraph's first letter, which its source has only as an image's description."""

_SIGNS = "0123456789+-−=()"
_SUPERSCRIPTS = dict(
    zip(_SIGNS + "abcdefghijkmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ªᵇᶜᵈᵉᶠᵍʰⁱʲᵏᵐⁿºᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True)
)
_SUBSCRIPTS = dict(zip(_SIGNS + "aehijkmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
# Longer raised text is small print, not an exponent.
_MAX_SCRIPT_LENGTH = 16
_MAX_FORMULA_DEPTH = 40
_UNSEEN = ("annotation", "annotation-xml", "mphantom")
# For each element with scripts, whether each of them is raised.
_SCRIPTS = {
    **dict.fromkeys(("msup", "mover"), (True,)),
    **dict.fromkeys(("msub", "munder"), (False,)),
    **dict.fromkeys(("msubsup", "munderover"), (False, True)),
}
_BRACKETED_LISTS = {"mfenced": ("(", ")"), "mtable": ("[", "]"), "mtr": ("[", "]")}


class Part(NamedTuple):
    """Some text to write, and the source's text that it stands for."""

    text: str
    original: str = ""


def script(text: str, is_raised: bool) -> list[Part]:
    """Return a superscript or subscript in Unicode's own characters, or else as `^(…)` or `_(…)`.

    Text that reads the same on the line stays as it is: `1st`, `[3]`, `®`, or a sentence in small print.
    """
    has_digits = any(map(str.isnumeric, text))
    is_delimited = text[:1] + text[-1:] in ("[]", "()") or len(text) > _MAX_SCRIPT_LENGTH
    is_word = len(text) > 1 and not has_digits and set(text).isdisjoint("+-−=/")
    is_sign = not (has_digits or any(map(str.isalpha, text)) or text in _SIGNS)
    return (
        [Part(text, text)] if is_delimited or is_word or is_sign else _shifted([Part(text, text)], is_raised)
    )


def _shifted(parts: list[Part], is_raised: bool) -> list[Part]:
    table = _SUPERSCRIPTS if is_raised else _SUBSCRIPTS
    if all(part.text == part.original and table.keys() >= set(part.text) for part in parts):
        return [Part("".join(map(table.__getitem__, part.text)), part.text) for part in parts]
    return [Part("^(" if is_raised else "_("), *parts, Part(")")]


def formula(node: LexborNode, depth: int = 0) -> list[Part]:
    """Return a MathML element in linear notation, such as `(a+b)/2` or `√(x²)`."""
    tag = node.tag or ""
    if tag in _UNSEEN:
        return []
    if node.is_text_node or depth > _MAX_FORMULA_DEPTH:
        text = " ".join(node.text().split())
        return [Part(text, text)] if text else []
    nodes = (each for each in node.iter(include_text=True) if each.is_element_node or each.text().strip())
    children = [formula(each, depth + 1) for each in nodes if not each.is_comment_node]
    if tag == "mfrac" and len(children) == 2:
        return [*_grouped(children[0]), Part("/"), *_grouped(children[1])]
    if tag == "mroot" and len(children) == 2:
        return [Part("√("), *children[0], Part(","), Part(" "), *children[1], Part(")")]
    if tag in _SCRIPTS and len(children) == len(_SCRIPTS[tag]) + 1:
        scripts = map(_shifted, children[1:], _SCRIPTS[tag])
        return [*_grouped(children[0]), *(part for each in scripts for part in each)]
    if tag in _BRACKETED_LISTS:
        opening, closing = _BRACKETED_LISTS[tag]
        items = [part for child in children for part in (Part(","), Part(" "), *child)]
        return [Part(opening), *items[2:], Part(closing)]
    row = _row(children)
    return [Part("√("), *row, Part(")")] if tag == "msqrt" else row


def _grouped(parts: list[Part]) -> list[Part]:
    is_bracketed = bool(parts) and (parts[0].text, parts[-1].text) == ("(", ")")
    is_one_group = is_bracketed and all(part.text != ")" for part in parts[:-1])
    return parts if len(parts) < 2 or is_one_group else [Part("("), *parts, Part(")")]


def _row(children: list[list[Part]]) -> list[Part]:
    """Join the children, with a space where two would read as one number or word: `3 1/2` is not `31/2`."""
    row: list[Part] = []
    for child in filter(None, children):
        if row and row[-1].text[-1].isalnum() and child[0].text[0].isalnum():
            is_product = child[0].text.isalpha() and len(child) == len(child[0].text) == 1
            row += [] if is_product and len(row[-1].text) == 1 and row[-2:-1] != [Part("/")] else [Part(" ")]
        row += child
    return row
