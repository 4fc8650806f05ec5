"""Gathers the text of one block as a browser shows it, with the offsets of its inline marks."""

from apura.contracts.blocks import Mark, MarkKind


class Line:
    __slots__ = ("_open", "_waiting", "anchor_chars", "gap", "length", "link_chars", "marks", "parts")

    def __init__(self) -> None:
        self._open: dict[MarkKind, tuple[int, str, bool]] = {}
        """Start, address and whether it points into this page. The start is -1 until a word comes."""
        self._reset()

    def _reset(self) -> None:
        self.parts: list[str] = []
        self.marks: list[Mark] = []
        self.length = self.link_chars = self.anchor_chars = 0
        self.gap = ""
        """The white space that is owed before the next word."""
        self._waiting = bool(self._open)

    @property
    def href(self) -> str:
        """The address of the open link."""
        return self._open[MarkKind.LINK][1] if MarkKind.LINK in self._open else ""

    def add(self, raw: str) -> None:
        """Text whose white space collapses."""
        words = " ".join(raw.split()) if raw.isascii() else _collapsed(raw)
        if not words:
            if raw:
                self.space()
            return
        if self.length and (gap := self.gap or (" " if raw[0] != words[0] else "")) != "\t" and gap:
            self.parts.append(gap)
            self.length += 1
        self.add_verbatim(words)
        self.gap = " " if raw[-1] != words[-1] else ""

    def add_verbatim(self, text: str) -> None:
        if self._waiting:
            self._waiting = False
            for kind, (start, href, is_anchor) in self._open.items():
                if start < 0:
                    self._open[kind] = (self.length, href, is_anchor)
        self.parts.append(text)
        self.length += len(text)

    def space(self) -> None:
        self.gap = self.gap or " "

    def next_cell(self, tabs: int) -> None:
        self.parts.append("\t" * tabs)
        self.length += tabs
        self.gap = "\t"

    def open(self, kind: MarkKind, href: str = "", is_anchor: bool = False) -> bool:
        """False if such a mark is open already: the outer one stands for both."""
        if kind in self._open:
            return False
        self._open[kind] = (-1, href, is_anchor)
        self._waiting = True
        return True

    def close(self, kind: MarkKind) -> None:
        start, href, is_anchor = self._open.pop(kind)
        if start < 0:
            return
        if kind is MarkKind.LINK:
            self.link_chars += self.length - start
            self.anchor_chars += (self.length - start) * is_anchor
            if not href:
                return
        self.marks.append(Mark(kind, start, self.length, href))

    def take(self) -> tuple[str, tuple[Mark, ...], int, int]:
        """The text, its marks, and its link and anchor characters. Open marks go on in the next block."""
        for kind, (_, href, is_anchor) in list(self._open.items()):
            self.close(kind)
            self._open[kind] = (-1, href, is_anchor)
        if len(self.marks) > 1:
            self.marks.sort(key=lambda mark: (mark.start, -mark.end))
        taken = "".join(self.parts), tuple(self.marks), self.link_chars, self.anchor_chars
        self._reset()
        return taken


def _collapsed(raw: str) -> str:
    # In mojibake these two kinds of white space are halves of letters, which a repair will need.
    if "Ã\xa0" in raw or "Â\xa0" in raw or "\x85" in raw:
        return "" if raw.isspace() else b" ".join(raw.encode().split()).decode()
    return " ".join(raw.split())
