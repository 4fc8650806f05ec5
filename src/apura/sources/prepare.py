"""A page, as the article that the runtime takes."""

import sys

from apura.contracts.article import Article, Source, no_output, parse_article
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.limits import MAX_ARTICLE_BYTES, MAX_PAGE_BYTES, check_size
from apura.contracts.reading import decode, read_file, read_stream


def prepare(html: str | bytes, url: str | None = None, *, extractors: bool = False) -> Article:
    """The article that selects the page itself.

    With `extractors`, the three libraries run too, and the one that agrees most with the others is selected.
    """
    text = _page_text(html)
    if not text or text.isspace():
        raise no_output(Source.PAGE)
    if not extractors:
        return Article(url=url, selected_extractor=Source.PAGE, html=text)
    from apura.hygiene.parsing import parse
    from apura.hygiene.segmenter import segment
    from apura.sources.extractors import most_agreed, run_extractors

    segment(parse(text), url)  # A page past our limits would hold the libraries up for minutes.
    outputs = run_extractors(text, url)
    selected = most_agreed(outputs) or Source.PAGE
    return Article(url=url, selected_extractor=selected, html=text, **outputs)


def _page_text(html: object) -> str:
    if not isinstance(html, str | bytes):
        raise ApuraError(ErrorCode.INVALID_INPUT, f"a page must be str or bytes, not {type(html).__name__}")
    check_size(len(html), MAX_PAGE_BYTES, "the page")
    if isinstance(html, bytes):
        return decode(html, "the page") if html else ""
    if html.isascii():
        return html
    # The limit counts bytes, and half a surrogate pair could not be stored.
    data = html.encode(errors="replace")
    check_size(len(data), MAX_PAGE_BYTES, "the page")
    return data.decode()


def open_article(source: str, url: str | None = None, offline: bool = False) -> Article:
    """The article in a page file, an article JSON file, standard input (`-`) or an http(s) address."""
    if source.lower().startswith(("http://", "https://")):
        if offline:
            raise ApuraError(ErrorCode.INVALID_INPUT, "--offline forbids fetching a page; name a saved one")
        from apura.sources.fetch import fetch_page

        return prepare(fetch_page(source), url or source)
    if source == "-":
        name, data = "standard input", read_stream(sys.stdin.buffer, MAX_ARTICLE_BYTES, "standard input")
    else:
        name, data = source, read_file(source, MAX_ARTICLE_BYTES)
    if not (name.lower().endswith(".json") or _opens_like_json(data)):
        return prepare(data, url)
    article = parse_article(data, name)
    return article.model_copy(update={"url": url}) if url else article


def _opens_like_json(data: bytes) -> bool:
    # Byte order marks and the zero bytes of UTF-16 and UTF-32 may come first.
    return data.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith((b"{", b"["))
