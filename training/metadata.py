"""Rebuild the metadata chooser's weights: `python -m training.metadata ../shared`."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import lightgbm
import numpy as np
from scipy import sparse

from apura.contracts.metadata import MetadataField
from apura.hygiene.metadata.agreed import agreed_authors, agreed_date, agreed_title
from apura.hygiene.metadata.authors import author_options
from apura.hygiene.metadata.choose import pick
from apura.hygiene.metadata.dates import date_options
from apura.hygiene.metadata.model import WORDING, OptionScorer, matrix
from apura.hygiene.metadata.options import Options, ScoredOption
from apura.hygiene.metadata.titles import title_options
from training.hygiene import linear
from training.hygiene.corpus import FOLDS, fold_of
from training.metadata_examples import Example, examples
from training.trees import export

SETTINGS = {
    "objective": "binary", "learning_rate": 0.11, "num_leaves": 22, "min_data_in_leaf": 15,
    "feature_fraction": 0.3, "lambda_l2": 5, "max_bin": 63, "num_threads": 1, "force_row_wise": True,
    "deterministic": True, "seed": 0, "verbose": -1,
}  # fmt: skip
ROUNDS = {MetadataField.TITLE: 130, MetadataField.DATE: 130, MetadataField.AUTHOR: 140}
# A feature seen on fewer sites than these would be a rule for those sites.
MIN_SITES, MIN_WORD_SITES = 10, 4
# The features that name a word or a class. For authors, a linear model sums them into one.
WORDS = (
    "before:", "after:", "word_before:", "word_after:", "lead:", "above:", "below:", "first:", "word:",
    "own:", "outer:", "marked:", "marked_outer:", "href:",
)  # fmt: skip
MIN_WORD_WEIGHT = 0.08
# Which way these features may push a score, so that a rare layout cannot reverse them.
DIRECTIONS = {WORDING: 1, "words_in_body": 1, "fewer_in_body": -1, "rarest_in_menus": -1}
# Real Portuguese and Spanish pages are few, and matter most.
SET_WEIGHTS = {"pt": 2, "es": 2}
WRITTEN_WEIGHT = 0.5
# Model-written bylines stand in for the real ones that a language lacks.
BYLINE_WEIGHTS = {"pt": 0.4, "es": 0.2, "en": 0.15}

Candidates = tuple[list[ScoredOption], Options]
"""What is chosen without the model, if anything, and the options that the model would score."""


class Task:
    """One field's options on every example, as a table to learn from."""

    def __init__(
        self, field: MetadataField, examples: Sequence[Example], candidates: Sequence[Candidates]
    ) -> None:
        self.field, self.examples = field, examples
        self.agreed, self.options = zip(*candidates, strict=True)
        options = self.options
        sizes = [len(each) for each in options]
        self.names = self._common_features()
        columns = {name: column for column, name in enumerate(self.names)}
        self.rows = sparse.vstack([sparse.csr_matrix(matrix(each, columns)) for each in options], "csr")
        labels = [example.labels(field, each) for example, each in zip(examples, options, strict=True)]
        self.labels = np.concatenate(labels)
        self.weights = np.array(
            [
                0
                if field is MetadataField.AUTHOR and example.is_credit(key) and not label
                else self._weight(example)
                for example, each, own in zip(examples, options, labels, strict=True)
                for key, label in zip(each, own, strict=True)
            ]
        )
        # A label that contradicts an agreed value mostly names an update, or a title for search engines.
        is_doubtful = [
            bool(agreed) and not example.is_right(field, [each.option.value for each in agreed])
            for example, agreed in zip(examples, self.agreed, strict=True)
        ]
        self.weights[np.repeat(is_doubtful, sizes)] = 0
        if field is MetadataField.AUTHOR:
            # A name that no option spells was mostly read in a script or a profile, and rules out no option.
            is_absent = [
                bool(each.gold(field)) and not any(own) for each, own in zip(examples, labels, strict=True)
            ]
            self.weights[np.repeat(is_absent, sizes)] = 0
        self.folds = np.repeat([fold_of(example.row) for example in examples], sizes)
        self._ends = np.cumsum(sizes)[:-1]
        self.words = self._sum_words() if field is MetadataField.AUTHOR else {}

    def _common_features(self) -> list[str]:
        sites = defaultdict(set)
        for example, options in zip(self.examples, self.options, strict=True):
            for name in set(options.shared).union(*(option.features for option in options.values())):
                sites[name].add(example.row["site"])
        fewest = MIN_WORD_SITES if self.field is MetadataField.AUTHOR else MIN_SITES
        return sorted(
            name
            for name, seen in sites.items()
            if len(seen) >= (fewest if name.startswith(WORDS) else MIN_SITES)
        )

    def _sum_words(self) -> dict[str, float]:
        """Replace the words' columns with one of out-of-fold sums, and return the weights to ship."""
        is_word = np.array([name.startswith(WORDS) for name in self.names])
        flags = self.rows.multiply(self.rows.max(axis=0).toarray() <= 1).tocsr()
        sums = np.zeros(len(self.labels))
        for fold in range(FOLDS + 1):
            held = self.folds == fold
            table = linear.fit([flags[~held]], self.labels[~held], self.weights[~held], penalty=2)
            table *= is_word & (abs(table) >= MIN_WORD_WEIGHT)
            sums[held] = self.rows[held] @ table
        words = {self.names[column]: round(float(table[column]), 2) for column in np.flatnonzero(table)}
        self.rows = sparse.hstack([self.rows[:, np.flatnonzero(~is_word)], sums[:, None]], "csr")
        self.names = [*(name for name in self.names if not name.startswith(WORDS)), WORDING]
        for option, total in zip((o for each in self.options for o in each.values()), sums, strict=True):
            option.features[WORDING] = total
        return words

    def _weight(self, example: Example) -> float:
        if not example.is_labelled(self.field):
            return 0
        if example.row["set"] == "written":
            return (
                BYLINE_WEIGHTS[example.row["lang"]] if self.field is MetadataField.AUTHOR else WRITTEN_WEIGHT
            )
        return SET_WEIGHTS.get(example.row["set"], 1 if example.view == "page" else 0.5)

    def _train(self, data: lightgbm.Dataset, names: Sequence[str]) -> lightgbm.Booster:
        constraints = [DIRECTIONS.get(name, 0) for name in names]
        return lightgbm.train(SETTINGS | {"monotone_constraints": constraints}, data, ROUNDS[self.field])

    @cached_property
    def _data(self) -> lightgbm.Dataset:
        return lightgbm.Dataset(self.rows, self.labels, weight=self.weights, params=SETTINGS).construct()

    @cached_property
    def _held_out_models(self) -> list[lightgbm.Booster]:
        splits = (np.flatnonzero((self.folds != fold) & (self.weights > 0)) for fold in range(FOLDS))
        return [self._train(self._data.subset(taken), self.names) for taken in splits]

    @cached_property
    def held_out_scores(self) -> list[list[float]]:
        """For each example, the scores of a model that never saw its site."""
        scores = np.zeros(len(self.labels))
        for fold, model in enumerate(self._held_out_models):
            held = self.folds == fold
            scores[held] = model.predict(self.rows[held], num_threads=1)
        return [each.tolist() for each in np.split(scores, self._ends)]

    def held_out_choices(self) -> list[list[ScoredOption]]:
        """For each example, what is chosen when the model never saw its site."""
        parts = zip(self.agreed, self.options, self.held_out_scores, strict=True)
        return [agreed or pick(self.field, options, scores) for agreed, options, scores in parts]

    def ship(self) -> None:
        """Train on every site, with the features that most folds used: each one costs time on every page."""
        uses = sum(model.feature_importance() > 0 for model in self._held_out_models)
        used, taken = np.flatnonzero(uses > FOLDS // 2), self.weights > 0
        data = lightgbm.Dataset(self.rows[taken][:, used], self.labels[taken], weight=self.weights[taken])
        scorer = OptionScorer(self.field)
        names = [self.names[column] for column in used]
        export(self._train(data, names), scorer.trees_path)
        saved = {"features": names, "words": self.words}
        scorer.names_path.write_text(json.dumps(saved, separators=(",", ":")) + "\n")


def tasks(examples: Sequence[Example]) -> Iterator[Task]:
    """Bylines and dates are found from the headline, so they learn from headlines chosen out of fold."""
    pages = (example.page() for example in examples)
    titles = Task(
        MetadataField.TITLE, examples, [(agreed_title(page), title_options(page)) for page in pages]
    )
    yield titles
    authors, dates = [], []
    for example, chosen in zip(examples, titles.held_out_choices(), strict=True):
        page = example.page()
        page.find_headline(chosen)
        authors.append((agreed_authors(page), author_options(page)))
        dates.append((agreed_date(page), date_options(page)))
    yield Task(MetadataField.DATE, examples, dates)
    yield Task(MetadataField.AUTHOR, examples, authors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds data/")
    for task in tasks(list(examples(parser.parse_args().shared))):
        task.ship()
