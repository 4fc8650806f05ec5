"""Labelled pages, segmented once for all the models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from apura.contracts.article import Article, Source
from apura.hygiene.letters import Floats
from apura.hygiene.parse.document import Document, read_extractor, read_page
from apura.hygiene.parse.extractor_output import EXTRACTORS
from apura.hygiene.parse.layout import RawBlock
from apura.hygiene.parse.markup import Markup
from apura.hygiene.parse.overlap import Stream
from apura.hygiene.selection.alignment import visible_texts
from apura.hygiene.selection.candidate import BlockCandidate
from training.hygiene.corpus import PORTALS, RECOMPOSED, fold_of
from training.hygiene.gold import AGREED_WEIGHT, Row, targets

# Model-written pages are easier and more alike than real ones.
WRITTEN_WEIGHT = 0.4
_JUDGED_WEIGHT = 0.7


@dataclass
class Example:
    row: Row
    page: Document
    extractors: list[Document]

    @property
    def fold(self) -> int:
        return fold_of(self.row)

    @property
    def is_written(self) -> bool:
        return self.row["set"] in (PORTALS, RECOMPOSED)

    @property
    def is_recomposed(self) -> bool:
        return self.row["set"] == RECOMPOSED

    @property
    def verdict(self) -> str:
        return self.row.get("verdict", "article")

    def targets(self, blocks: list[RawBlock], judged: Sequence[BlockCandidate] = ()) -> tuple[Floats, Floats]:
        """Between snippets, the page model's `judged` blocks fill in, or else the extractors."""
        guesses = np.zeros((2, len(blocks)))
        if "body" not in self.row and self.extractors:
            stream = Stream([block.text for block in blocks])
            votes = np.mean([stream.find_in(each.stream)[0] > 0.5 for each in self.extractors], axis=0)
            guesses = np.array((votes, AGREED_WEIGHT * ((votes == 0) | (votes == 1))))
            if judged:
                shares, homes = stream.match(Stream(visible_texts(judged)))
                scores = np.array([each.score for each in judged])[homes]
                guesses = np.where(shares > 0.5, (scores, np.full(len(blocks), _JUDGED_WEIGHT)), guesses)
        wanted, weights = targets(self.row, blocks, *guesses)
        return wanted, weights * (WRITTEN_WEIGHT if self.is_written else 1)


def examples_of(rows: Iterable[Row]) -> list[Example]:
    examples = []
    for row in rows:
        article = Article(url=row["url"], selected_extractor=Source.PAGE, **row.pop("outputs"))
        page = read_page(Markup(row.pop("html")), article.url)
        page.tree = None  # The trees of all pages would not fit in memory.
        extractors = (read_extractor(article, source) for source in EXTRACTORS)
        if page.texts:
            examples.append(Example(row, page, [each for each in extractors if each.texts]))
    return examples
