"""Sentences of real news, with their model-made labels.

`examples/news.txt` holds no text. A line has a language, an article's ID, and for each sentence its offsets
in the title and paragraphs joined by line breaks, and its labels:

- `major`, `minor` or `routine`, with a type: it states a new event; `denied` if it was called off.
  A market wrap and a share's move of under 5% are `routine`;
- `detail`: more on the article's event; `history`: an earlier event; `talk`: opinion, advice or a roundup;
- `none`: it is not about business.

The sentences are an article's first two and one or two that look most like an event, or its headline alone.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from apura.distill.tiers.context import ItemOpening, SentenceContext, sentence_context
from apura.language.trimming import trim_credits
from training.datasets import read_set
from training.signals.written import EXAMPLES, LANGUAGES

_LEAD_LENGTH = 220
OPENING = ItemOpening(0, 1, is_article=True)


@dataclass(frozen=True)
class NewsSentence:
    article: str
    language: str
    text: str
    context: SentenceContext
    labels: list[str]
    unread_lead: str
    """The start of the article, if only its headline has a label."""


def is_held_out(article: str) -> bool:
    """A fifth of the articles only measure."""
    return zlib.crc32(article.encode()) % 5 == 0


def labelled_articles(name: str = "news") -> dict[str, str]:
    """Return each article's labels, by its language and ID."""
    return dict(line.split(": ") for line in (EXAMPLES / f"{name}.txt").read_text().splitlines())


def labelled_rows(shared: Path, name: str) -> Iterator[tuple[dict, str, list[list[str]]]]:
    """Yield each labelled article's row and whole text, and the fields of each of its labelled sentences."""
    lines = labelled_articles(name)
    for language in LANGUAGES:
        for row in read_set(shared, f"text-{language}"):
            if listed := lines.get(f"{language} {row['id']}"):
                yield (
                    row,
                    "\n".join([row["title"], *row["paragraphs"]]),
                    [*map(str.split, listed.split(", "))],
                )


def news_sentences(shared: Path) -> Iterator[NewsSentence]:
    for row, whole, listed in labelled_rows(shared, "news"):
        year = int((row["date"] or "0")[:4])
        lead = "" if listed[1:] else trim_credits(row["paragraphs"][0][:_LEAD_LENGTH], is_headline=False)
        for at, (span, *labels) in enumerate(listed):
            text = " ".join(whole[slice(*map(int, span.split("-")))].split())
            text = trim_credits(text, is_headline=not at)
            yield NewsSentence(
                row["id"], row["lang"], text, sentence_context(text, at, OPENING, year), labels, lead
            )
