"""Decide whether a page is an article, a teaser or neither, and estimate the confidence."""

from dataclasses import replace
from typing import NamedTuple

from apura.contracts.blocks import Block, BlockKind, Verdict
from apura.hygiene.letters import read_letters
from apura.hygiene.model.columns import matrix
from apura.hygiene.model.summary import error_columns, verdict_columns
from apura.hygiene.model.tokens import word_bag
from apura.hygiene.model.weights import Weights
from apura.hygiene.selection.candidate import BlockReason
from apura.hygiene.selection.selector import Selection

# Losing a real article costs more than passing a wall on to the gate, which seldom lets one through.
_REJECT, _TEASER = 0.65, 0.5
_SURE = 0.85
# About one paragraph of an article in a thousand scores as much.
_NOTICE, _NOTICE_BLOCKS = 3.0, 3


class PageAssessment(NamedTuple):
    verdict: Verdict
    confidence: float
    unsure: bool


def assess(selection: Selection, weights: Weights) -> PageAssessment:
    """Return the page's verdict, the confidence in its text, and whether an LLM should review it."""
    if selection.page and selection.page.is_declared:
        # The models would judge the empty shell, not the text that it declares.
        return PageAssessment(Verdict.ARTICLE, _SURE, False)
    features = matrix(verdict_columns(selection, weights), 1)
    rejected = float(weights.rejection.predict(features)[0])
    if rejected > _REJECT:
        return PageAssessment(Verdict.NOT_ARTICLE, round(rejected, 4), rejected < _SURE)
    error = float(weights.error.predict(matrix(error_columns(selection), 1))[0])
    return PageAssessment(
        Verdict.PARTIAL if weights.teaser.predict(features)[0] > _TEASER else Verdict.ARTICLE,
        round((1 - error) * (1 - rejected), 4),
        error > weights.unsure_above or 1 - rejected < _SURE,
    )


def drop_notice(blocks: list[Block], weights: Weights) -> None:
    """Drop a teaser's last paragraphs, in place, if their words are those of a paywall notice."""
    kept = [index for index, block in enumerate(blocks) if block.kept and block.kind is not BlockKind.IMAGE]
    if last := kept[1:][-_NOTICE_BLOCKS:]:
        scores = word_bag(read_letters([blocks[index].text for index in last])).scores(weights.paywall_words)
        for index, score in zip(last, scores.tolist(), strict=True):
            if score > _NOTICE:
                blocks[index] = replace(blocks[index], kept=False, reason=BlockReason.BOILERPLATE.value)
