"""Small mends to a block's text, and what the harness made of each."""

from dataclasses import dataclass
from enum import StrEnum


class RepairCategory(StrEnum):
    ENCODING = "encoding"
    HYPHENATION = "hyphenation"
    DUPLICATE = "duplicate"
    SPACING = "spacing"
    INVISIBLE = "invisible"


@dataclass(frozen=True, slots=True)
class Repair:
    block_id: str
    original: str
    """A fragment that occurs exactly once in the block, as earlier repairs left it."""
    replacement: str
    category: RepairCategory
    justification: str


@dataclass(frozen=True, slots=True)
class RepairOutcome:
    repair: Repair
    proposed_by: str
    accepted: bool
    reason: str = ""
    """Why it was discarded."""
