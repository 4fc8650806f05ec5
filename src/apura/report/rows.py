"""Flatten and filter current results, for the report, the exports, search and MCP."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from datetime import date
from functools import cached_property

from apura.contracts.batching import batched
from apura.contracts.decisions import USER, Decision
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.manifest import Manifest
from apura.contracts.outlets import is_within, outlet_of
from apura.contracts.result import Status
from apura.contracts.urls import without_credentials
from apura.language.segment import fold
from apura.store.records import Record
from apura.store.results import Results

_PAGE = 500
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """One article's result under one profile."""

    entity: str
    day: str
    """The day of publication or, when the article gives none, the day it was received."""
    date: str | None
    title: str | None
    outlet: str | None
    """The host of the URL."""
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
    """A sentence behind the decision, with an ellipsis where a long one was cut."""
    story_id: str | None
    decided_by: str
    cost_usd: float | None
    """Includes the cost of earlier tries."""
    fingerprint: str
    markdown_path: str | None
    """From the output folder, so that an export says nothing about the machine."""
    outlet_name: str | None
    """The name that the site gives itself."""
    event_id: str | None
    rule: str | None = None
    """The profile's rule that rejected it, or that published a passing mention."""
    corrected_at: str | None = None
    model_decision: str | None = None
    """What the model said, if the user has set the decision."""
    model_sentiment: str | None = None

    @property
    def outlet_key(self) -> str:
        """What tells one outlet from another; empty if the outlet is unknown."""
        return self.outlet or self.outlet_name or ""

    @property
    def text_key(self) -> str:
        """What the copies of one text share."""
        return self.story_id or self.fingerprint

    @property
    def story_key(self) -> str:
        """What the articles that are shown as one story share."""
        return self.event_id or self.text_key


def _row_of(record: Record) -> Row:
    """Return a stored result as a row."""
    manifest = record.manifest
    summary, gate, enrichment = manifest.hygiene, manifest.ecp, manifest.enrichment
    assert summary, "only a failure has none, and a failure is never current"
    url = _shareable(manifest.url) or _shareable(summary.url)
    return Row(
        entity=manifest.entity,
        day=manifest.day,
        date=summary.date,
        title=summary.title,
        outlet=outlet_of(url),
        url=url,
        authors=summary.authors,
        language=summary.language,
        status=manifest.state,
        reason=manifest.reason,
        verdict=summary.verdict,
        decision=gate.decision if gate else None,
        confidence=round(gate.confidence, 3) if gate else None,
        sentiment=enrichment.sentiment if enrichment else None,
        tags=list(enrichment.tags) if enrichment else [],
        quote=_quote(manifest),
        story_id=manifest.story_id,
        decided_by=USER if manifest.correction else (gate or summary).decided_by,
        cost_usd=manifest.total_cost_usd,
        fingerprint=manifest.fingerprint,
        markdown_path=record.markdown_path if manifest.markdown_path else None,
        outlet_name=summary.outlet,
        event_id=manifest.event_id,
        rule=gate.rule if gate else None,
        **_correction_columns(manifest),
    )


def _correction_columns(manifest: Manifest) -> dict[str, str | None]:
    if not (applied := manifest.correction):
        return {}
    gate, enrichment = applied.model_ecp, applied.model_enrichment
    return {
        "corrected_at": applied.corrected_at,
        "model_decision": gate.decision if gate and applied.decision else None,
        "model_sentiment": enrichment.sentiment if enrichment and applied.sentiment else None,
    }


def _shareable(url: str | None) -> str | None:
    """Return the URL without the credentials that 0.1.0 stored in it, or None if it names a local file."""
    if not url or url[:5].lower() == "file:" or url[0] in "/\\~" or url[1:2] == ":":
        return None
    return without_credentials(url)


def _quote(manifest: Manifest) -> str | None:
    """Return the gate's best quote that does not repeat the headline."""
    title = (manifest.hygiene and manifest.hygiene.title) or ""
    return next(
        (each.shown for each in (manifest.ecp.evidence if manifest.ecp else ()) if each.quote not in title),
        None,
    )


