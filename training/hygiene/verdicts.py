"""The models that give a page its verdict, and that expect its error."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
from scipy import sparse

from apura.contracts.blocks import Verdict
from apura.hygiene.letters import Floats
from apura.hygiene.model.scoring import Scored
from apura.hygiene.model.summary import error_features, paywall_rows, verdict_features, wall_rows
from apura.hygiene.overlap import Stream
from apura.hygiene.selection import Selection, judge, select
from training.hygiene.derived import derived_pages
from training.hygiene.examples import Example
from training.hygiene.folds import Folds, Rows
from training.hygiene.linear import bag_matrix

_UNSURE_SHARE = 0.22


@dataclass
class Case:
    example: Example
    selection: Selection
    verdict: Verdict
    is_derived: bool = False


def train_verdicts(examples: list[Example], folds: Folds) -> None:
    cases = list(_cases(examples, folds))
    _train_table("wall_words", cases, wall_rows, Verdict.NOT_ARTICLE, folds)
    # A page cut by us has no notice to learn from.
    uncut = [case for case in cases if not case.is_derived and case.verdict is not Verdict.NOT_ARTICLE]
    _train_table("paywall_words", uncut, paywall_rows, Verdict.PARTIAL, folds)
    rows = Rows()
    for case in cases:
        features = verdict_features(case.selection, folds.held_out[case.example.fold])
        rows.add(features, [list(Verdict).index(case.verdict)], [1.0], case.example.fold)
    folds.fit_trees(
        "verdict", rows, 100, objective="multiclass", num_class=len(Verdict), num_leaves=6,
        learning_rate=0.08, min_data_in_leaf=10, lambda_l2=3, feature_fraction=0.4,
    )  # fmt: skip
    _train_error(
        [case for case in uncut if "body" in case.example.row and not case.example.is_written], folds
    )


def _cases(examples: list[Example], folds: Folds) -> Iterator[Case]:
    random = Random(0)
    for example in examples:
        weights = folds.held_out[example.fold]
        mixes = [[example.page]]
        if example.extractors:
            mixes.append(random.sample(example.extractors, random.choice((1, len(example.extractors)))))
        for documents in mixes:
            yield Case(
                example, select(documents, judge(documents, weights), weights), Verdict(example.verdict)
            )
        for page, verdict in () if example.is_written else derived_pages(example, random):
            yield Case(example, select([page], judge([page], weights), weights), Verdict(verdict), True)


def _train_table(
    name: str, cases: list[Case], weigh: Callable[[Scored], Floats], verdict: Verdict, folds: Folds
) -> None:
    rows = Rows()
    for case in cases:
        scored = (case.selection.page or case.selection).scored
        bag = sparse.csr_matrix(weigh(scored).astype(np.float32)) @ bag_matrix(scored.texts.bag)
        rows.add(bag, [case.verdict is verdict], [1.0], case.example.fold)
    folds.fit_table(name, [sparse.vstack(rows.features, "csr")], rows, penalty=0.05)


def _train_error(cases: list[Case], folds: Folds) -> None:
    rows = Rows()
    for case in cases:
        rows.add(error_features(case.selection), [_error(case)], [1.0], case.example.fold)
    width = rows.features[0].shape[1]
    folds.fit_trees(
        "error", rows, 120, num_leaves=4, learning_rate=0.04, min_data_in_leaf=40, lambda_l2=1,
        feature_fraction=0.6, monotone_constraints=[1, 1, 1, 1, -1] + [0] * (width - 5),
    )  # fmt: skip
    expected = [
        folds.held_out[case.example.fold].error.predict(features)[0]
        for case, features in zip(cases, rows.features, strict=True)
        if case.selection.page
    ]
    folds.save("unsure_above", np.quantile(expected, 1 - _UNSURE_SHARE))


def _error(case: Case) -> float:
    """One less the F1 of the kept letters."""
    kept = Stream(
        [" ".join(each.piece.text for each in case.selection.candidates if each.kept and each.is_prose)]
    )
    gold = Stream([case.example.row["body"]])
    common = min(gold.find_in(kept)[0][0] * gold.sizes[0], kept.sizes[0])
    return 1 - 2 * common / (gold.sizes[0] + kept.sizes[0])
