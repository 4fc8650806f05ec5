"""Use what a feed or an export says of an article: its whole text, or the fields that its page lacks."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from apura.contracts.article import Source
from apura.contracts.blocks import Verdict
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.metadata import MetadataCandidate, MetadataField
from apura.contracts.supplied import SuppliedText
from apura.hygiene.assembly import assemble
from apura.hygiene.cleaned import Cleaned
from apura.hygiene.metadata.calendar import DateReader
from apura.hygiene.metadata.outlets import is_outlet_name
from apura.hygiene.metadata.text import one_line
from apura.hygiene.parse.layout import Zone
from apura.hygiene.parse.parsing import parse
from apura.hygiene.parse.segmenter import segment
from apura.hygiene.selection.candidate import BlockCandidate, BlockReason
from apura.hygiene.selection.figures import interleave, is_icon
from apura.language.characters import check_marks
from apura.language.identify import identify

_LANGUAGE_SAMPLE = 4_000
_OPENING_LENGTH = 40
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def clean_supplied(supplied: SuppliedText, source: Source, url: str | None) -> Cleaned:
    """Return a supplied text as an article, with all its visible blocks kept.

    Raises `ApuraError` if its date is ambiguous or is no date.
    """
    layout = segment(parse(supplied.html or ""), url)
    check_marks(each.text for each in (*layout.blocks, *(image.raw for image in layout.images)))
    texts = [
        BlockCandidate(
            raw, source, 1.0, BlockReason.HIDDEN if layout.zones[raw.leaf] & Zone.HIDDEN else BlockReason.BODY
        )
        for raw in layout.blocks
    ]
    images = [
        BlockCandidate(
            image.raw, source, 1.0, BlockReason.DECORATION if is_icon(image) else BlockReason.FIGURE
        )
        for image in layout.images
    ]
    blocks = [each.block(number) for number, each in enumerate(interleave(texts, layout.images, images), 1)]
    verdict = Verdict.ARTICLE if any(each.kept for each in texts) else Verdict.NOT_ARTICLE
    language = identify(" ".join(block.text for block in blocks[:50])[:_LANGUAGE_SAMPLE])
    found = (
        [MetadataCandidate("m1", MetadataField.LANGUAGE, language[0], ("text",), round(language[1], 3), True)]
        if language
        else []
    )
    metadata = with_supplied_fields(tuple(found), supplied, source)
    return assemble(blocks, metadata, verdict=verdict, confidence=1.0, unsure=False, url=url)


def with_supplied_fields(
    metadata: tuple[MetadataCandidate, ...], supplied: SuppliedText, source: Source
) -> tuple[MetadataCandidate, ...]:
    """Add the supplied title, authors, date and outlet, each chosen only if `metadata` has no chosen one."""
    chosen = {each.field: each.value for each in metadata if each.chosen}
    fields = _fields(supplied, chosen.get(MetadataField.LANGUAGE, "en"))
    return metadata + tuple(
        MetadataCandidate(f"m{number}", field, value, (f"{source}:{field}",), 1.0, field not in chosen)
        for number, (field, value) in enumerate(fields, len(metadata) + 1)
    )


def with_feed_text(page: Cleaned, entry: SuppliedText) -> Cleaned:
    """Return the feed's text in place of a page that is a wall or a teaser, if the feed has more."""
    if not entry.html or (page.verdict is Verdict.ARTICLE and len(entry.html) < 2 * len(page.text)):
        return page
    # A wall often has a URL of its own, which all the site's articles redirect to.
    is_wall = page.verdict is Verdict.NOT_ARTICLE
    feed = clean_supplied(entry, Source.FEED_ENTRY, (entry.url if is_wall else page.url) or page.url)
    if page.verdict is Verdict.ARTICLE:  # A paywall may leave no notice, and only the start of the text.
        is_start = 0 <= feed.text.find(page.text[:_OPENING_LENGTH]) < len(feed.text) / 2
        return feed if is_start and len(feed.text) >= 2 * len(page.text) else page
    return feed if feed.text and (is_wall or len(feed.text) > len(page.text)) else page


def _fields(supplied: SuppliedText, language: str) -> Iterator[tuple[MetadataField, str]]:
    if title := _one_line(supplied.title or ""):
        yield MetadataField.TITLE, title
    for name in supplied.authors:
        yield MetadataField.AUTHOR, _one_line(name)
    if supplied.date:
        yield MetadataField.DATE, _day(supplied.date, language).isoformat()
    if is_outlet_name(outlet := _one_line(supplied.outlet or "")):
        yield MetadataField.OUTLET, outlet


def _one_line(text: str) -> str:
    """Collapse white space, and drop the NULs with which fixed-width exports pad a value."""
    check_marks([text])
    return one_line(text.replace("\0", ""))


def _day(text: str, language: str) -> date:
    """Read a date as people, spreadsheets and programs write it."""
    whole = text.partition(".")[0]
    if text.replace(".", "", 1).isdecimal():
        if len(whole) == 5:
            return _SPREADSHEET_EPOCH + timedelta(int(whole))
        if len(whole) in (9, 10, 13):  # Unix time, in seconds or milliseconds.
            return datetime.fromtimestamp(int(whole[:10]), UTC).date()
    # The English reader gives both readings of 03/04/2026.
    found = list(DateReader("en", (language, "pt", "es")).find(text[:100]))
    if not found:
        raise _bad_date(text, "is not a whole date")
    if found[1:] and found[1].form == "swapped" and text[found[0].start : found[0].end].count(".") != 2:
        raise _bad_date(text, f"could be {found[0].day} or {found[1].day}")
    return found[0].day


def _bad_date(text: str, fault: str) -> ApuraError:
    return ApuraError(ErrorCode.INVALID_ARTICLE, f"the date {text[:40]!r} {fault}; write it as YYYY-MM-DD")
