"""Choose the quotes that are shown as a decision's evidence."""

from collections.abc import Iterable

from apura.contracts.blocks import BlockKind
from apura.contracts.decisions import Evidence
from apura.gate.article_index import ArticleIndex
from apura.language.segment import words

_MAX_QUOTES = 3
_SAMPLED_CHARACTERS = 80


def top_quotes(ranked: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """Return the first three quotes that differ."""
    quotes: dict[str, Evidence] = {}
    for each in ranked:
        quotes.setdefault(each.quote, each)
        if len(quotes) == _MAX_QUOTES:
            break
    return tuple(quotes.values())


def statements(index: ArticleIndex, quotes: Iterable[Evidence]) -> list[Evidence]:
    """Leave out captions, credits and datelines, unless there is nothing else."""
    quotes = list(quotes)
    captions = {each.block_id for each in index.passages if each.kind in (BlockKind.IMAGE, BlockKind.CAPTION)}
    return [each for each in quotes if each.block_id not in captions and not is_label(each.quote)] or quotes


def is_label(quote: str) -> bool:
    """Whether it is only a timestamp or a few names, as `Berlin.` and `Foto: Vale/Divulgação` are.

    A longer one may hold one word in lower case, as in `Sede da Vale, Belo Horizonte`.
    """
    spans = words(quote[:_SAMPLED_CHARACTERS])
    if not any(quote[start].isalpha() for start, _ in spans):
        return True
    others = sum(not quote[start].isupper() for start, _ in spans)
    return len(spans) < 2 or (len(spans) <= 4 and not others) or (len(spans) in (5, 6) and others == 1)
