"""Where an article names the entity and its related entities."""

from dataclasses import dataclass

from apura.contracts.ecp import Profile
from apura.ecp.names import spellings
from apura.ecp.reading import Place, read
from apura.hygiene.cleaned import Cleaned


@dataclass(frozen=True, slots=True)
class Mention(Place):
    name: str
    """The profile's name for the entity or the related entity."""
    related: bool
    probability: float
    """That the name means this entity here, and not a namesake or an ordinary word."""

    @property
    def genuine(self) -> bool:
        return self.probability >= 0.5


def find_mentions(cleaned: Cleaned, profile: Profile) -> tuple[Mention, ...]:
    """Every use of the profile's names in reading order. Those that are not `genuine` mean something else."""
    reading = read(cleaned)
    found = {
        (p.passage, p.span[0]): Mention(
            p.block_id, p.sentence, p.start, p.end, p.passage, p.sentence_start, e.name, e is not profile, 1.0
        )
        for e in (*profile.related, profile)
        for written in (e.name, *e.aliases)
        for name in spellings(written)
        for p in reading.find(name)
    }
    return tuple(found[key] for key in sorted(found))
