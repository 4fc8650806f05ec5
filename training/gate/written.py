"""The model-written examples in `examples/`.

In `senses-*.txt`, `= name` starts a name and `@ kind | description | description` one of its senses. Each
line under it uses the name in that sense. The kind `longer` is a longer name that holds this one.

In `articles-*.txt`, `= {profile}` starts a profile. Each line under it is `DECISION topics | headline |
paragraph | …`, where `topics` are the numbers of the profile's topics that the article is about.

Each line of `anyone.txt` is `kind | sentence`, with a gap for any name of that kind. Each line of
`topics.txt` is `numbers | topic | topic`: model-labelled topics of the selwikinews articles so numbered.
Each line of `described.txt` is `name | description`, for an entity of that set.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from apura.contracts.decisions import Decision
from apura.contracts.ecp import Profile
from apura.hygiene.cleaned import Cleaned

_FOLDER = Path(__file__).with_name("examples")
_DECISIONS = dict(zip(("DIRECT", "CONTEXTUAL", "TANGENTIAL", "UNRELATED"), Decision, strict=True))


@dataclass(frozen=True)
class Sense:
    name: str
    kind: str
    descriptions: list[str]
    uses: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Story:
    profile: Profile
    cleaned: Cleaned
    decision: Decision
    topics: frozenset[str]


def _lines(prefix: str) -> Iterator[str]:
    for path in sorted(_FOLDER.iterdir()):
        if path.name.startswith(prefix):
            yield from path.read_text(encoding="utf-8").splitlines()


def senses() -> dict[str, list[Sense]]:
    found: dict[str, list[Sense]] = {}
    for line in _lines("senses"):
        if line.startswith("= "):
            name = line[2:]
        elif line.startswith("@ "):
            kind, *descriptions = line[2:].split(" | ")
            found.setdefault(name, []).append(Sense(name, kind, descriptions))
        else:
            found[name][-1].uses.append(line)
    return found


def stories() -> Iterator[Story]:
    for line in _lines("articles"):
        if line.startswith("= "):
            profile = Profile.model_validate(json.loads(line[2:]))
            continue
        labels, title, *paragraphs = line.split(" | ")
        decision, *numbers = labels.split()
        topics = frozenset(profile.topics[int(number) - 1] for number in numbers)
        yield Story(profile, Cleaned.from_text("\n".join(paragraphs), title), _DECISIONS[decision], topics)


def templates(kind: str) -> list[str]:
    return [line.partition(" | ")[2] for line in _lines("anyone") if line.startswith(kind)]


def topics() -> dict[str, set[str]]:
    """Each topic, with the IDs of the articles that are about it."""
    rows = (line.split(" | ") for line in _lines("topics"))
    return {topic: {f"sel-{each}" for each in numbers.split()} for numbers, *names in rows for topic in names}


def descriptions() -> dict[str, str]:
    return dict(line.split(" | ") for line in _lines("described"))
