"""Train the models that give a page its verdict and estimate its error."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from random import Random

import numpy as np

from apura.contracts.blocks import Verdict
from apura.hygiene.model.columns import Columns, matrix
from apura.hygiene.model.summary import error_columns, verdict_columns
from apura.hygiene.parse.document import Document
from apura.hygiene.parse.overlap import Stream
from apura.hygiene.selection.selector import Selection, judge, select
from training import page_labels
from training.hygiene.corpus import TRAIN
from training.hygiene.derived import derived_pages
from training.hygiene.examples import Example, examples_of
from training.hygiene.folds import Folds, Rows
from training.hygiene.notices import train_notice_words
from training.hygiene.recomposed import recomposed_pages
from training.hygiene.stock import stocks_of

_UNSURE_SHARE = 0.22
# Most cases are model-written or cut from other pages, so real, whole pages weigh more.
_REAL_WEIGHTS = {Verdict.ARTICLE: 2, Verdict.NOT_ARTICLE: 3}
_MORE_TRAPS = (
    "wall", "wall", "wall", "listing", "listing", "flat_listing", "paywall", "plain", "box_after", "newsroom",
)  # fmt: skip
_MORE_PAGES = (_MORE_TRAPS, ("paywall", "promotion"), ("paywall", "promotion", "promotion"))
# Which way each feature may push. There are too few real walls and teasers for the trees to find it out.
_REJECTION = {
    **dict.fromkeys(
        ("wall", "wall_title", "noindex", "in_dialog", "controls_after", "teasers", "linked_headings"), 1
    ),
    **dict.fromkeys(
        ("size", "typed_article", "og_article", "dated", "headline_size", "headline_in_article"), -1
    ),
    **dict.fromkeys(("story_links_inside", "under_links", "typed_listing", "cut_short"), 1),
    **dict.fromkeys(("longest_run", "largest_group", "title_words"), -1),
}
# The teaser model reads only these. With the others, it takes any short story for a teaser.
_TEASER = {
    **dict.fromkeys(("paywall", "paywall_total", "locked"), 1),
    **dict.fromkeys(("size", "blocks", "stories", "story_links_inside"), -1),
    **dict.fromkeys(("last", "shown", "controls_after", "sentences", "in_dialog", "cut_short"), 0),
    **dict.fromkeys(("longest", "longest_run", "words", "wall"), 0),
}
_ERROR = {"expected": 1, "extra": 1, "missed": 1, "undecided": 1, "best_score": -1}


@dataclass
class Case:
    example: Example
    verdict: Verdict
    columns: Columns
    weight: float
    error: tuple[Columns, float] | None


def train_verdicts(examples: list[Example], folds: Folds, shared: Path) -> None:
    stocks = stocks_of([example for example in examples if not example.is_recomposed])
    train_notice_words(examples, stocks, folds)
    rows = (row for seed, traps in enumerate(_MORE_PAGES, 1) for row in recomposed_pages(stocks, traps, seed))
    real = chain(page_labels.articles(shared), page_labels.not_articles(shared))
    more = examples_of(row | {"outputs": {}} for row in chain(rows, real))
    fit_verdicts(list(_cases([*examples, *more], folds)), folds)


def fit_verdicts(cases: list[Case], folds: Folds) -> None:
    articles = [case for case in cases if case.verdict is not Verdict.NOT_ARTICLE]
    settings = {"num_leaves": 8, "learning_rate": 0.05}
    rows = _labelled(cases, Verdict.NOT_ARTICLE)
    _fit(folds, "rejection", rows, _REJECTION, 350, feature_fraction=0.3, min_data_in_leaf=40, **settings)
    usable = [float(name in _TEASER) for name in cases[0].columns]
    rows = _labelled(articles, Verdict.PARTIAL)
    settings |= {"feature_fraction": 0.7, "min_data_in_leaf": 15}
    _fit(folds, "teaser", rows, _TEASER, 250, feature_contri=usable, **settings)

    rows = [(*case.error, 1.0, case.example.fold) for case in cases if case.error]
    _fit(
        folds,
        "error",
        rows,
        _ERROR,
        120,
        num_leaves=4,
        learning_rate=0.04,
        min_data_in_leaf=40,
        feature_fraction=0.4,
    )
    expected = [
        folds.held_out[fold].error.predict(matrix(row, 1))[0] for row, *_, fold in rows if row["has_page"]
    ]
    folds.save("unsure_above", np.quantile(expected, 1 - _UNSURE_SHARE))


def _labelled(cases: list[Case], verdict: Verdict) -> list[tuple]:
    return [(case.columns, case.verdict is verdict, case.weight, case.example.fold) for case in cases]


def _fit(
    folds: Folds,
    name: str,
    labelled: list[tuple],
    directions: dict[str, int],
    rounds: int,
    **settings: object,
) -> None:
    rows = Rows()
    for columns, wanted, weight, fold in labelled:
        rows.add(matrix(columns, 1), [float(wanted)], [weight], fold)
    constraints = [directions.get(column, 0) for column in labelled[0][0]]
    folds.fit_trees(name, rows, rounds, monotone_constraints=constraints, lambda_l2=2, **settings)


def _cases(examples: list[Example], folds: Folds) -> Iterator[Case]:
    random = Random(0)
    for example in examples:
        weights = folds.held_out[example.fold]
        for documents, verdict, is_whole in _views(example, random):
            selection = select(documents, judge(documents, weights), weights)
            columns = verdict_columns(selection, weights)
            is_unread = example.is_recomposed and verdict is Verdict.PARTIAL
            if example.is_written and verdict is not Verdict.ARTICLE and not is_unread:
                _fade_notices(columns, random)
            has_gold = is_whole and "body" in example.row and not example.is_written
            error = (error_columns(selection), _error(example, selection)) if has_gold else None
            is_real = is_whole and selection.page is not None and not example.is_written
            yield Case(example, verdict, columns, _REAL_WEIGHTS[verdict] if is_real else 1, error)


def _views(example: Example, random: Random) -> Iterator[tuple[list[Document], Verdict, bool]]:
    """Yield the page, some of its extractors' outputs, and the pages derived from it."""
    yield [example.page], Verdict(example.verdict), True
    if extractors := example.extractors:
        yield random.sample(extractors, random.choice((1, len(extractors)))), Verdict(example.verdict), True
        if random.random() < 0.4:  # Some callers pass an extractor's text alone.
            untitled = replace(random.choice(extractors), title="", description="")
            yield [untitled], Verdict(example.verdict), False
    for page, verdict in derived_pages(example, random) if example.row["set"] in TRAIN else ():
        yield [page], Verdict(verdict), False


def _fade_notices(columns: Columns, random: Random) -> None:
    """Lower the notice scores: the word tables were trained on these notices, and would overrate them."""
    share = random.uniform(0.15, 1)
    for name in ("wall", "wall_title", "paywall", "paywall_total"):
        columns[name] = min(columns[name], columns[name] * share)
    columns["wall"] -= random.uniform(0, 1.2)


def _error(example: Example, selection: Selection) -> float:
    """Return one minus the F1 of the kept letters."""
    kept = Stream([" ".join(each.raw.text for each in selection.candidates if each.kept and each.is_prose)])
    gold = Stream([example.row["body"]])
    common = min(gold.find_in(kept)[0][0] * gold.sizes[0], kept.sizes[0])
    return 1 - 2 * common / (gold.sizes[0] + kept.sizes[0])
