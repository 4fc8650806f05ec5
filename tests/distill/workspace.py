"""A corpus, an output folder and a scripted model that answers every tier sensibly."""

import json
from pathlib import Path

from apura import distill_corpus

EXAMPLE = Path(__file__).parents[2] / "examples" / "corpus"
FIRMS = ("Altavia", "Brontec", "Corvane", "Dunmore", "Elvatix", "Fenwick", "Galdor", "Halcyon")


def news(number):
    return f"{FIRMS[number % 8]} Systems said quarterly revenue rose {number + 2}% and profit grew."


def numbered(text):
    pairs = (line.split(" ", 1) for line in text.splitlines() if line[:1].isdigit())
    return {int(number): rest for number, rest in pairs}


def claim(evidence, statement, **fields):
    return {
        "evidence": evidence,
        "statement": statement,
        "certainty": "high",
        "type": "results",
        "entities": [],
    } | fields


def sensible(call):
    """Copies each text's first sentence, keeps every report as it is, and accepts every signal."""
    if call.prompt == "distill-council":
        return {"reason": "It is specific.", "vote": "accept"}
    if call.prompt == "distill-refine":
        return {
            "events": [claim(cited, text, reports=[n]) for n, (cited, text) in reports(call).items()],
            "drop": [],
        }
    number, sentence = next(iter(numbered(call.data).items()))
    return {call.prompt.removeprefix("distill-"): [claim([number], sentence)]}


def reports(call):
    """A refinement's reports, as their cited IDs and their statement."""
    lines = numbered(call.data.partition("\nREPORTS\n")[2])
    parts = {number: line.partition("(")[2].split(") ", 1) for number, line in lines.items()}
    return {
        number: ([int(each) for each in cited.split(",")], text) for number, (cited, text) in parts.items()
    }


def merging(call):
    """Takes all the reports of a batch for one event."""
    if call.prompt != "distill-refine":
        return sensible(call)
    shown = reports(call)
    return {"events": [claim(*shown[1], reports=list(shown))], "drop": []}


class Workspace:
    def __init__(self, root):
        self.corpus, self.out = root / "corpus", root / "out"
        self.corpus.mkdir(parents=True)

    def write(self, name, content):
        path = self.corpus / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def fill(self, count):
        for number in range(count):
            self.write(f"news/{number}.md", news(number))
        return self

    def run(self, server=None, settings=None, models=None, **options):
        models = models or ({"runtime_primary": server.model()} if server else {})
        return distill_corpus(self.corpus, self.out, {"models": models, "distill": settings or {}}, **options)

    def lines(self, name="signals"):
        return [
            json.loads(line) for line in (self.out / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        ]
