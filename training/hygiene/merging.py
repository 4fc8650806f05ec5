"""Train the merge model, for any mix of sources that an article may carry."""

from random import Random

import numpy as np

from apura.hygiene.parse.document import Document
from apura.hygiene.selection.page import judge_page
from apura.hygiene.selection.selector import merge_of, usable
from training.hygiene.examples import Example
from training.hygiene.folds import CAUTIOUS, Folds, Rows

_OTHER_MIX_WEIGHT = 0.4


def mixes(example: Example, random: Random) -> list[list[Document]]:
    """Return every extractor, one alone, and some other mix. The first of each is the selected one."""
    if not example.extractors:
        return []
    shuffled = random.sample(example.extractors, len(example.extractors))
    some = random.sample(shuffled, random.randint(1, len(shuffled)))
    other = random.choice(
        (shuffled[-2:], [*some, example.page], [*some, example.page], [example.page, *some])
    )
    return [shuffled, [random.choice(shuffled)], usable(other, other[0].source)]


def train_merge(examples: list[Example], folds: Folds) -> None:
    rows, random = Rows(), Random(0)
    for example in examples:
        if example.verdict == "not_article":
            continue
        weights = folds.held_out[example.fold]
        page = judge_page(example.page, weights)
        for number, documents in enumerate(mixes(example, random)):
            merge = merge_of(documents, page if any(each is example.page for each in documents) else None)
            wanted, importance = example.targets([candidate.raw for candidate in merge.open], page.candidates)
            importance *= _OTHER_MIX_WEIGHT if number else 1
            chances = np.clip(importance * np.where(wanted > 0.5, 1, 4), 0.05, 1)
            rows.add_sample(merge.features(weights), wanted, importance, example.fold, chances)
    folds.fit_trees("merge", rows, 160, learning_rate=0.08, feature_fraction=0.2, **CAUTIOUS)
