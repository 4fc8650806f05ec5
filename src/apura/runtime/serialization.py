"""Turn finished work into the bytes and manifests to store. A worker does it, to spare the coordinator."""

from collections.abc import Sequence
from typing import Any

from apura.contracts.article import Source
from apura.contracts.blocks import Verdict
from apura.contracts.calls import Attempt, total_cost
from apura.contracts.hashing import sha256
from apura.contracts.manifest import HygieneSummary, Manifest
from apura.hygiene.cleaned import Cleaned
from apura.hygiene.evidence import block_evidence
from apura.language.sketch import sketch
from apura.runtime.events import describe_event
from apura.runtime.work import Finished, Outcome, Run, Work
from apura.store import layout
from apura.store.files import compress


def serialize_results(work: Work) -> Finished:
    """Return all that is to be stored of an article whose runs have finished."""
    files = {layout.article(work.article_hash): work.packed_article}
    cleaned = work.cleaned
    summary = evidence_path = story = None
    if cleaned:
        evidence = block_evidence(cleaned).model_dump_json().encode()
        evidence_path = layout.evidence(sha256(evidence))
        files[evidence_path] = compress(evidence)
        summary = HygieneSummary.model_validate(cleaned, from_attributes=True)
        story = None if cleaned.verdict is Verdict.NOT_ARTICLE else sketch(cleaned.text, cleaned.title)
    outcomes = [
        Outcome(_manifest(work, run, summary, evidence_path), run.markdown, run.spans) for run in work.runs
    ]
    published = next((each.manifest for each in outcomes if each.markdown), None)
    return Finished(
        work.article_hash,
        outcomes,
        files,
        story,
        cleaned.repairs if cleaned else (),
        bool(work.article.url_lost_parameter),
        describe_event(published, cleaned.text) if published and cleaned else None,
    )


def published_fields(fingerprint: str, cleaned: Cleaned | None, markdown: bytes | None) -> dict[str, Any]:
    """Return the fields of a manifest that describe its Markdown. They are empty if it has none."""
    published = cleaned if markdown else None
    kept: dict[Source, list[str]] = {}
    for block in published.blocks if published else ():
        kept.setdefault(block.source, []).append(block.id)
    return {
        "kept_blocks": kept,
        "repairs": list(published.repairs) if published else [],
        "markdown_path": layout.markdown(fingerprint) if markdown else None,
        "markdown_sha256": sha256(markdown) if markdown else None,
    }


def _manifest(work: Work, run: Run, summary: HygieneSummary | None, evidence_path: str | None) -> Manifest:
    return Manifest(
        fingerprint=run.fingerprint,
        state=run.state,
        states=run.states,
        reason=run.reason,
        error=run.error,
        degraded=run.degraded,
        entity=run.prepared.profile.name,
        url=work.article.url and (summary.url if summary else work.article.url),
        canonical_url=work.cleaned.canonical_url if work.cleaned else None,
        article_hash=work.article_hash,
        selected_extractor=work.article.selected_extractor,
        hygiene=summary,
        ecp=run.classification,
        enrichment=run.enrichment,
        **published_fields(run.fingerprint, work.cleaned, run.markdown),
        evidence_path=evidence_path,
        input_path=layout.article(work.article_hash),
        profile_path=run.prepared.profile_path,
        context_path=work.plan.context_path,
        versions=work.plan.versions,
        environment=work.plan.environment,
        trace_id=run.trace_id,
        created_at=work.created_at,
        timings_ms={**run.timings_ms, "total": round(sum(run.timings_ms.values()), 2)},
        attempts=run.attempts,
        cost_usd=_cost_usd(run.attempts),
    )


def _cost_usd(attempts: Sequence[Attempt]) -> float | None:
    total = total_cost(attempt.cost_micro_usd for attempt in attempts)
    return None if total is None else total / 1_000_000
