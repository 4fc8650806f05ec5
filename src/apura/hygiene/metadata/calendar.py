"""Find complete dates in text, with ICU's month names and day-month order for the page's locale.

A date without its day, month or year is ignored. Date-parsing libraries are not used, because
choosing among dates needs each one's offset in the text, and both interpretations of `03/04`.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple
from unicodedata import category

from icu4py.messageformat import MessageFormat

from apura.hygiene.metadata.text import translator

# From before the oldest newspapers online to well short of Thailand's Buddhist years.
_YEARS = range(1800, 2100)
_YEAR_LENGTH = 4
_MIN_MONTH_LENGTH, _MAX_MONTH_LENGTH = 3, 12
# Room for `de`, `del`, `of` or `th` between the parts of a date.
_MAX_FILLER_LENGTH = 3


class DateMatch(NamedTuple):
    day: date
    start: int
    end: int
    form: str
    """`ymd`, `named`, `numeric`, `short` (a two-digit year), or `swapped` (against the locale's order)."""


class _DateToken(NamedTuple):
    text: str
    start: int
    end: int
    number: int
    """-1 for a word."""


def _class(character: str) -> str:
    kind = category(character)
    return "0" if kind == "Nd" else "a" if kind[0] in "LM" else " "


_classes = translator(_class)


def _format_date(skeleton: str, locale: str, month: int) -> str:
    pattern = MessageFormat(f"{{d,date,{skeleton}}}", f"{locale}@calendar=gregorian;numbers=latn")
    return pattern.format({"d": datetime(2033, month, 22, 12)})


@lru_cache(maxsize=256)
def _months(locale: str) -> dict[str, int]:
    """Map each month name, and each prefix that only one month has, to the month's number."""
    names = {
        "".join(filter(str.isalnum, _format_date(skeleton, locale, month).casefold().split()[-1])): month
        for skeleton in ("MMMM", "LLLL", "MMM")
        for month in range(1, 13)
    }
    starts: dict[str, set[int]] = {}
    for name, month in names.items():
        for size in range(_MIN_MONTH_LENGTH, len(name)):
            starts.setdefault(name[:size], set()).add(month)
    return {start: min(months) for start, months in starts.items() if len(months) == 1} | names


@lru_cache(maxsize=256)
def _is_month_first(locale: str) -> bool:
    written = _format_date("::yMd", locale, 11)
    return written.find("11") < written.find("22") < written.find("33")


class DateReader:
    """Find dates as a locale writes them. English month names are accepted in every locale."""

    def __init__(self, locale: str, others: Sequence[str] = ()) -> None:
        self._locales = (locale, *others, "en")
        # English is written both ways round, whatever region a page declares.
        self._either_order = locale.startswith("en")

    def find(self, text: str) -> Iterator[DateMatch]:
        """Yield the dates in `text` in order; an ambiguous one yields each interpretation."""
        text = text.replace("\u200f", " ").replace("\u200e", " ")  # Arabic dates hold direction marks.
        if text[4:5] == "-" and len(text) <= 35 and (day := iso_date(text)):
            yield DateMatch(day, 0, 10, "ymd")
            return
        tokens = self._tokens(text)
        index = 0
        while index < len(tokens):
            is_words = tokens[index].number < 0 and tokens[index + 1].number < 0
            found = [] if is_words else list(self._at(text, tokens, index))
            yield from found
            index += 3 if found else 1

    def _tokens(self, text: str) -> list[_DateToken]:
        """Return the numbers and words, leaving out short fillers such as `de`."""
        classes = _classes(text)
        # A date ends in a number, and has at most one word before its first. A year alone is none.
        first, last = classes.find("0"), classes.rfind("0") + 1
        if last - first <= _YEAR_LENGTH or classes.count("0") < _YEAR_LENGTH:
            return []
        tokens = []
        end = classes.rfind(" ", 0, max(first - _MAX_MONTH_LENGTH, 0)) + 1
        for run in classes[end:last].replace("a0", "a 0").replace("0a", "0 a").split():
            start = classes.index(run, end)
            piece = text[start : (end := start + len(run))]
            if run[0] == "0":
                tokens.append(_DateToken(piece, start, end, int(piece[:9])))
            elif len(run) > _MAX_FILLER_LENGTH or self._month(piece):
                tokens.append(_DateToken(piece, start, end, -1))
        return tokens

    def _month(self, word: str) -> int:
        key = word.casefold()
        for locale in self._locales:
            if month := _months(locale).get(key):
                return month
        if word.istitle() or word.islower():
            return 0
        # Inline elements with no space between them give `PoliticsMarch 3, 2026`.
        joints = [at for at in range(1, len(word)) if word[at].isupper() and word[at - 1].islower()]
        return self._month(word[joints[-1] :]) if joints else 0

    def _at(self, text: str, tokens: Sequence[_DateToken], index: int) -> Iterator[DateMatch]:
        first = tokens[index]
        if len(first.text) in (8, 12, 14) and first.number > 0:
            if day := _date(*(int(first.text[a:b]) for a, b in ((0, 4), (4, 6), (6, 8)))):
                yield DateMatch(day, first.start, first.end, "ymd")
        elif index + 2 < len(tokens):
            second, third = tokens[index + 1 : index + 3]
            gaps = text[first.end : second.start], text[second.end : third.start]
            if max(map(len, gaps)) > 2 * _MAX_FILLER_LENGTH or ":" in gaps[0] + gaps[1]:
                return
            for form, year, month, number in self._interpretations(first, second, third, gaps):
                if day := _date(year, month, number):
                    yield DateMatch(day, first.start, third.end, form)

    def _interpretations(
        self, first: _DateToken, second: _DateToken, third: _DateToken, gaps: tuple[str, str]
    ) -> Iterator[tuple[str, int, int, int]]:
        if third.number < 0:
            return
        if first.number < 0:
            yield "named", third.number, self._month(first.text), second.number
        elif second.number < 0:
            year, number = (first, third) if len(first.text) == 4 else (third, first)
            yield "named", year.number, self._month(second.text), number.number
        elif len(first.text) == 4:
            if gaps[0].strip() and gaps[1].strip():
                yield "ymd", first.number, second.number, third.number
        elif gaps[0].strip() == gaps[1].strip() in ("/", ".", "-", "|"):
            yield from self._numeric(first.number, second.number, third, gaps[0].strip())

    def _numeric(self, a: int, b: int, last: _DateToken, sign: str) -> Iterator[tuple[str, int, int, int]]:
        form, year = "numeric", last.number
        if len(last.text) == 2:
            form, year = "short", year + (2000 if year < 69 else 1900)  # POSIX's pivot.
        if _is_month_first(self._locales[0]) and sign != ".":
            a, b = b, a
        if b > 12:
            a, b = b, a
        yield form, year, b, a
        if self._either_order and a != b and a <= 12:
            yield "swapped", year, a, b


def iso_date(text: str) -> date | None:
    """Return the day with which an ISO 8601 text starts, or None."""
    try:
        day = date.fromisoformat(text[:10])
    except ValueError:
        return None
    return _date(day.year, day.month, day.day)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        found = date(year, month, day)
    except ValueError:
        return None
    # The Unix epoch is what a template prints for no date.
    return found if year in _YEARS and found != date(1970, 1, 1) else None
