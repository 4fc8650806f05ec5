"""Collect publication date candidates from declarations, markup, the URL and the page's text."""

from collections.abc import Iterable
from datetime import date, timedelta
from math import inf

from apura.hygiene.metadata.agreed import PUBLISHED, is_near_midnight, publications
from apura.hygiene.metadata.calendar import DateMatch, DateReader, iso_date
from apura.hygiene.metadata.options import Features, Options
from apura.hygiene.metadata.page import MetadataPage, element_features
from apura.hygiene.metadata.text import split_words
from apura.language.identify import primary_code

_MAX_ELEMENTS = 8
_MAX_NEAR, _MAX_FAR = 5, 6
_DATELINE_BLOCKS = 6
_MAX_DATELINE_LENGTH = 250
_FAR_DATELINE = 120
_MIN_DIGITS = 5
_MAX_IF_DECLARED = 3
_MAX_TIMESTAMPS = 12
# HTML's attribute, the microformats' pattern and schema.org's properties.
_DATED = 'time, [datetime], abbr[title], [itemprop^="date"]'
_SCRIPT_KEY = "datePublished"
# An image's upload date, or a number that starts a slug, only confirms a date found elsewhere.
_CONFIRMING = frozenset(("image-url", "slug"))
MODIFIED = frozenset(("json-ld:dateModified", "meta:article:modified_time", "meta:og:updated_time"))


def date_options(page: MetadataPage) -> Options:
    """Return the dates that could be the publication date, with their features."""
    reader = _date_reader(page)
    options = Options()
    options.shared["page:whole"] = page.tree is not None
    for declaration in page.declared["date"]:
        for found in reader.find(declaration.text):
            features = options.declaration_features(declaration)
            features |= {f"name:{word}": 1 for word in split_words(declaration.origin.partition(":")[2])}
            _add(options, found, declaration.origin, features)
    images = [
        declaration.text for declaration in page.declared["url"] if declaration.origin.endswith("image")
    ]
    for origin, url in (("url", page.path), ("image-url", "".join(images[:1]))):
        for found in reader.find(url[:300]) if "20" in url or "19" in url else ():
            own = "slug" if origin == "url" and _ends_in_slug(url, found) else origin
            _add(options, found, own, {own: 1})
            options.shared[f"page:{own}"] = 1
    near = page.around(6, 12)
    is_declared = any(not PUBLISHED.isdisjoint(option.origins) for option in options.values())
    _add_from_blocks(page, reader, options, near, _MAX_IF_DECLARED if is_declared else _MAX_NEAR)
    # Most pages have a date by now, and searching the whole page takes longer than all the rest.
    is_found = is_declared or -2 < options.shared.get("page:nearest", inf) < _DATELINE_BLOCKS
    _add_from_elements(page, reader, options, near, is_found)
    if not is_found:
        far = (n for n, block in enumerate(page.blocks) if 6 <= len(block.text) <= _FAR_DATELINE)
        _add_from_blocks(page, reader, options, set(far).difference(near), _MAX_FAR)
        _add_from_source(page.html, reader, options)
    for day in [day for day, option in options.items() if _CONFIRMING.issuperset(option.origins)]:
        del options[day]
    _drop_misreadings(options)
    _drop_updates(page, reader, options)
    _drop_day_in_utc(page, options)
    _add_relative_features(page, options, images)
    return options


def _add_from_source(html: str, reader: DateReader, options: Options) -> None:
    """Add the dates in microdata, broken JSON-LD, scripts' data and attributes."""
    if (at := html.find(_SCRIPT_KEY)) >= 0:
        for found in reader.find(html[at + len(_SCRIPT_KEY) :][:45]):
            _add(options, found, _SCRIPT_KEY, {_SCRIPT_KEY: 1})
    at = 0
    for order in range(1, _MAX_TIMESTAMPS + 1):
        if (at := html.find('"20', at + 1)) < 0:
            break
        if html[at + 11 : at + 12] in ("T", " ") and (day := iso_date(html[at + 1 : at + 11])):
            name = "".join(split_words(html[max(at - 30, 0) : at].lower().replace("_", ""))[-1:])
            features = {"timestamp_order": order, f"key:{name[:4]}": 1.0, f"key_end:{name[-4:]}": 1}
            _add(options, DateMatch(day, 0, 10, "ymd"), "timestamp", features)


