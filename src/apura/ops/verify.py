"""Check that every published word comes from its article."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq

import orjson
from markdown_it import MarkdownIt
from markdown_it.token import Token

from apura.contracts.article import Source
from apura.contracts.hashing import sha256
from apura.contracts.manifest import BlockEvidence, State
from apura.contracts.reading import StrPath
from apura.hygiene.recorded import kept_texts
from apura.ops.grounding import SourceText
from apura.store import layout
from apura.store.results import Record, Results

_COMMONMARK = MarkdownIt("commonmark").enable("table")


@dataclass(frozen=True)
class Problem:
    path: str
    message: str


@dataclass
class Verification:
    checked: int = 0
    without_input: int = 0
    """Checked against their block evidence alone, because the input was pruned."""
    problems: list[Problem] = field(default_factory=list)


class _DifferenceError(Exception):
    pass


def verify(out: StrPath) -> Verification:
    """Check every Markdown file, current or in history, against its hash, its evidence and its input."""
    report = Verification()
    with Results(out, read_only=True) as results:
        for record in results.select("state = ?", State.PUBLISHED):
            report.checked += 1
            report.without_input += record.input_pruned
            try:
                _check(results, record)
            except (_DifferenceError, OSError, ValueError) as error:
                report.problems.append(Problem(str(results.root / record.markdown_path), str(error)))
        report.problems += _strays(results)
    return report


def _strays(results: Results) -> Iterator[Problem]:
    for in_history in (False, True):
        for path in sorted((results.root / layout.placed(layout.PUBLISHED, in_history)).rglob("*.md")):
            record = results.find(path.stem)
            if not record or not record.packed_markdown or results.root / record.markdown_path != path:
                yield Problem(str(path), "no result accounts for this file")


def _check(results: Results, record: Record) -> None:
    manifest = record.manifest
    markdown = _read(results, record.markdown_path)
    evidence = BlockEvidence.model_validate_json(_read_by_hash(results, manifest.evidence_path or ""))
    _compare(_shown(markdown.decode()), " ".join(kept_texts(evidence).values()))
    if sha256(markdown) != manifest.markdown_sha256:
        raise _DifferenceError("the file is not the one that was published: its hash differs")
    if _read(results, record.manifest_path) != record.manifest_json.encode():
        raise _DifferenceError(f"its manifest, {record.manifest_path}, was changed")
    if not record.input_pruned:
        _ground(evidence, orjson.loads(_read_by_hash(results, manifest.input_path)))


def _read(results: Results, path: str) -> bytes:
    if not results.files.exists(path):
        raise _DifferenceError(f"{path} is missing; running the article again restores it")
    return results.files.read(path)


def _read_by_hash(results: Results, path: str) -> bytes:
    remedy = "delete it, and run the article again"
    try:
        data = _read(results, path)
    except OSError as error:
        raise _DifferenceError(f"{path} cannot be read: {error}; {remedy}") from error
    if sha256(data) != layout.name_of(path):
        raise _DifferenceError(f"{path} was changed; {remedy}")
    return data


def _shown(markdown: str) -> str:
    """The text that a reader sees below the front matter."""
    return " ".join(_texts(_COMMONMARK.parse(markdown.partition("\n---\n")[2])))


def _texts(tokens: Iterable[Token]) -> Iterator[str]:
    for token in tokens:
        if token.children is not None:
            yield "".join(_texts(token.children))
        elif not token.type.startswith("html"):
            yield token.content


def _compare(shown: str, recorded: str) -> None:
    left, right = "".join(shown.split()), "".join(recorded.split())
    if left != right:
        same = sum(1 for _ in takewhile(bool, map(eq, left, right)))
        raise _DifferenceError(
            f"the file reads {_around(shown, same)!r} where the evidence has {_around(recorded, same)!r}"
        )


def _around(text: str, offset: int) -> str:
    """The words near an offset that counts no white space."""
    words = text.split()
    index = 0
    while index < len(words) and (offset := offset - len(words[index])) >= 0:
        index += 1
    return " ".join(words[max(index - 3, 0) : index + 4])


def _ground(evidence: BlockEvidence, article: dict[str, str]) -> None:
    sources = {
        source: SourceText(article.get("html" if source is Source.PAGE else source)) for source in Source
    }
    for block in evidence.blocks:
        if block.kept and not sources[block.source].holds(block.text):
            raise _DifferenceError(
                f"block {block.id} is not in the stored {block.source}: {block.text[:80]!r}"
            )
