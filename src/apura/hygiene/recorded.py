"""An article's blocks as the evidence record holds them, and its text as that record gives it back."""

from collections import defaultdict
from typing import TYPE_CHECKING

from apura.contracts.blocks import TITLE_ID
from apura.contracts.manifest import BlockEvidence
from apura.contracts.metadata import MetadataField
from apura.contracts.repairs import Repair
from apura.hygiene.repairs import replay

if TYPE_CHECKING:
    from apura.hygiene.cleaned import Cleaned


def record(cleaned: "Cleaned") -> BlockEvidence:
    return BlockEvidence.model_construct(
        blocks=cleaned.candidates, metadata=cleaned.metadata, repairs=cleaned.repairs
    )


def kept_texts(evidence: BlockEvidence) -> dict[str, str]:
    """The headline and each kept block by ID, in order and with the accepted repairs."""
    repairs: dict[str, list[Repair]] = defaultdict(list)
    for outcome in evidence.repairs:
        if outcome.accepted:
            repairs[outcome.repair.block_id].append(outcome.repair)
    title = next(
        (each for each in evidence.metadata if each.chosen and each.field is MetadataField.TITLE), None
    )
    texts = {TITLE_ID: replay(title.value, repairs[title.id])} if title else {}
    return texts | {
        block.id: replay(block.text, repairs[block.id]) for block in evidence.blocks if block.kept
    }
