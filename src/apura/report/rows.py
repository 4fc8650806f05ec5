"""A current result as one flat row. The report, the exports, search and MCP all show these."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import date
from urllib.parse import urlsplit

from apura.contracts.manifest import Manifest
from apura.language.segment import fold
from apura.store.results import Record, Results


@dataclass(frozen=True)
class Row:
    entity: str
    day: str
    """The day of publication or, when the article gives none, the day it was received."""
    date: str | None
    title: str | None
    outlet: str | None
    url: str | None
    authors: list[str]
    language: str | None
    status: str
    reason: str | None
    verdict: str
    decision: str | None
    confidence: float | None
    sentiment: str | None
    tags: list[str]
    quote: str | None
    """The first sentence behind the decision."""
    story_id: str | None
    decided_by: str
    cost_usd: float | None
    fingerprint: str
    markdown_path: str | None


COLUMNS = [each.name for each in fields(Row)]


def row_of(results: Results, record: Record) -> Row:
    manifest = record.manifest
    reading, gate, enrichment = manifest.hygiene, manifest.ecp, manifest.enrichment
    assert reading, "only a failure has none, and a failure is never current"
    url = manifest.url or reading.url
    return Row(
        entity=manifest.entity,
        day=(reading.date or manifest.created_at)[:10],
        date=reading.date,
        title=reading.title,
        outlet=outlet_of(url),
        url=url,
        authors=reading.authors,
        language=reading.language,
        status=manifest.state,
        reason=manifest.reason,
        verdict=reading.verdict,
        decision=gate.decision if gate else None,
        confidence=round(gate.confidence, 3) if gate else None,
        sentiment=enrichment.sentiment if enrichment else None,
        tags=list(enrichment.tags) if enrichment else [],
        quote=_quote(manifest),
        story_id=manifest.story_id,
        decided_by=gate.decided_by if gate else reading.decided_by,
        cost_usd=manifest.cost_usd,
        fingerprint=manifest.fingerprint,
        markdown_path=results.files.place(record.markdown_path) if manifest.markdown_path else None,
    )


def _quote(manifest: Manifest) -> str | None:
    quotes = (each.quote for each in (manifest.ecp.evidence if manifest.ecp else ()))
    return next((quote for quote in quotes if manifest.hygiene and quote != manifest.hygiene.title), None)


def outlet_of(url: str | None) -> str | None:
    try:
        return (urlsplit(url or "").hostname or "").removeprefix("www.") or None
    except ValueError:
        return None


@dataclass(frozen=True)
class Filters:
    """What a row must match. Both days are included, and an outlet includes its subdomains."""

    entity: str | None = None
    since: date | None = None
    until: date | None = None
    decision: str | None = None
    sentiment: str | None = None
    outlet: str | None = None

    def admit(self, row: Row) -> bool:
        labels = ((self.entity, row.entity), (self.decision, row.decision), (self.sentiment, row.sentiment))
        outlet = self.outlet and (outlet_of(self.outlet) or outlet_of(f"//{self.outlet}"))
        return (
            all(not wanted or fold(wanted) == fold(found or "") for wanted, found in labels)
            and (not self.since or row.day >= self.since.isoformat())
            and (not self.until or row.day <= self.until.isoformat())
            and (not self.outlet or f".{row.outlet}".endswith(f".{outlet}"))
        )


def current_rows(results: Results, filters: Filters) -> Iterator[Row]:
    return filter(filters.admit, (row_of(results, record) for record in results.current()))
