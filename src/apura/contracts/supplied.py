"""Text that comes without its page: a feed's entry, or a clean text from an export."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from apura.contracts.base import Contract
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.limits import MAX_PAGE_BYTES, check_size

# The fields of a clean text, each with the other names that exports give it.
_FIELD_NAMES = {
    "text": (
        "body",
        "content",
        "fulltext",
        "articlebody",
        "texto",
        "corpo",
        "conteúdo",
        "cuerpo",
        "contenido",
    ),
    "title": ("headline", "título", "titulo", "manchete", "titular"),
    "url": ("link", "permalink", "articleurl", "weburl", "enlace"),
    "date": ("published", "publishedat", "datepublished", "publishdate", "pubdate", "data", "fecha"),
    "authors": ("author", "byline", "autor", "autores"),
    "outlet": (
        "publication",
        "sitename",
        "publisher",
        "veículo",
        "veiculo",
        "medio",
        "source",
        "fonte",
        "fuente",
    ),
}
_FIELDS = {name: field for field, others in _FIELD_NAMES.items() for name in (field, *others)}


class SuppliedText(Contract):
    """What a feed or an export says of an article."""

    url: str | None = None
    title: str | None = None
    authors: tuple[str, ...] = ()
    date: str | None = None
    outlet: str | None = None
    html: str | None = None
    """The whole body, with nothing else in it."""


def paragraphs_html(text: str) -> str:
    """Return plain text as HTML, with a paragraph for each line."""
    lines = text.replace("\r", "\n").split("\n")
    return "".join(f"<p>{escape(line.strip(), quote=False)}</p>\n" for line in lines if line.strip())


def field_of(name: object) -> str | None:
    """Return the field of a clean text that a column or member with this name holds, if any."""
    return _FIELDS.get(_plain(name))


def match_fields(names: Iterable[str]) -> dict[str, str]:
    """Return the name that holds each field of a clean text. A field's own name outranks its other names.

    Raises `ApuraError` if two names have an equal claim to a field.
    """
    claims: dict[str, list[str]] = {}
    for name in names:
        if field := field_of(name):
            claims.setdefault(field, []).append(name)
    matched = {}
    for field, found in claims.items():
        best = [name for name in found if _plain(name) == field] or found
        if field == "outlet":  # Exports often have two such columns, and the text does not depend on them.
            best = [min(best, key=lambda name: list(_FIELDS).index(_plain(name)))]
        if len(best) > 1:
            listed = " and ".join(f"`{name}`" for name in best)
            message = f"{listed} could each be the {field}; name only the right one `{field}`"
            raise ApuraError(ErrorCode.INVALID_ARTICLE, message)
        matched[field] = best[0]
    return matched


def imported_text(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return the members of a `SuppliedText` from a record that has a `text`."""
    values = {field: record[name] for field, name in match_fields(record).items()}
    text = values.pop("text")
    if isinstance(text, list) and all(isinstance(each, str) for each in text):
        text = "\n".join(text)
    if not isinstance(text, str | None):
        raise ApuraError(ErrorCode.INVALID_ARTICLE, "invalid article: `text` must be a string")
    text = (text or "").removeprefix("\N{BOM}").strip()
    check_size(len(text), MAX_PAGE_BYTES, "the text")
    if not text:
        raise ApuraError(ErrorCode.EXTRACTOR_EMPTY, "`text` is empty")
    # A publishing system exports its bodies as HTML.
    is_html = (
        text.startswith(("<p>", "<p ", "<div", "<!-- ", "<h", "<figure"))
        and text.endswith(">")
        and "</p>" in text
    )
    authors, outlet = values.pop("authors", None) or [], _name(values.pop("outlet", None))
    names = (
        authors.split(";")
        if isinstance(authors, str)
        else authors
        if isinstance(authors, list)
        else [authors]
    )
    return {field: _as_text(value) for field, value in values.items()} | {
        "authors": list(filter(None, map(_name, names))),
        "outlet": outlet,
        "html": text if is_html else paragraphs_html(text),
    }


def _name(value: object) -> str | None:
    """Return a name that is given alone or as an object's `name`."""
    name = value.get("name") if isinstance(value, Mapping) else value
    return (name.strip() or None) if isinstance(name, str) else None


def _as_text(value: object) -> object:
    """Return a number or a date as text, and an empty value as None. Validation refuses lists and objects."""
    if isinstance(value, list | Mapping):
        return value or None
    is_missing = value is None or value != value  # pandas has NaN for an empty cell.
    return None if is_missing else str(value).strip() or None


def _plain(name: object) -> str:
    return "".join(filter(str.isalnum, str(name)[:40].casefold()))