def _ends_in_slug(path: str, found: DateMatch) -> bool:
    """Whether the day may be a headline's first word, as in `/2026/03/12-stores-close`."""
    return path[found.start : found.end].count("/") == 2 and path[found.end : found.end + 1] in ("-", "_")


def _drop_misreadings(options: Options) -> None:
    """Remove one interpretation of `03/04/2026` if the page also writes the other in a plain form."""
    plain = {day for day, each in options.items() if each.features.keys() & {"form:ymd", "form:named"}}
    for day in plain:
        if (swapped := f"{day[:4]}-{day[8:]}-{day[5:7]}") not in plain:
            options.pop(swapped, None)


def _drop_day_in_utc(page: MetadataPage, options: Options) -> None:
    """Remove a day declared in UTC around midnight, if the page shows and marks the day beside it."""
    for each in publications(page):
        if is_near_midnight(each.text) and (day := iso_date(each.text)):
            local = options.get(str(day + timedelta(-1 if each.text[11:13] < "12" else 1)))
            if local and "block" in local.features and not {"time", "url"}.isdisjoint(local.origins):
                options.pop(str(day), None)


def _drop_updates(page: MetadataPage, reader: DateReader, options: Options) -> None:
    """Remove the days after the declared publication, but for the same moment in another time zone."""
    days = (str(found.day) for each in publications(page) for found in reader.find(each.text))
    declared = [day for day in days if day in options]
    # Some templates put the time of the update in one of their tags for the publication.
    published = [day for day in declared if MODIFIED.isdisjoint(options[day].origins) or day == min(declared)]
    for day in [day for day in options if published and day > max(published)]:
        is_next = (date.fromisoformat(day) - date.fromisoformat(max(published))).days == 1
        if not (is_next and MODIFIED.isdisjoint(options[day].origins)):
            del options[day]


def _date_reader(page: MetadataPage) -> DateReader:
    """Return a reader for the text's language and declared region, and the other declared languages."""
    language = page.language[0] if page.language else "und"
    tags = [declaration.text.replace("-", "_") for declaration in page.declared["language"]]
    regions = (tag[-2:] for tag in tags if primary_code(tag) == language and tag[-3:-2] == "_")
    region = next((each for each in regions if each.isascii() and each.isalpha()), "")
    others = sorted({primary_code(tag) for tag in tags} - {"", language})[:2]
    return DateReader(f"{language}_{region.upper()}".rstrip("_"), others)


def _add(options: Options, found: DateMatch, origin: str, features: Features) -> None:
    value = found.day.isoformat()
    options.add(value, value, origin, features | {f"form:{found.form}": 1})


def _may_hold_date(text: str) -> bool:
    if "20" in text or "19" in text or text.count("/") > 1 or (text.count(".") > 1 and len(text) < 50):
        return True
    # Arabic, Persian, Indic and full-width digits.
    return not text.isascii() and len(text) <= _FAR_DATELINE and sum(map(str.isdecimal, text)) >= _MIN_DIGITS


