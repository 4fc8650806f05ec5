"""The entity and the period that a run is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from apura.gate.names import Haystack, spellings


@dataclass(frozen=True, slots=True)
class RunFilter:
    """Which items a run reads, and which records it writes. By default, all."""

    names: tuple[str, ...] = ()
    """The entity's name and its aliases."""
    since: date | None = None

    def is_recent(self, day: date | None) -> bool:
        """Return whether a day is in the period. An unknown day is in no period."""
        return not self.since or (day is not None and day >= self.since)

    def is_named(self, text: str) -> bool:
        """Return whether a text names the entity, in any case and accents. But `vale` is not `Vale`."""
        if not self.names:
            return True
        haystack = Haystack(text)
        return any(
            haystack.is_lower or not text[start:end].islower()
            for written in self.names
            for name in spellings(written)
            for start, end in haystack.find(name)
        )

    def with_entity(self, entities: Sequence[str], statement: str) -> list[str]:
        """Return a statement's entities, with the run's own if the models missed it."""
        missed = (
            [] if self.is_named("\n".join(entities)) else [name for name in self.names if name in statement]
        )
        return [*missed[:1], *entities]
