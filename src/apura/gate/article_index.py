"""Index an article's headline and kept blocks once, for every profile that searches them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, wraps
from itertools import accumulate, islice
from operator import itemgetter
from typing import Any, Concatenate, ParamSpec, TypeVar

from apura.contracts.blocks import TITLE_ID, BlockKind
from apura.contracts.decisions import Evidence
from apura.contracts.errors import ApuraError, ErrorCode
from apura.gate.names import Haystack, Name
from apura.hygiene.cleaned import Cleaned
from apura.language.segment import Span, sentences

# Languages in Latin letters that decline names. In the others, `Natural` is no form of `Natura`.
_DECLINING = frozenset({"bs", "cs", "et", "eu", "fi", "hr", "hu", "is", "lt", "lv", "pl", "sk", "sl", "sr"})
# How much of an endless sentence is quoted on each side of a name.
_MAX_QUOTE_SIDE = 300
# News states its subject first. A Chinese character says, and costs, about as much as three letters.
OPENING_BYTES = 420
_ASIDES = (BlockKind.IMAGE, BlockKind.CAPTION, BlockKind.CODE)

P = ParamSpec("P")
T = TypeVar("T")


class Passage(Haystack):
    """The headline or one block."""

    def __init__(self, block_id: str, kind: BlockKind, text: str, declines: bool) -> None:
        super().__init__(text, declines)
        self.block_id = block_id
        self.kind = kind

    @cached_property
    def sentences(self) -> list[Span]:
        return sentences(self.text)

    def around(self, start: int, end: int) -> tuple[int, Evidence]:
        """Return the start and the quote of a span's sentence. `Yahoo! Japan` runs over two."""
        first = opening = self.sentences[bisect_right(self.sentences, start, key=itemgetter(0)) - 1][0]
        last = close = self.sentences[bisect_left(self.sentences, end, key=itemgetter(0)) - 1][1]
        if first < start - _MAX_QUOTE_SIDE:
            first = max(self.text.find(" ", start - _MAX_QUOTE_SIDE, start) + 1, start - _MAX_QUOTE_SIDE)
        if last > end + _MAX_QUOTE_SIDE:
            space = self.text.rfind(" ", end, end + _MAX_QUOTE_SIDE)
            last = space if space >= 0 else end + _MAX_QUOTE_SIDE
        return first, Evidence(
            block_id=self.block_id,
            quote=self.text[first:last],
            cut_start=first > opening,
            cut_end=last < close,
        )


@dataclass(frozen=True, slots=True)
class NameMatch:
    """Where a name is written. `start` and `end` count characters from the start of `sentence`."""

    evidence: Evidence
    """Its sentence, as a quote."""
    start: int
    end: int
    passage: int
    """The passage's number in the index."""
    sentence_start: int
    """Where the sentence starts in its block."""
    spelling: Name

    @property
    def block_id(self) -> str:
        return self.evidence.block_id

    @property
    def sentence(self) -> str:
        return self.evidence.quote

    @property
    def written(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def span(self) -> Span:
        """Where the name is in its block."""
        return self.sentence_start + self.start, self.sentence_start + self.end


class ArticleIndex:
    """An article's passages, with a cache for all that is derived from them."""

    def __init__(self, passages: tuple[Passage, ...]) -> None:
        self.passages = passages
        self.letters = "\n".join(passage.letters for passage in passages)
        self.memo: dict[Hashable, Any] = {}

    @cached_property
    def headline(self) -> str:
        return next((each.text for each in self.passages[:1] if each.block_id == TITLE_ID), "")

    @cached_property
    def opening(self) -> list[Evidence]:
        """The headline and the first sentences."""
        quotes, room = [], OPENING_BYTES
        for sentence in self.running_text():
            quotes.append(sentence)
            if (room := room - len(sentence.quote.encode())) <= 0:
                break
        return quotes

    def find(self, name: Name) -> Iterator[NameMatch]:
        """Yield every match of a name, in reading order."""
        for number in self._passages_with(name.anchor):
            passage = self.passages[number]
            for start, end in passage.find(name):
                first, sentence = passage.around(start, end)
                yield NameMatch(sentence, start - first, end - first, number, first, name)

    def running_text(self, passage: int = 0, start: int = 0) -> Iterator[Evidence]:
        """Yield the sentences from a position on, without captions and code. Endless ones are cut."""
        for number in range(passage, len(self.passages)):
            each = self.passages[number]
            if each.kind not in _ASIDES or self._has_only_asides:
                skipped = bisect_left(each.sentences, start, key=itemgetter(0)) if number == passage else 0
                for first, _ in islice(each.sentences, skipped, None):
                    yield each.around(first, first + 1)[1]

    @cached_property
    def _has_only_asides(self) -> bool:
        return all(each.kind in _ASIDES for each in self.passages)

    def _passages_with(self, letters: str) -> Iterator[int]:
        """Yield the numbers of the passages that hold these letters, without reading the others."""
        at = self.letters.find(letters)
        while at >= 0:
            number = bisect_right(self._ends, at)
            yield number
            at = self.letters.find(letters, self._ends[number])

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(passage.letters) + 1 for passage in self.passages))


def cached_per_article(
    function: Callable[Concatenate[ArticleIndex, P], T],
) -> Callable[Concatenate[ArticleIndex, P], T]:
    """Cache a function's results in the index, so that they last as long as it does."""

    @wraps(function)
    def cached(index: ArticleIndex, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (function, args, *kwargs.items())
        if key not in index.memo:
            index.memo[key] = function(index, *args, **kwargs)
        result: T = index.memo[key]
        return result

    return cached


class _IdentityKey:
    """A cache key by identity, since hashing a `Cleaned` would cost more than checking a profile."""

    def __init__(self, cleaned: Cleaned) -> None:
        self.cleaned = cleaned

    def __hash__(self) -> int:
        return id(self.cleaned)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _IdentityKey) and other.cleaned is self.cleaned


def index_article(cleaned: Cleaned) -> ArticleIndex:
    """Return the article's index. The same `Cleaned` object gets the same index."""
    if not isinstance(cleaned, Cleaned):
        message = f"expected what `clean` or `Cleaned.from_text` gives, not {type(cleaned).__name__}"
        raise ApuraError(ErrorCode.INVALID_INPUT, message)
    return _build_index(_IdentityKey(cleaned))


@lru_cache(maxsize=4)
def _build_index(key: _IdentityKey) -> ArticleIndex:
    cleaned = key.cleaned
    declines = (cleaned.language or "").partition("-")[0].lower() in _DECLINING
    title = [Passage(TITLE_ID, BlockKind.HEADING, cleaned.title, declines)] if cleaned.title else []
    blocks = [Passage(block.id, block.kind, block.text, declines) for block in cleaned.blocks if block.text]
    return ArticleIndex((*title, *blocks))
