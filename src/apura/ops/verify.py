"""Check that every published word comes from its article."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, takewhile
from operator import eq
from unicodedata import normalize

import orjson
from markdown_it import MarkdownIt
from markdown_it.token import Token

from apura.batch.parallel import map_in_processes
from apura.contracts.hashing import sha256
from apura.contracts.manifest import BlockEvidence
from apura.contracts.reading import StrPath
from apura.hygiene.evidence import kept_texts
from apura.ops.grounding import input_differences, repair_differences
from apura.store import layout
from apura.store.records import Record
from apura.store.results import Results

_COMMONMARK = MarkdownIt("commonmark").enable("table")
_RECENT_ARTICLES = 4


@dataclass(frozen=True)
class VerificationProblem:
    """A file that failed verification, and the reason."""

    path: str
    message: str


@dataclass
class Verification:
    """How many published files were checked, and the problems found."""

    checked: int = 0
    without_input: int = 0
    """Checked against their block evidence alone, because the input was pruned."""
    problems: list[VerificationProblem] = field(default_factory=list)


class _DifferenceError(Exception):
    pass


def verify(out: StrPath) -> Verification:
    """Check every Markdown file, current or in history, against its hash, its evidence and its input."""
    with Results(out, read_only=True) as results:
        parts = list(map_in_processes(_verify_some, results, results.published_ids()))
        return Verification(
            checked=sum(part.checked for part in parts),
            without_input=sum(part.without_input for part in parts),
            problems=[*(problem for part in parts for problem in part.problems), *_unknown_files(results)],
        )


def _verify_some(results: Results, numbers: Sequence[int]) -> Verification:
    report = Verification()
    # The profiles of one article share its evidence, and their results lie side by side.
    grounded_text = lru_cache(_RECENT_ARTICLES)(partial(_grounded_text, results))
    for record in results.numbered(numbers):
        report.checked += 1
        try:
            manifest = record.manifest
            is_gone = record.input_pruned and not results.files.exists(manifest.input_path)
            report.without_input += is_gone
            text = grounded_text(manifest.evidence_path or "", None if is_gone else manifest.input_path)
            _check(results, record, text)
        except (_DifferenceError, OSError, ValueError) as error:
            report.problems.append(VerificationProblem(str(results.root / record.markdown_path), str(error)))
    return report


def _unknown_files(results: Results) -> Iterator[VerificationProblem]:
    for in_history in (False, True):
        for path in sorted((results.root / layout.placed(layout.PUBLISHED, in_history)).rglob("*.md")):
            record = results.find(path.stem)
            if not record or not record.packed_markdown or results.root / record.markdown_path != path:
                yield VerificationProblem(str(path), "no result accounts for this file")


def _grounded_text(results: Results, evidence_path: str, input_path: str | None) -> str:
    """Check that the evidence's text is in the stored input, and return that text."""
    evidence = BlockEvidence.model_validate_json(_read_by_hash(results, evidence_path))
    differences = repair_differences(evidence)
    if input_path:
        article = orjson.loads(_read_by_hash(results, input_path))
        differences = chain(input_differences(evidence, article), differences)
    if message := next(differences, None):
        raise _DifferenceError(message)
    return " ".join(kept_texts(evidence).values())


def _check(results: Results, record: Record, recorded_text: str) -> None:
    markdown = _read(results, record.markdown_path)
    is_changed = sha256(markdown) != record.manifest.markdown_sha256
    if is_changed and _words(markdown) == _words(record.markdown or b""):
        raise _DifferenceError(
            "the file has the published words, but was saved with other line ends, spaces or encoding; "
            "delete it, and run the article again"
        )
    body = markdown.decode(errors="replace").replace("\r\n", "\n").partition("\n---\n")[2]
    _compare(_shown(body), recorded_text)
    if is_changed:
        raise _DifferenceError("the file is not the one that was published: its hash differs")
    if _read(results, record.manifest_path) != record.manifest_json.encode():
        raise _DifferenceError(f"its manifest, {record.manifest_path}, was changed")


def _words(markdown: bytes) -> list[str]:
    return normalize("NFC", markdown.decode("utf-8-sig", errors="replace")).split()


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


@lru_cache(_RECENT_ARTICLES)
def _shown(body: str) -> str:
    """Return the text of a Markdown body as a reader sees it."""
    return " ".join(_texts(_COMMONMARK.parse(body)))


def _texts(tokens: Iterable[Token]) -> Iterator[str]:
    for token in tokens:
        if token.children is not None:
            yield "".join(_texts(token.children))
        elif token.type.endswith("break") or (
            token.type == "html_inline" and token.content.startswith("<br")
        ):
            yield " "
        elif not token.type.startswith("html"):
            yield token.content


def _compare(shown: str, recorded: str) -> None:
    left, right = shown.split(), recorded.split()
    if left != right:
        same = sum(1 for _ in takewhile(bool, map(eq, left, right)))
        near = slice(max(same - 3, 0), same + 4)
        raise _DifferenceError(
            f"the file reads {' '.join(left[near])!r} where the evidence has {' '.join(right[near])!r}"
        )
