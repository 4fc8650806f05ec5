"""Templates that expand into one another, and the data files that hold them.

A data file is a series of `== name` sections with one entry a line. In an entry, `{name}` stands for
a random entry of that section, `{name:?}` for one or none, `{name:8}` for four to eight of them, and
`{role:class}` for the site's class name for that role.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from string import Formatter

Rules = dict[str, list[str]]


@cache
def sections(name: str) -> Rules:
    """The sections of a data file. What precedes the first is the file's own description."""
    text = Path(__file__).with_name("data").joinpath(f"{name}.txt").read_text(encoding="utf-8")
    parts = (part.strip().splitlines() for part in text.split("\n== ")[1:])
    return {heading: lines for heading, *lines in parts}


def choices(name: str) -> Rules:
    """Like `sections`, where a line may hold several short entries with ` ¦ ` between them."""
    return {key: " ¦ ".join(lines).split(" ¦ ") for key, lines in sections(name).items()}


class Grammar:
    """Expands the templates of one page, and remembers which of its facts the page came to show."""

    def __init__(self, rng: Random, rules: Rules, class_name: Callable[[str], str]) -> None:
        self.rng = rng
        self.rules = rules
        self.facts: dict[str, str] = {}
        self.shown: set[str] = set()
        self._class_name = class_name
        self._decks: Rules = defaultdict(list)

    def expand(self, template: str, **values: str) -> str:
        self.facts |= values
        parts = Formatter().parse(template)
        return "".join(
            text + (self._field(name, spec or "") if name else "") for text, name, spec, _ in parts
        )

    def draw(self, name: str, **values: str) -> str:
        self.shown.add(name)
        if name in self.facts:
            return self.facts[name]
        # Dealt like cards, so that a list repeats no entry until all are used.
        deck = self._decks[name]
        if not deck:
            deck += self.rng.sample(self.rules[name], len(self.rules[name]))
        return self.expand(deck.pop(), **values)

    def _field(self, name: str, spec: str) -> str:
        if spec == "class":
            return self._class_name(name)
        most = 1 if spec in ("", "?") else int(spec)
        count = self.rng.randint(most // 2, most) if spec else 1
        return "\n".join(self.draw(name) for _ in range(count))
