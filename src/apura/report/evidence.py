"""The evidence view: what became of each block, and the sentences behind each decision."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from apura.contracts.blocks import Block
from apura.contracts.manifest import BlockEvidence, Manifest, Reading
from apura.contracts.repairs import Repair, RepairOutcome
from apura.hygiene.cleaned import Cleaned
from apura.hygiene.recorded import kept_texts, record
from apura.report.rendering import render

_LONGEST_DIFF = 400

Piece = tuple[str, str]
"""Text, and the HTML element that shows it; none is plain."""


@dataclass(frozen=True)
class View:
    """One article, with the result of each profile that read it."""

    anchor: str
    reading: Reading
    evidence: BlockEvidence | None
    runs: Sequence[Manifest] = ()

    def groups(self) -> Iterator[tuple[bool, list[tuple[Block, list[Piece]]]]]:
        """Runs of kept and of dropped blocks in source order, with the deciding sentences marked."""
        if not self.evidence:
            return
        texts = kept_texts(self.evidence)
        quotes = defaultdict(list)
        for judgement in (each for run in self.runs for each in (run.ecp, run.enrichment) if each):
            for each in judgement.evidence:
                quotes[each.block_id].append(each.quote)
        for kept, blocks in groupby(self.evidence.blocks, lambda block: block.kept):
            yield (
                kept,
                [(each, _marked(texts.get(each.id, each.text), quotes.get(each.id, ()))) for each in blocks],
            )

    def repairs(self) -> list[tuple[RepairOutcome, list[Piece]]]:
        return [(each, list(_diff(each.repair))) for each in (self.evidence.repairs if self.evidence else ())]


def _marked(text: str, quotes: Iterable[str]) -> list[Piece]:
    pieces, done = [], 0
    for start, length in sorted((text.find(quote), len(quote)) for quote in quotes if quote in text):
        start, end = max(start, done), max(start + length, done)
        pieces += [(text[done:start], ""), (text[start:end], "mark")]
        done = end
    return [*pieces, (text[done:], "")]


def _diff(repair: Repair) -> Iterator[Piece]:
    old, new = repair.original, repair.replacement
    if len(old) > _LONGEST_DIFF:  # Comparing takes quadratic time.
        yield from ((old, "del"), (new, "ins"))
        return
    for change, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if change == "equal":
            yield new[start:end], ""
        else:
            yield from ((old[old_start:old_end], "del"), (new[start:end], "ins"))


def inspection_page(cleaned: Cleaned, lang: str = "en") -> str:
    """The evidence view of a page that was only cleaned, as a whole HTML document."""
    view = View("evidence", Reading.model_validate(cleaned, from_attributes=True), record(cleaned))
    return render("inspection.html", lang, view=view)