def _add_from_blocks(
    page: MetadataPage, reader: DateReader, options: Options, indexes: Iterable[int], most: int
) -> None:
    """Add the dates in the `most` dated blocks that are nearest the headline."""
    blocks = page.blocks
    # After the headline counts as nearer than before it, where mastheads print today's date.
    for index in sorted(indexes, key=lambda n: (max(n - page.headline, 2 * (page.headline - n)), n)):
        if not _may_hold_date(text := _dateline(blocks[index].text)):
            continue
        dates = list(reader.find(text))
        for order, found in enumerate(dates, 1):
            rank = options.shared["page:written"] = options.shared.get("page:written", 0) + 1
            # Earlier features win, so a day that is shown again needs only its origin.
            is_shown = (known := options.get(found.day.isoformat())) and "rank" in known.features
            features = {} if is_shown else _context_features(page, index, found)
            _add(options, found, blocks[index].id, features | {"rank": rank, "order_in_block": order})
            options.shared.setdefault("page:nearest", index - page.headline + 0.5)
        most -= bool(dates)
        if not most:
            break


def _dateline(text: str) -> str:
    """Return a short block whole, or the start of a long one, where agencies put the place and date."""
    return text if len(text) <= _MAX_DATELINE_LENGTH else text[: _FAR_DATELINE // 2].rpartition(" ")[0]


def _context_features(page: MetadataPage, index: int, found: DateMatch) -> Features:
    """Return features of the block and the words around a date, such as `Updated`."""
    block = page.blocks[index]
    before, after = block.text[: found.start], block.text[found.end :]
    lead = split_words(before.casefold())
    if not lead and index and len(previous := page.blocks[index - 1].text) < 25:
        lead = split_words(previous.casefold())
    features = page.position_features(index) | {f"before:{word}": 1 for word in lead[-3:] if word.isalpha()}
    features |= {f"after:{word}": 1 for word in split_words(after.casefold())[:2] if word.isalpha()}
    return features | {
        "chars_before": len(before) + 1,
        "chars_after": len(after) + 1,
        "has_hour": any(map(str.isdecimal, after[:8])),
        "menus_between": sum(each.reason == "navigation" for each in page.blocks[index : page.headline][:40]),
        "is_sentence": block.text.endswith("."),
        "linked": any(mark.href and mark.start <= found.start < mark.end for mark in block.marks),
    }


def _add_from_elements(
    page: MetadataPage, reader: DateReader, options: Options, near: list[int], is_found: bool
) -> None:
    if page.tree is None:
        return
    elements = page.tree.tags("time") if is_found else page.tree.css(_DATED)
    options.shared["page:time"] = len(elements)
    for order, element in enumerate(elements[: _MAX_IF_DECLARED if is_found else _MAX_ELEMENTS], 1):
        text = " ".join(element.text()[:200].split())
        get = element.attributes.get
        for found in reader.find((get("datetime") or get("content") or get("title") or text)[:60]):
            if (known := options.get(found.day.isoformat())) and "time" in known.origins:
                continue
            features = element_features(element) | {"time_order": order}
            distances = [n - page.headline + 0.5 for n in near if text and text in page.blocks[n].text]
            features["time_from_headline"] = min(distances, key=abs, default=99)
            _add(options, found, "time", features)


def _add_relative_features(page: MetadataPage, options: Options, images: list[str]) -> None:
    days = sorted(options)
    most = max((len(option.origins) for option in options.values()), default=1)
    declared = [day for day in days if "meta" in options[day].features or "json-ld" in options[day].features]
    options.shared["page:options"] = len(days)
    for order, day in enumerate(days):
        number = date.fromisoformat(day).toordinal()
        month = f"{day[:4]}/{day[5:7]}"
        options[day].features |= {
            "earlier": order,
            "later": len(days) - 1 - order,
            "support": len(options[day].origins) / most,
            "before_latest": date.fromisoformat(days[-1]).toordinal() - number,
            "after_declared": number - date.fromisoformat(declared[0]).toordinal() + 0.5 if declared else 0,
            "year_in_path": day[:4] in page.path,
            "month_in_path": month in page.path,
            "month_in_image": any(month in image for image in images),
            "new_year": day.endswith("01-01"),  # What extractors make of a copyright year.
            "before_the_web": day < "1995",
        }
