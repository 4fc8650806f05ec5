"""Where a sentence stands in its document, and whether it speaks of an earlier year."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from apura.language.segment import fold, words

# A greeting, a byline or a table's cell states nothing.
_MIN_WORDS = 3
_MAX_HEADLINE_LENGTH = 250
_POSSIBLE_LEADS = 4
# In shares of the headline's wording, for each sentence that a lead comes later.
_LATER_LEAD_DOUBT = 0.12
_STEM_LENGTH = 5
_YEARS = range(1800, 2100)


class SentenceContext(NamedTuple):
    """The reader's inputs besides a sentence's text."""

    is_headline: bool
    is_first: bool
    """It is the first sentence of the running text."""
    is_in_article: bool
    """It is a later sentence of a text with a headline. There it is mostly detail or background."""
    is_list: bool
    """It is a headline of three or more parts, as a roundup has."""
    is_question: bool
    names_last_year: bool
    names_older_year: bool


class ItemOpening(NamedTuple):
    """The positions of the sentences in which an article tells its news."""

    headline: int | None
    lead: int | None
    is_article: bool


def find_opening(sentences: Sequence[str], *, is_continuation: bool = False) -> ItemOpening:
    """Find an item's headline and lead. An item that continues an article has neither."""
    if is_continuation:
        return ItemOpening(None, None, is_article=True)
    stating = (at for at, sentence in enumerate(sentences) if has_words(sentence))
    first = list(islice(stating, _POSSIBLE_LEADS + 1))
    if len(first) > 1 and _is_unfinished(sentences[first[0]]) and not all(map(_is_unfinished, sentences)):
        lead = _closest(sentences[first[0]], [sentences[at] for at in first[1:]])
        return ItemOpening(first[0], first[1 + lead], is_article=True)
    return ItemOpening(None, next(iter(first), None), is_article=False)


def _closest(headline: str, following: Sequence[str]) -> int:
    """Return which sentence repeats the headline, since a caption or a byline may come before the lead."""
    stems = [word[:_STEM_LENGTH] for word in fold(headline).split()]
    scores = [
        sum(stem in folded for stem in stems) - _LATER_LEAD_DOUBT * len(stems) * at
        for at, folded in enumerate(map(fold, following))
    ]
    return scores.index(max(scores))


def sentence_context(text: str, at: int, opening: ItemOpening, year: int | None) -> SentenceContext:
    """Describe the sentence at position `at` of a document that was written in `year`."""
    is_headline, is_first = at == opening.headline, at == opening.lead
    named = list(years_in(text))
    age = year - max(named) if year and named else 0
    is_in_article = opening.is_article and not is_headline and not is_first
    is_listing = is_headline and is_list(text)
    return SentenceContext(
        is_headline, is_first, is_in_article, is_listing, "?" in text or "？" in text, age == 1, age > 1
    )


def is_list(text: str) -> bool:
    """Return whether a text has three or more parts."""
    return text.count(", ") + text.count("; ") > 1


def years_in(text: str) -> Iterator[int]:
    """Yield the numbers in a text that look like years."""
    tokens = (token.strip(".,;:()") for token in text.split())
    return (int(each) for each in tokens if len(each) == 4 and each.isdecimal() and int(each) in _YEARS)


def has_words(sentence: str) -> bool:
    """Return whether a sentence has enough words to state something."""
    return sum(not sentence[start].isdecimal() for start, _ in words(sentence[:80])) >= _MIN_WORDS


def _is_unfinished(sentence: str) -> bool:
    return len(sentence) <= _MAX_HEADLINE_LENGTH and not sentence.rstrip("\"'”’»)").endswith((".", "。", "!"))
