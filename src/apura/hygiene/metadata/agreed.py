"""Choose a title, date or authors without a model when the page's declarations and text agree.

Most news pages are like this, and collecting and scoring every candidate takes several times as long.
"""

from collections.abc import Iterable
from itertools import chain, pairwise

from apura.hygiene.metadata.calendar import iso_date
from apura.hygiene.metadata.declared import DeclaredValue
from apura.hygiene.metadata.lexicon import is_common_word, usage
from apura.hygiene.metadata.options import Option, ScoredOption
from apura.hygiene.metadata.page import MetadataPage
from apura.hygiene.metadata.text import comparison_key, one_line, slug, split_words

PUBLISHED = frozenset(("json-ld:datePublished", "meta:article:published_time", "meta:datepublished"))

_HEADLINES = ("json-ld:headline", "meta:og:title")
# About how often these choices match the public labels.
_SCORE = 0.97
_MIN_TITLE_LENGTH = 20
_MAX_BYLINE_LENGTH, _MAX_LINE_LENGTH = 200, 80


def agreed_title(page: MetadataPage) -> list[ScoredOption]:
    """Return the main heading above the body if an article's declared titles are the same, else nothing."""
    if (index := page.main_heading()) is None:
        return []
    block = page.blocks[index]
    key = comparison_key(block.text)
    if len(key) < _MIN_TITLE_LENGTH or block.text.isupper() or page.site_likeness(key):
        return []
    declared = [(each.origin, comparison_key(each.text)) for each in page.declared["title"]]
    origins = [origin for origin, other in declared if other.startswith(key)]
    if not origins or any(origin in _HEADLINES and key not in other for origin, other in declared):
        return []
    # A site's or a section's name is repeated like this too, but is not declared so, nor in the body or URL.
    if not (
        page.is_declared_article
        or page.is_about_body(key)
        or slug(key)[:_MIN_TITLE_LENGTH] in slug(page.path)
    ):
        return []
    features = {"from_start": index - page.start + 0.5}
    option = Option(one_line(block.text), [*dict.fromkeys(origins), block.id], features)
    return [ScoredOption(option, _SCORE, True)]


def agreed_date(page: MetadataPage) -> list[ScoredOption]:
    """Return the declared publication date if every such declaration gives the same day, else nothing."""
    declared = publications(page)
    days = {iso_date(each.text) for each in declared}
    if (
        len(days) != 1
        or (day := days.pop()) is None
        or any(map(is_near_midnight, (e.text for e in declared)))
    ):
        return []
    origins = dict.fromkeys(each.origin for each in declared)
    return [ScoredOption(Option(day.isoformat(), [*origins]), _SCORE, True)]


def publications(page: MetadataPage) -> list[DeclaredValue]:
    """Return the first publication date of each vocabulary. Later ones are mostly those of other stories."""
    firsts: dict[str, DeclaredValue] = {}
    for each in page.declared["date"]:
        if each.origin in PUBLISHED:
            firsts.setdefault(each.origin, each)
    return list(firsts.values())


def is_near_midnight(moment: str) -> bool:
    """Whether a time in UTC may fall on another day for the publisher, whose own day the page then shows."""
    return moment.endswith(("Z", "+00:00", "+0000")) and not "07" <= moment[11:13] < "22"


def agreed_authors(page: MetadataPage) -> list[ScoredOption]:
    """Return the declared authors if each is a plain name that a line near the body shows, else nothing."""
    names: dict[str, Option] = {}
    for each in page.declared["author"]:
        # A Twitter card's first datum is as often the reading time.
        if not (each.text[0].isdecimal() or page.site_likeness(each.text)):
            if not _is_plain_name(each.text):
                return []
            names.setdefault(each.text.casefold(), Option(each.text)).origins.append(each.origin)
    if len(names) > 1 and not all(" " in name for name in names):
        return []
    bylines = []
    for block in (page.blocks[index] for index in page.around(4, 8)) if names else ():
        line = block.text.casefold() if len(block.text) <= _MAX_BYLINE_LENGTH else ""
        for name in filter(line.__contains__, names):
            if " " in name or name in split_words(line):
                names[name].origins.append(block.id)
                names[name].features["shown"] = 1
                bylines.append(block.text)
    if not (names and all(each.features for each in names.values())) or _has_other_name(bylines[0], names):
        return []
    if not all(" " in name and usage(name.split()[0]).given for name in names):
        # A desk or an account may have posted a text that is signed at one of its ends.
        ends = (page.blocks[max(n - 1, 0) : n + 2] for n in (page.start - 1, page.end + 1))
        if any(
            len(each.text) <= _MAX_LINE_LENGTH and _has_other_name(each.text, names) for each in chain(*ends)
        ):
            return []
    return [
        ScoredOption(Option(each.value, [*dict.fromkeys(each.origins)]), _SCORE, True)
        for each in names.values()
    ]


def _has_other_name(line: str, names: Iterable[str]) -> bool:
    """Whether a byline may have a co-author or a surname that the page does not declare."""
    declared = comparison_key(" ".join(names))
    return any(
        first.istitle()
        and last.istitle()
        and last.casefold() not in declared
        and usage(first.casefold()).given
        and (first.casefold() not in declared or " " not in declared)
        for first, last in pairwise(split_words(line))
    )


def _is_plain_name(text: str) -> bool:
    """Whether a declared value is one name, with no `By` before it and no job or second name after it."""
    parts = text.split()
    proper = [part for part in parts if not part.islower()]
    # A particle, as in `Lia das Neves`, has fewer words around it than a conjunction.
    is_short = len(parts) <= 4 and len(parts) - len(proper) <= 1
    words = comparison_key(text).split()
    is_spelled = all(part[0].isalpha() and part[-1] not in ",;:" for part in parts)
    is_spelled = is_spelled and not text[0].islower() and "/" not in text
    return is_short and is_spelled and bool(words) and not is_common_word(words[0])
