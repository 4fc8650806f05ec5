"""The entity and the period that a run is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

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
        return not self.names or any(self._mentions(text))

    def with_entity(self, entities: Sequence[str], statement: str) -> list[str]:
        """Return a statement's entities, with the run's own if the models missed it."""
        missed = () if self.is_named("\n".join(entities)) else islice(self._mentions(statement), 1)
        return [*missed, *entities]

    def _mentions(self, text: str) -> Iterator[str]:
        haystack = Haystack(text)
        spelled = (name for written in self.names for name in spellings(written))
        found = (text[start:end] for name in spelled for start, end in haystack.find(name))
        return (each for each in found if haystack.is_lower or not each.islower())
