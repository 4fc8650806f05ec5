"""Hands a stream of bytes to the reader of its format."""

import io
from collections.abc import Iterator

from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.limits import MAX_ARTICLE_BYTES, MAX_PAGE_BYTES, check_size
from apura.contracts.reading import decode, read_stream
from apura.sources.entries import Bad, Found, Item, Origin, Skipped
from apura.sources.gunzip import Stream, unpacked
from apura.sources.json_values import read_json
from apura.sources.listings import read_addresses, read_feed, read_sitemap
from apura.sources.sniffing import JSON_SUFFIXES, WARC_MAGIC, Format, sniff, suffix_of

LISTINGS = (Format.FEED, Format.SITEMAP, Format.ADDRESSES)
_KNOWN = "a web page, article JSON, a WARC archive, a feed, a sitemap or a list of addresses"


def read_bytes(stream: Stream, origin: Origin) -> Iterator[Found]:
    """All that the stream holds. A fault that ends it early is its last entry."""
    try:
        yield from _read(unpacked(stream), origin)
    except OSError as error:
        yield unreadable(origin.name, error)
    except Exception as error:
        yield Bad.of(origin.name, error)


def unreadable(name: str, error: Exception) -> Bad:
    cause = getattr(error, "strerror", None) or error
    return Bad(name[:300], ApuraError(ErrorCode.UNREADABLE_INPUT, f"cannot read {name[:300]}: {cause}"))


def buffered(data: bytes) -> Stream:
    return io.BufferedReader(io.BytesIO(data))


def head_of(stream: Stream) -> bytes:
    """The first bytes of a file's content, uncompressed. The file is left at its start."""
    try:
        return unpacked(stream).peek()
    except OSError:  # Reading it will say what is wrong.
        return b""
    finally:
        stream.seek(0)


def format_of(head: bytes, origin: Origin) -> Format | None:
    """The content decides, for servers often call a feed HTML. A page may begin with any text."""
    found = sniff(head)
    if origin.is_html and found not in (Format.FEED, Format.SITEMAP):
        return Format.PAGE
    return Format.JSON if not found and head.strip() and suffix_of(origin.name) in JSON_SUFFIXES else found


def _read(stream: Stream, origin: Origin) -> Iterator[Found]:
    # An archive is known by its name too, since its first record may be the damaged one.
    is_archive = suffix_of(origin.name) == ".warc" and not origin.depth
    head = WARC_MAGIC if is_archive else stream.peek()
    found = format_of(head, origin)
    is_wide = b"\0" in head[:8]
    if found is Format.WARC:
        from apura.sources.warc import read_warc

        return read_warc(stream, origin)
    if found is Format.JSON and not is_wide:
        return read_json(stream, origin)
    if found is Format.ADDRESSES and not is_wide:
        return read_addresses(stream, origin)
    limit = MAX_PAGE_BYTES if found is Format.PAGE and origin.is_html else MAX_ARTICLE_BYTES
    return _read_whole(read_stream(stream, limit, origin.name), origin)


def _read_whole(data: bytes, origin: Origin) -> Iterator[Found]:
    match format_of(data, origin):
        case Format.PAGE:
            check_size(len(data), MAX_PAGE_BYTES, origin.name)
            yield Item(origin.name, data, is_page=True, url=origin.url)
        case Format.FEED:
            yield from read_feed(data, origin)
        case Format.SITEMAP:
            yield from read_sitemap(data, origin)
        case Format.JSON:
            yield from read_json(buffered(decode(data, origin.name).encode()), origin)
        case Format.ADDRESSES:
            yield from read_addresses(buffered(decode(data, origin.name).encode()), origin)
        case _ if data.strip():
            raise ApuraError(ErrorCode.INVALID_INPUT, f"{origin.name} is not {_KNOWN}")
        case _ if origin.live or suffix_of(origin.name) in (".jsonl", ".ndjson", ".txt"):
            yield Skipped(origin.name, "empty lists")  # A quiet day, not a fault.
        case _:
            raise ApuraError(ErrorCode.INVALID_INPUT, f"{origin.name} is empty")
