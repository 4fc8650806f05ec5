"""Read the metadata that the sources declare: meta tags, JSON-LD and the extractors' fields."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from html import unescape
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from apura.contracts.article import Article, Source
from apura.hygiene.metadata.text import one_line
from apura.hygiene.parse.extractor_output import EXTRACTORS
from apura.hygiene.parse.jsonld import Node, as_list, types_of
from apura.hygiene.parse.markup import Markup


class DeclaredValue(NamedTuple):
    origin: str
    text: str
    note: str = ""
    """The type of the JSON-LD node that holds the value, or that the value names."""


Declarations = dict[str, list[DeclaredValue]]
"""By topic: `title`, `author`, `date`, `site`, `language` or `url`."""

_MAX_LENGTH = 1_000
_MAX_PER_TOPIC = 60
# An author's page or account, where a name is expected.
_PROFILES = ("http:", "https:", "/", "@")
_SENTINELS = ("[no-title]", "[no-author]")

# By the last part of a name in HTML, OpenGraph, Twitter cards, Dublin Core or schema.org microdata.
_META_TOPICS = {
    "title": ("title", "headline"),
    "author": ("author", "authors", "creator", "byl", "byline", "contributor", "data1"),
    "site": ("site_name", "application-name", "publisher", "app-title"),
    "language": ("language", "locale"),
    "url": ("og:url", "og:image"),
}
_FIELD_TOPICS = {
    **dict.fromkeys(("title", "short_title"), "title"),
    **dict.fromkeys(("author", "authors", "byline"), "author"),
    **dict.fromkeys(("date", "publish_date", "publishedTime"), "date"),
    **dict.fromkeys(("sitename", "source-hostname", "meta_site_name", "siteName"), "site"),
    **dict.fromkeys(("language", "meta_lang", "lang"), "language"),
    **dict.fromkeys(("url", "source", "canonical_link"), "url"),
}
_JSONLD_TOPICS = {
    **dict.fromkeys(("headline", "alternativeHeadline", "name"), "title"),
    **dict.fromkeys(("author", "creator"), "author"),
    **dict.fromkeys(("datePublished", "dateCreated", "dateModified", "uploadDate"), "date"),
    "publisher": "site",
    "inLanguage": "language",
}


def read_declarations(article: Article, markup: Markup | None) -> Declarations:
    """Return the declared values of the page and of each extractor, by topic."""
    declared: Declarations = {topic: [] for topic in ("date", *_META_TOPICS)}
    pages = (_from_jsonld(markup.jsonld), _from_head(markup)) if markup else ()
    for source in (*pages, _from_extractors(article)):
        for topic, origin, text, note in source:
            if len(text) <= _MAX_LENGTH and len(declared[topic]) < _MAX_PER_TOPIC:
                # Templates often escape twice, and JSON-LD is never unescaped by the parser.
                text = text.strip() if topic in ("url", "date") else one_line(unescape(text))
                if text and text not in _SENTINELS and not (topic == "author" and text.startswith(_PROFILES)):
                    declared[topic].append(DeclaredValue(origin, text, note))
    return declared


_Declaration = tuple[str, str, str, str]


def _from_head(markup: Markup) -> Iterator[_Declaration]:
    root, title = markup.tree.root, markup.title
    if root and (language := root.attributes.get("lang") or root.attributes.get("xml:lang")):
        yield "language", "html:lang", language, ""
    if title and title.parent and title.parent.tag != "svg":
        yield "title", "html:title", title.text(), ""
    for attributes in markup.metas:
        get = attributes.get
        content = get("content")
        name = get("property") or get("name") or get("itemprop") or get("http-equiv")
        if not (content and name):
            continue
        topic, origin = _meta_topic(name[:60])
        if topic != "date" or (8 <= len(content) <= 40 and ("20" in content or "19" in content)):
            yield topic, origin, content, ""


@lru_cache(maxsize=1024)
def _meta_topic(name: str) -> tuple[str, str]:
    """Return the topic and origin of a `<meta>`. One of any other name may hold a date."""
    name = name.lower()
    topics = (topic for topic, endings in _META_TOPICS.items() if name.endswith(endings))
    return next(topics, "date"), f"meta:{name}"


def _from_jsonld(nodes: Sequence[Node]) -> Iterator[_Declaration]:
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str) and "name" in node}
    for node in nodes:
        kind = "".join(types_of(node)[:1])
        is_work = "headline" in node or "datePublished" in node or kind.endswith(("page", "article"))
        for key in filter(node.__contains__, _JSONLD_TOPICS):
            topic = _JSONLD_TOPICS[key]
            if key == "name" and not is_work:
                topic = {"person": "author", "website": "site", "organization": "site"}.get(kind, "")
            for value in as_list(node[key]) if topic else ():
                note = kind
                if isinstance(value, dict):
                    value = value if "name" in value else by_id.get(str(value.get("@id")), value)
                    note = "".join(types_of(value)[:1])
                    value = value.get("name") or value.get("@value")
                for text in as_list(value):
                    if isinstance(text, str):
                        yield topic, f"json-ld:{key}", text, note


def _from_extractors(article: Article) -> Iterator[_Declaration]:
    for source in EXTRACTORS:
        if not (output := article.output(source)):
            continue
        fields = _fields_of(output) if isinstance(output, str) else output
        for key, topic in _FIELD_TOPICS.items():
            # newspaper4k's `language` is a setting that defaults to "en", not a detected value.
            if (source, key) != (Source.NEWSPAPER4K, "language"):
                origin = f"{source}:{key if topic == 'title' else topic}"
                for text in as_list(fields.get(key)):
                    if isinstance(text, str):
                        yield topic, origin, text, ""


def _fields_of(output: str) -> Mapping[str, Any]:
    """Return the metadata in Trafilatura's Markdown, XML or HTML output."""
    output = output.lstrip("\ufeff \t\r\n")
    if output.startswith("---"):
        lines = output[3:].partition("\n---")[0].splitlines()
        return {key: _unquoted(value.strip()) for key, _, value in (line.partition(":") for line in lines)}
    if not output.startswith("<"):
        return {}
    tree = LexborHTMLParser(output[: 20 * _MAX_LENGTH])
    if doc := tree.css_first("doc"):
        return doc.attributes
    return {meta.attributes.get("name") or "": meta.attributes.get("content") for meta in tree.tags("meta")}


def _unquoted(value: str) -> str:
    """Remove JSON quotes. Trafilatura quotes only some values, so its front matter may not be YAML."""
    if value.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(value))
    return value
