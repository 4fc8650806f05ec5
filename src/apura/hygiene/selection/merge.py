"""Decide on the blocks of an article that carries extractors' outputs."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from apura.contracts.article import Source
from apura.contracts.blocks import BlockKind, ContainerKind
from apura.hygiene.letters import Flags
from apura.hygiene.model.agreement import Agreement
from apura.hygiene.model.columns import neighbours
from apura.hygiene.model.scoring import ScoredBlocks, smoothed
from apura.hygiene.model.text import Texts
from apura.hygiene.model.weights import Weights
from apura.hygiene.parse.document import Document
from apura.hygiene.parse.overlap import Stream
from apura.hygiene.selection.alignment import align_sources
from apura.hygiene.selection.candidate import BlockCandidate, BlockReason

# Page blocks that score lower, and that no extractor before the page kept, are not weighed again.
_MIN_RESTORABLE_SCORE = 0.03
_MIN_SHARE_HELD, _MIN_SHARE_RULED = 0.5, 0.95


class Merge:
    """The aligned blocks of all of an article's sources."""

    def __init__(
        self, sources: Mapping[Source, list[BlockCandidate]], documents: list[Document], selected: Source
    ) -> None:
        self._selected = selected
        self._page = sources.get(Source.PAGE, [])
        self.candidates = align_sources(sources, selected)
        texts = {source: _without_images(candidates) for source, candidates in sources.items()}
        self.open = _without_images(self.candidates)
        """The blocks that the model decides on."""
        if Source.PAGE in sources:
            self.open = [each for each in self.open if each.kept or each.score >= _MIN_RESTORABLE_SCORE]
        self._readability = next((each for each in documents if each.source is Source.READABILITY), None)
        comments = "".join(document.comments for document in documents)
        self._agreement = Agreement(self.open, texts, selected, comments)
        title = next(filter(None, (document.title for document in documents)), "")
        description = next(filter(None, (document.description for document in documents)), "")
        self.texts = Texts([each.raw for each in self.open], title, description)

    def features(self, weights: Weights) -> NDArray[np.float32]:
        """Return the merge model's input, with a row for each open block."""
        return self._agreement.features(self.texts, self._readability, weights)

    def decide(self, weights: Weights) -> ScoredBlocks:
        """Score the open blocks, and set each candidate's score and reason."""
        scores = smoothed(self.texts, weights.merge.predict(self.features(weights)).astype(float))
        scored = ScoredBlocks(self.texts, self.texts.word_scores(weights.words), scores)
        shares, is_kept = self._agreement.shares, self._with_structure(scored.kept)
        for index, (candidate, kept) in enumerate(zip(self.open, is_kept.tolist(), strict=True)):
            candidate.score = round(float(scores[index]), 3)
            others = (source for source in Source if source in shares and source is not candidate.source)
            candidate.also_in = tuple(source for source in others if shares[source][index] >= _MIN_SHARE_HELD)
            if candidate.is_prose:
                candidate.reason = self._reason(candidate, kept)
        self._settle_figures()
        return scored

    def _with_structure(self, kept: Flags) -> Flags:
        """Keep what the page keeps by rule and the quotations within the body. Drop what it strikes out."""
        before, after = neighbours(kept)
        is_quoted = [any(c.kind is ContainerKind.QUOTE for c in each.raw.containers) for each in self.open]
        is_extracted = [each.kept for each in self.open]
        kept = kept | ((before >= 0) & (after < len(kept)) & is_quoted & is_extracted)
        for reason, value in ((BlockReason.STRUCTURE, True), (BlockReason.STRUCK_OUT, False)):
            if texts := [each.raw.text for each in self._page if each.reason is reason]:
                shares = Stream([each.raw.text for each in self.open]).find_in(Stream(texts))[0]
                kept[shares > _MIN_SHARE_RULED] = value
        return kept

    def _reason(self, candidate: BlockCandidate, kept: bool) -> BlockReason:
        is_selected = candidate.source is self._selected
        if kept:
            return (
                (candidate.reason if candidate.kept else BlockReason.BODY)
                if is_selected
                else BlockReason.RESTORED
            )
        if not candidate.kept:
            return candidate.reason
        return BlockReason.VETOED if is_selected else BlockReason.BOILERPLATE

    def _settle_figures(self) -> None:
        """Keep an extractor's figures before or within the body. The page's are already decided."""
        prose = [n for n, candidate in enumerate(self.candidates) if candidate.is_prose]
        body = [n for n in prose if self.candidates[n].kept]
        for index, candidate in enumerate(self.candidates):
            if candidate.kept and not candidate.is_prose and candidate.source is not Source.PAGE:
                is_rival = bool(self._page) and candidate.source is not self._selected
                is_trailing = not body or (index > body[-1] and prose[-1] != body[-1])
                candidate.reason = BlockReason.DECORATION if is_rival or is_trailing else BlockReason.FIGURE


def _without_images(candidates: list[BlockCandidate]) -> list[BlockCandidate]:
    return [candidate for candidate in candidates if candidate.raw.kind is not BlockKind.IMAGE]
