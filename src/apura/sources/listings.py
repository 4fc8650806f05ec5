"""The links in a feed, a sitemap or a plain list of addresses."""

import io
from collections.abc import Iterator
from xml.etree import ElementTree

from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.reading import decode
from apura.sources.entries import Bad, Found, Link, Origin, Skipped
from apura.sources.gunzip import Stream

_LONGEST_LINE = 64 * 1024


def read_feed(data: bytes, origin: Origin) -> Iterator[Found]:
    import feedparser

    # Given bytes rather than a stream, feedparser would try them as a file name.
    feed = feedparser.parse(
        io.BytesIO(decode(data, origin.name).lstrip().encode()),
        response_headers={"content-type": "text/xml; charset=utf-8", "content-location": origin.url or ""},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if feed.bozo and not feed.entries:
        yield _invalid(origin, "feed", feed.bozo_exception)
    for number, entry in enumerate(feed.entries, 1):
        place = f"{origin.name}#{number}"
        link = entry.get("link", "").strip()
        yield origin.link(place, link) if link else Skipped(place, "entries without a link")


def read_sitemap(data: bytes, origin: Origin) -> Iterator[Found]:
    number = 0
    try:
        for _, element in ElementTree.iterparse(io.StringIO(decode(data, origin.name).lstrip())):
            kind = element.tag.rpartition("}")[2]
            if kind not in ("url", "sitemap"):
                continue
            number += 1
            place = f"{origin.name}#{number}"
            namespace = element.tag.removesuffix(kind)
            link, stamp = (element.findtext(namespace + tag, "").strip() for tag in ("loc", "lastmod"))
            element.clear()
            if link:
                yield origin.link(place, link, is_listing=kind == "sitemap", stamp=stamp or None)
            else:
                yield Skipped(place, "entries without a link")
    except ElementTree.ParseError as error:
        yield _invalid(origin, "sitemap", error)


def read_addresses(stream: Stream, origin: Origin) -> Iterator[Found]:
    """One address a line. In the user's own list, each counts as named by the user."""
    number = 0
    while block := stream.readline(_LONGEST_LINE):
        for line in block.splitlines():
            number += 1
            place = f"{origin.name}:{number}"
            try:
                address = decode(line, place).strip().strip('"') if line else ""
            except ApuraError as error:
                yield Bad(place, error)
                continue
            if address and not address.startswith("#"):
                yield origin.link(place, address) if origin.url else Link(place, address)


def _invalid(origin: Origin, kind: str, cause: Exception) -> Bad:
    message = f"{origin.name} is not a valid {kind}: {cause}"
    return Bad(origin.name, ApuraError(ErrorCode.INVALID_INPUT, message))
