"""A signal or a learning as the tiers pass it on, before its sources are looked up."""

from dataclasses import dataclass
from typing import NamedTuple

from apura.contracts.distill import SignalType, Tier
from apura.contracts.hashing import digest
from apura.language.segment import fold


class Citation(NamedTuple):
    item: str
    """The item's hash."""
    sentence: int
    """Counted from 0."""


@dataclass(frozen=True, slots=True)
class Finding:
    statement: str
    evidence: tuple[Citation, ...]
    """The sentences that bear the statement out."""
    confidence: float
    tier: Tier
    type: SignalType | None = None
    """None for a learning."""
    entities: tuple[str, ...] = ()
    also: tuple[Citation, ...] = ()
    """The evidence of other reports of the same event."""

    @property
    def hash(self) -> str:
        """Equal for statements that differ only in case, accents, spacing or the final stop."""
        return digest([self.type, fold(self.statement).rstrip(". ").split()])[:32]


class Pass(NamedTuple):
    """Who did a piece of work, and how. Work is done once for each."""

    chain: str
    tier: Tier
    model: str
    prompt: str
