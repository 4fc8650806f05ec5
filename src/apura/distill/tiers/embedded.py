"""Run the embedded models on each item of the residue that no LLM has read."""

from functools import cache
from typing import NamedTuple

from apura.contracts.batching import batched
from apura.contracts.distill import Chain, Tier, TierStats
from apura.distill.corpus.items import Item
from apura.distill.findings import ExtractiveFindings, ItemOrigin, Pass
from apura.distill.run import DistillRun
from apura.distill.storage.finding_store import PROVISIONAL
from apura.distill.storage.record_store import RecordStore
from apura.distill.tiers.threads import in_threads
from apura.distill.tiers.triage import embedded_version

_ITEMS_PER_COMMIT = 64


class _Job(NamedTuple):
    item: Item
    shortlist: list[int]
    origin: ItemOrigin
    known: ExtractiveFindings | None


class _ReadItem(NamedTuple):
    hash: str
    findings: ExtractiveFindings
    features: dict[str, bytes]
    """The event features of its signals, by statement."""


def extract_embedded(run: DistillRun, chain: Chain, provisional: bool) -> TierStats:
    """Copy sentences as findings. `provisional` says that an LLM should have read these items."""
    done = Pass(chain, Tier.T0, embedded_version(), PROVISIONAL if provisional else "")
    pending, already_done = run.store.select_for_embedded(done)
    advance = run.step(f"extractive {chain}", pending)
    store, records = run.store, RecordStore(run.store)
    jobs = (
        _Job(store.item(each), store.shortlist(each), store.origin(each), store.extracted(each))
        for each in store.selected()
    )
    for batch in batched(in_threads(_read, jobs), _ITEMS_PER_COMMIT):
        store.save_extracted({each.hash: each.findings for each in batch}, done)
        for each in batch:
            records.keep_features(each.hash, each.features)
        advance(len(batch))
    return TierStats(done=pending, already_done=already_done)


def _read(job: _Job) -> _ReadItem:
    """Read an item, and describe its signals for grouping while their sentences are still encoded."""
    from apura.distill.tiers import extractive
    from apura.distill.tiers.reports import signal_features
    from apura.language.encoder.vectors import token_states

    if job.known:
        return _ReadItem(job.item.hash, job.known, {})
    encode = cache(token_states)
    found = extractive.read(job.item, job.shortlist, job.origin, encode)
    features = {
        each.statement: signal_features(each, job.item, job.origin, encode).to_bytes()
        for each in found.signals
    }
    return _ReadItem(job.item.hash, found, features)
