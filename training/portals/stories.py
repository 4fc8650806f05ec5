"""The stories, and each of their blocks as markup beside its gold text."""

from dataclasses import dataclass
from html import escape

from training.portals.grammar import Grammar, sections


@dataclass(frozen=True, slots=True)
class Story:
    title: str
    standfirst: str
    lines: list[str]

    @property
    def live(self) -> bool:
        return self.lines[0].startswith("@ ")

    @property
    def opening(self) -> str:
        """The first paragraph as plain text, which listings quote."""
        return self.lines[0].removeprefix("@ ").translate(str.maketrans("", "", "[*]"))


@dataclass(frozen=True, slots=True)
class Block:
    html: str
    gold: str = ""


def stories(lang: str) -> list[Story]:
    return [Story(title, lines[0], lines[1:]) for title, lines in sections(f"stories-{lang}").items()]


def block(page: Grammar, line: str) -> Block:
    mark, _, rest = line.partition(" ")
    match mark:
        case "#":
            return Block(page.draw("subheading", text=escape(rest)), rest)
        case ">":
            return Block(page.draw("quote", text=escape(rest)), rest)
        case "-":
            items = rest.split(" | ")
            return Block(page.draw("list", text=_each("li", items)), "\n\n".join(items))
        case "|":
            rows = [row.split(" | ") for row in rest.split(" // ")]
            cells = [_each("td" if index else "th", row) for index, row in enumerate(rows)]
            markup = "".join(f"<tr>{row}</tr>" for row in cells)
            return Block(page.draw("table", text=markup), "\n".join(map(" ".join, rows)))
        case "@":
            return _paragraph(page, rest, "live_entry")
    return _paragraph(page, line, "p")


def _each(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>\n" for text in texts)


def _paragraph(page: Grammar, line: str, rule: str) -> Block:
    """`[words]` become a link or emphasis, and `[*Name]` an inline widget."""
    gold, *spans = line.split("[")
    html = escape(gold)
    for span in spans:
        marked, _, after = span.partition("]")
        words = marked.removeprefix("*")
        html += page.draw("link" if words == marked else "widget", text=escape(words)) + escape(after)
        gold += words + after
    return Block(page.draw(rule, text=html), gold)
