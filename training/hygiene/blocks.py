"""Train the models that score a page's blocks: two tables of token weights and two passes of trees."""

import numpy as np
from scipy import sparse

from apura.hygiene.model.scoring import Passes, plausible
from apura.hygiene.model.structure import PageFeatures
from training.hygiene.examples import Example
from training.hygiene.folds import CAUTIOUS, Folds, Rows
from training.hygiene.linear import ancestry_matrix, bag_matrix


def train_blocks(examples: list[Example], folds: Folds) -> None:
    examples = [example for example in examples if example.verdict != "not_article"]
    pages = [PageFeatures(example.page) for example in examples]
    gold = [(*example.targets(example.page.layout.blocks), example.fold) for example in examples]
    # Recomposed pages repeat real words under other labels, and their class names are noise.
    own = [index for index, example in enumerate(examples) if not example.is_recomposed]
    _train_tables([pages[index] for index in own], [gold[index] for index in own], folds)

    passes = [Passes(page, folds.held_out[fold]) for page, (_, _, fold) in zip(pages, gold, strict=True)]
    rows = Rows()
    for inputs, (wanted, weights, fold) in zip(passes, gold, strict=True):
        rows.add_sample(inputs.first, wanted, weights, fold, np.clip(weights / 0.4, 0.1, 1))
    folds.fit_trees("first_pass", rows, 50, learning_rate=0.22)

    rows = Rows()
    for inputs, (wanted, weights, fold) in zip(passes, gold, strict=True):
        scores = folds.held_out[fold].first_pass.predict(inputs.first).astype(float)
        taken = plausible(scores)
        chances = np.clip(weights[taken] / 0.2, 0.2, 1)
        rows.add_sample(inputs.second(scores), wanted[taken], weights[taken], fold, chances)
    folds.fit_trees("second_pass", rows, 120, learning_rate=0.1, feature_fraction=0.15, **CAUTIOUS)


def _train_tables(pages: list[PageFeatures], gold: list[tuple], folds: Folds) -> None:
    rows = Rows()
    for page, (wanted, weights, fold) in zip(pages, gold, strict=True):
        # Links are told by their being links. The tables are for what looks like prose.
        rows.add(None, wanted, weights * (1 - 0.8 * page.texts.linked), fold)
    words = sparse.vstack([bag_matrix(page.texts.bag)[: page.count] for page in pages], "csr")
    folds.fit_table("words", [words], rows, penalty=1)
    ancestry = sparse.block_diag([ancestry_matrix(page) for page in pages], "csr")
    names = sparse.vstack([bag_matrix(page.bag) for page in pages], "csr")
    folds.fit_table("labels", [ancestry, names], rows, penalty=3)
