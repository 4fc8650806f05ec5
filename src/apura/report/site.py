"""The clipping report: one file while it is small enough to mail, and linked pages beyond that."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from apura.distill.records import read_learnings, read_signals
from apura.language.segment import fold
from apura.report.coverage import Coverage
from apura.report.evidence import View
from apura.report.rendering import render
from apura.report.rows import Filters, Row, row_of
from apura.report.search import mentions
from apura.store.database import storage_errors
from apura.store.results import Results

FOLDER = "report"
_INDEX = "index.html"
# What one file may hold and still open at once.
_ARTICLES_IN_INDEX = 250
_ROWS_IN_INDEX = 12_000
_ARTICLES_IN_PAGE = 50
_FINDINGS = 200


@dataclass(frozen=True)
class Written:
    path: Path
    pages: int
    published: int
    rejected: int


def write_report(results: Results, filters: Filters, lang: str) -> Written:
    """Write the report under the output folder, in place of the last one."""
    site = _Site(results, filters, lang)
    folder = results.root / FOLDER
    with storage_errors(folder):
        folder.mkdir(exist_ok=True)
        stale = {*folder.glob("entity-*.html"), *folder.glob("evidence-*.html")}
        pages = 0
        for name, html in site.pages():
            draft = folder / f".{name}.tmp"
            draft.write_text(html, encoding="utf-8", newline="\n")
            stale.discard(draft.replace(folder / name))
            pages += 1
        for page in stale:
            page.unlink()
    published, rejected = (
        sum(len(getattr(each, kind)) for each in site.entities) for kind in ("published", "rejected")
    )
    return Written(folder / _INDEX, pages, published, rejected)


class _Site:
    def __init__(self, results: Results, filters: Filters, lang: str) -> None:
        self._results, self._filters, self._lang = results, filters, lang
        rows: dict[str, list[Row]] = defaultdict(list)
        readers: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for record in results.current():
            if filters.admit(row := row_of(results, record)):
                rows[row.entity].append(row)
                readers[record.manifest.article_hash, record.manifest.evidence_path].append(row.fingerprint)
        self.entities = [Coverage(entity, rows[entity]) for entity in sorted(rows, key=fold)]
        self._articles = list(readers.values())
        self._numbers = {each: number for number, article in enumerate(self._articles) for each in article}
        self._evidence_apart = len(self._articles) > _ARTICLES_IN_INDEX
        self._entities_apart = len(self.entities) > 1 and len(self._numbers) > _ROWS_IN_INDEX
        self._evidence_apart |= self._entities_apart

    def evidence_link(self, row: Row) -> str:
        number = self._numbers[row.fingerprint]
        return f"{_evidence_page(number) if self._evidence_apart else ''}#article-{number}"

    def entity_link(self, number: int) -> str:
        return f"entity-{number}.html" if self._entities_apart else f"#entity-{number}"

    def pages(self) -> Iterator[tuple[str, str]]:
        """The index comes last, so that it never links to a page that is not there yet."""
        numbered = list(enumerate(self.entities, 1))
        everything = range(len(self._articles))
        for first in everything[::_ARTICLES_IN_PAGE] if self._evidence_apart else ():
            views = self._views(everything[first : first + _ARTICLES_IN_PAGE])
            yield _evidence_page(first), render("evidence-page.html", self._lang, views=views)
        for number, coverage in numbered if self._entities_apart else ():
            yield (
                self.entity_link(number),
                render("entity-page.html", self._lang, site=self, number=number, coverage=coverage),
            )
        yield (
            _INDEX,
            render(
                _INDEX,
                self._lang,
                site=self,
                entities=numbered,
                sections=[] if self._entities_apart else numbered,
                views=[] if self._evidence_apart else self._views(everything),
                filters={name: value for name, value in vars(self._filters).items() if value},
                today=datetime.now(UTC).date(),
                findings_shown=_FINDINGS,
                **self._findings(),
            ),
        )

    def _views(self, numbers: range) -> Iterator[View]:
        for number in numbers:
            runs = [
                record.manifest for record in filter(None, map(self._results.find, self._articles[number]))
            ]
            if runs and runs[0].hygiene:
                yield View(f"article-{number}", runs[0].hygiene, self._results.evidence(runs[0]), runs)

    def _findings(self) -> dict[str, list[object]]:
        """A report on one entity, which may go to that client, holds only the findings that name it."""
        entity = self._filters.entity
        root = self._results.root
        signals = (signal for signal in read_signals(root) if not signal.rejected)
        return {
            "signals": [
                each for each in signals if mentions(" ".join([each.statement, *each.entities]), entity)
            ],
            "learnings": [each for each in read_learnings(root) if mentions(each.statement, entity)],
        }


def _evidence_page(number: int) -> str:
    return f"evidence-{number // _ARTICLES_IN_PAGE + 1}.html"