def outlet_names(rows: Iterable[Row]) -> dict[str, str]:
    """Return the name to show for each `outlet_key`: the one that it declares most often, else its host.

    Hosts that declare the same name get the host after it.
    """
    declared: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        counts = declared[row.outlet_key]
        if row.outlet_name:
            counts[row.outlet_name] += 1
    names = {key: max(counts, key=counts.__getitem__, default=key) for key, counts in declared.items()}
    uses = Counter(names.values())
    return {key: name if uses[name] == 1 or name == key else f"{name} ({key})" for key, name in names.items()}


def find_entity(results: Results, typed: str) -> str | None:
    """Return the stored name of a profile that was typed in any case or without accents, or None.

    Raises `ApuraError` if that could mean several profiles, so that two clients are never mixed.
    """
    alike = [name for name in results.entities() if fold(name) == fold(typed)]
    if typed in alike:
        return typed
    if len(alike) > 1:
        raise ApuraError(
            ErrorCode.INVALID_INPUT, f"{typed!r} could be {' or '.join(alike)}; type one exactly"
        )
    return next(iter(alike), None)


@dataclass(frozen=True)
class Filters:
    """What a row must match. Both days are included, and an outlet includes its subdomains."""

    entity: str | None = None
    """A profile's exact name; see `find_entity`."""
    since: date | None = None
    until: date | None = None
    decision: str | None = None
    sentiment: str | None = None
    outlet: str | None = None
    status: str | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise ApuraError(
                ErrorCode.INVALID_INPUT, f"no day is both from {self.since} and up to {self.until}"
            )
        if self.outlet and not self._host:
            raise ApuraError(
                ErrorCode.INVALID_INPUT, f"the outlet {self.outlet!r} is not a name, host or URL"
            )

    @cached_property
    def _host(self) -> str | None:
        return outlet_of(self.outlet) or outlet_of(f"//{self.outlet}")

    @property
    def given(self) -> dict[str, object]:
        """The filters that are set, by name."""
        return {name: value for name, value in asdict(self).items() if value}

    def matches(self, row: Row) -> bool:
        """Return whether a row matches every filter."""
        return (
            (not self.entity or (self.entity == row.entity and self._may_show(row)))
            and self.status in (None, row.status)
            and self.decision in (None, row.decision)
            and self.sentiment in (None, row.sentiment)
            and (not self.since or row.day >= self.since.isoformat())
            and (not self.until or row.day <= self.until.isoformat())
            and (not self.outlet or self._is_from_outlet(row))
        )

    def _may_show(self, row: Row) -> bool:
        """One entity's rows are sent to that client, and its other rejections are other clients' news."""
        asked_for = self.status == Status.REJECTED or self.decision
        return bool(asked_for) or row.status == Status.PUBLISHED or row.decision == Decision.TANGENTIAL

    def _is_from_outlet(self, row: Row) -> bool:
        is_named = fold(row.outlet_name or "") == fold(self.outlet or "")
        return is_named or is_within(row.outlet, self._host)


def candidates(results: Results, filters: Filters) -> Iterator[Record]:
    """Yield the current results of the filters' period, entity and status, without reading any others."""
    entities = [filters.entity] if filters.entity else None
    return results.current(filters.since, filters.until, entities, filters.status)


def current_rows(results: Results, filters: Filters) -> Iterator[Row]:
    """Yield the current results that match the filters, oldest first."""
    return (row for _, row in matching_rows(results, candidates(results, filters), filters))


def matching_rows(
    results: Results, records: Iterable[Record], filters: Filters
) -> Iterator[tuple[Record, Row]]:
    """Yield each record that matches the filters, with its row."""
    matching = ((record, row) for record in records if filters.matches(row := _row_of(record)))
    for page in batched(matching, _PAGE):
        ungrouped = [record for record, row in page if row.status == Status.PUBLISHED and not row.event_id]
        events = _events_of_older(results, ungrouped) if ungrouped else {}
        for record, row in page:
            yield record, replace(row, event_id=events[row.fingerprint]) if row.fingerprint in events else row


def _events_of_older(results: Results, records: list[Record]) -> dict[str, str]:
    """Group results that 0.1.0 stored without an event. Where that cannot be done, only copies are joined."""
    from apura.language.encoder.cache import downloads
    from apura.runtime.events import event_ids

    if not os.access(results.root, os.W_OK):
        return {}
    try:
        with downloads(allowed=False):
            return event_ids(results, records)
    except ApuraError as error:
        _log.warning("older articles are not grouped into events: %s", error.message)
        return {}
