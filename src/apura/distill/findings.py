"""The values that the tiers pass to each other."""

import datetime
from dataclasses import dataclass, replace
from typing import NamedTuple

from apura.contracts.distill import Chain, SignalType, Tier
from apura.contracts.hashing import digest
from apura.language.segment import fold


class ItemOrigin(NamedTuple):
    """What is known of the document that an item comes from."""

    date: datetime.date | None = None
    is_continuation: bool = False
    """The item is a later part of a text with a headline."""


class Citation(NamedTuple):
    """A sentence of an item."""

    item: str
    """The item's hash."""
    sentence: int
    """Counted from 0."""


class Stance(NamedTuple):
    """The probabilities that a statement denies its event, doubts it, or tells of a rise or a fall."""

    denied: float
    hedged: float
    up: float
    down: float


@dataclass(frozen=True, slots=True)
class Finding:
    """A signal or a learning, before its sources are looked up."""

    statement: str
    evidence: tuple[Citation, ...]
    """The sentences that support the statement."""
    confidence: float
    tier: Tier
    type: SignalType | None = None
    """None for a learning."""
    entities: tuple[str, ...] = ()
    also: tuple[Citation, ...] = ()
    """Other sentences on the same event, of this item or of others."""
    importance: float | None = None
    """Set by the embedded models. That of an LLM's signal is scored when it is grouped."""
    other_types: tuple[SignalType, ...] = ()
    """Types that the embedded models could not rule out."""
    stance: Stance | None = None
    """That of the statement, if the embedded models have read it."""
    retold: str = ""
    """The lead of a copied headline."""

    @property
    def hash(self) -> str:
        """A hash of the type and statement that ignores case, accents, spacing and the final stop."""
        return digest([self.type, fold(self.statement).rstrip(". ").split()])[:32]


class ExtractiveFindings(NamedTuple):
    """What the embedded models found in an item. It is stored, since both chains use it."""

    signals: list[Finding]
    learnings: list[Finding]
    stand_in: Finding
    """The likeliest signal, however weak, for an item that must have a provisional record."""

    def findings(self, chain: Chain, at_least_one: bool) -> list[Finding]:
        if chain is Chain.SIGNALS:
            found, stand_in = self.signals, self.stand_in
        else:
            found, stand_in = (
                self.learnings,
                replace(self.stand_in, type=None, entities=(), also=(), importance=None, other_types=()),
            )
        return found or ([stand_in] if at_least_one else [])


class Pass(NamedTuple):
    """The chain, tier, model and prompt of a piece of work. Work is done once for each."""

    chain: str
    tier: Tier
    model: str
    prompt: str
