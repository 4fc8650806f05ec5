"""Read one of an article's sources into blocks."""

from dataclasses import dataclass, field
from functools import cached_property
from html import unescape

from selectolax.lexbor import LexborHTMLParser

from apura.contracts.article import Article, Source
from apura.hygiene.parse.extractor_output import body_html, first_string
from apura.hygiene.parse.jsonld import Node, as_list
from apura.hygiene.parse.layout import Layout
from apura.hygiene.parse.markup import Markup
from apura.hygiene.parse.overlap import Stream
from apura.hygiene.parse.parsing import parse
from apura.hygiene.parse.plaintext import text_to_html
from apura.hygiene.parse.script_data import script_body
from apura.hygiene.parse.segmenter import segment
from apura.hygiene.parse.urls import web_url
from apura.language.characters import check_marks


@dataclass
class Document:
    """One source's blocks, with the title, URL and other facts that it declares."""

    source: Source
    layout: Layout
    title: str = ""
    description: str = ""
    declared_body: str = ""
    """The `articleBody` of its JSON-LD."""
    meta: dict[str, str] = field(default_factory=dict)
    jsonld: list[Node] = field(default_factory=list)
    url: str | None = None
    """The article's URL as given, else as this source declares it."""
    tree: LexborHTMLParser | None = None
    comments: str = ""
    """The readers' comments, if an extractor gives them apart from the text."""

    def __post_init__(self) -> None:
        check_marks((self.title, self.description, *(block.text for block in self.layout.blocks)))

    @cached_property
    def script_body(self) -> str:
        """The body that its scripts hold as JSON, or an empty string."""
        if self.tree is None:
            return ""
        headings = (" ".join(each.text().split()) for each in self.tree.tags("h1")[:1])
        return script_body(self.tree, [title for title in (self.title.strip(), *headings) if title])

    @property
    def is_locked(self) -> bool:
        """Whether it declares that the article is for subscribers."""
        nodes = [part for node in self.jsonld for part in (node, *as_list(node.get("hasPart")))]
        free = (node.get("isAccessibleForFree") for node in nodes if isinstance(node, dict))
        is_closed = any(str(value).lower().endswith("false") for value in free)
        return is_closed or self.meta.get("article:content_tier") == "locked"

    @cached_property
    def texts(self) -> list[str]:
        return [block.text for block in self.layout.blocks]

    @cached_property
    def stream(self) -> Stream:
        return Stream(self.texts)

    @cached_property
    def declared(self) -> Stream:
        return Stream([self.declared_body])


def read_page(markup: Markup, url: str | None) -> Document:
    """Segment a parsed page, and read what it declares about itself."""
    meta: dict[str, str] = {}
    for attributes in markup.metas:
        if name := attributes.get("property") or attributes.get("name") or attributes.get("http-equiv"):
            meta.setdefault(name.lower(), attributes.get("content") or "")
    url = url or web_url(markup.canonical()) or web_url(meta.get("og:url", ""))
    return Document(
        Source.PAGE,
        segment(markup.tree, url),
        meta.get("og:title") or (markup.title.text() if markup.title else ""),
        first_string(meta, "og:description", "description"),
        next(filter(None, (first_string(node, "articleBody") for node in markup.jsonld)), ""),
        meta,
        markup.jsonld,
        url,
        markup.tree,
    )


def read_declared_body(page: Document, body: str) -> Layout:
    """Segment a body from the page's JSON, which may be HTML, escaped HTML or plain text."""
    if "&lt;/" in body or "</" not in body:
        body = unescape(body)
    layout = segment(parse(body if "</" in body or "<br" in body else text_to_html(body)), page.layout.origin)
    check_marks(block.text for block in layout.blocks)
    return layout


def read_extractor(article: Article, source: Source) -> Document:
    """Segment one extractor's output."""
    output = article.output(source)
    members = output if isinstance(output, dict) else {}
    url = article.url or web_url(first_string(members, "url", "source"))
    return Document(
        source,
        segment(parse(body_html(source, output)), url),
        first_string(members, "short_title", "title").removeprefix("[no-title]"),
        first_string(members, "excerpt", "description", "meta_description"),
        url=url,
        comments=first_string(members, "comments"),
    )
