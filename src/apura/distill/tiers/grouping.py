"""Group findings into records: signals by event and type, and learnings by meaning."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from apura.contracts.batching import batched
from apura.contracts.distill import SignalType, Tier
from apura.contracts.hashing import digest
from apura.distill.corpus.items import Item
from apura.distill.findings import Finding, ItemOrigin
from apura.distill.run import DistillRun
from apura.distill.storage.finding_store import FindingStore
from apura.distill.storage.record_store import RecordStore
from apura.distill.tiers.threads import in_threads
from apura.language.numbers import numbers_in

if TYPE_CHECKING:
    from apura.language.events.features import EventFeatures

_FINDINGS_PER_COMMIT = 64
# Lower than for articles, since a signal must also fit the record in type and stance.
_MIN_SCORE = 0.1
_MIN_SCORE_IF_TYPE_POSSIBLE = 0.2
_MIN_SCORE_ACROSS_TYPES = 0.6
_MIN_SCORE_TO_AGREE = 0.25
_MIN_SCORE_TO_LINK = 0.16
_MIN_SCORE_IF_RELATED = 0.02
_MIN_LEARNING_SIMILARITY = 0.85
_LEARNINGS_PER_BLOCK = 128


class _Ungrouped(NamedTuple):
    id: int
    finding: Finding
    item: Item
    origin: ItemOrigin
    kept_features: bytes | None


def group_signals(run: DistillRun) -> None:
    """Add each new signal to the record of its event and type, or start a record."""
    store, records = run.store, RecordStore(run.store)
    pending = records.ungrouped_signals()
    advance = run.step("grouping signals", len(pending))

    def load(finding_id: int) -> _Ungrouped:
        finding = store.finding(finding_id)
        item = finding.evidence[0].item
        return _Ungrouped(
            finding_id, finding, store.item(item), store.origin(item), records.kept_features(finding)
        )

    for batch in batched(in_threads(_describe, map(load, pending)), _FINDINGS_PER_COMMIT):
        with records.writing():
            for described in batch:
                _place(records, *described)
        advance(len(batch))


def _describe(signal: _Ungrouped) -> tuple[_Ungrouped, "EventFeatures", float]:
    """Return a signal with its event features and its importance."""
    from apura.distill.tiers.extractive import importance
    from apura.distill.tiers.heads import news_logits
    from apura.distill.tiers.reports import signal_features
    from apura.language.encoder.vectors import token_states
    from apura.language.events.features import EventFeatures

    _, finding, item, origin, kept = signal
    features = EventFeatures.from_bytes(kept) if kept else signal_features(finding, item, origin)
    if finding.importance is not None:
        return signal, features, finding.importance
    logits = news_logits(finding.statement, token_states(finding.statement))
    return signal, features, importance(finding.confidence, logits)


def _place(records: RecordStore, signal: _Ungrouped, features: "EventFeatures", importance: float) -> None:
    from apura.language.events.grouping import MAX_DAYS_APART

    finding, day = signal.finding, signal.origin.date
    equal = records.dates_of(finding.hash)
    if any(not day or not other or abs(day - other).days <= MAX_DAYS_APART for other in equal):
        records.add_signal(signal.id, finding.hash, features, importance)
        return
    scored = records.events.scores(features).items()
    scores = {record: score for record, score in scored if score >= _MIN_SCORE_IF_RELATED}
    members = {record: records.findings(record) for record in scores}
    fitting = [record for record, score in scores.items() if _may_join([finding], members[record], score)]
    new = digest([finding.hash, str(day), signal.id])[:32] if equal else finding.hash
    record, *others = fitting or [new]
    # A report that belongs to two records shows that they are one.
    for other in others:
        score = scores[other]
        if score >= _MIN_SCORE_TO_LINK and _may_join(members[other], records.findings(record), score):
            records.merge(other, into=record)
            del scores[other]
    alike = (each for each in scores if each != record and members[each][0].type is finding.type)
    related = next(((each, scores[each]) for each in alike), None)
    records.add_signal(signal.id, record, features, importance, related)


def _may_join(joining: Sequence[Finding], members: Sequence[Finding], score: float) -> bool:
    """Return whether findings can have a record's type, and contradict none of its members."""
    from apura.distill.tiers.stance import are_in_conflict

    pairs = list(product(joining, members))
    if score < _MIN_SCORE and not all(_is_same_period(a, b) for a, b in pairs):
        return False
    has_type = 2 * sum(a.type is b.type for a, b in pairs) >= len(pairs)
    if score >= _MIN_SCORE_IF_TYPE_POSSIBLE:
        has_type |= any(a.type in (b.type, *b.other_types) or b.type in a.other_types for a, b in pairs)
    # Two reports that are plainly of one event get two types mostly when the reader mistakes one.
    has_type |= joining[0].tier is Tier.T0 and score >= _MIN_SCORE_ACROSS_TYPES
    # Whoever read an item has already told its events apart.
    if not has_type or any(a.evidence[0].item == b.evidence[0].item for a, b in pairs):
        return False
    agree = score >= _MIN_SCORE_TO_AGREE
    return not any(are_in_conflict(a, b, articles_agree=agree and bool(a.also and b.also)) for a, b in pairs)


def _is_same_period(one: Finding, other: Finding) -> bool:
    """Return whether two articles tell of one company's results, which outlets headline in many ways."""
    is_results = one.type is other.type is SignalType.RESULTS
    return (
        is_results
        and bool(one.also and other.also and one.entities)
        and one.entities[:1] == other.entities[:1]
    )


def group_learnings(store: FindingStore) -> None:
    """Add each new learning of an LLM to the first record that means the same.

    Copied sentences share a record only if they are equal.
    """
    records = RecordStore(store)
    new = records.ungrouped_learnings()
    if not new:
        return
    import numpy as np

    from apura.distill.storage.vectors import vectors_of

    known = records.learning_records()
    ids, hashes = [*known, *new], list(known.values())
    vectors = vectors_of(store, ids)
    is_first = np.arange(len(ids)) < len(known)
    # Every pair is compared, which costs less than encoding them up to some hundred thousand learnings.
    for start in range(len(known), len(ids), _LEARNINGS_PER_BLOCK):
        end = start + _LEARNINGS_PER_BLOCK
        for at, row in enumerate(vectors[start:end] @ vectors[:end].T >= _MIN_LEARNING_SIMILARITY, start):
            finding, earlier = store.finding(ids[at]), np.flatnonzero(row & is_first[:end]).tolist()
            first = next(
                (each for each in earlier if _mean_the_same(finding, store.finding(ids[each]))), None
            )
            is_first[at] = first is None
            hashes.append(finding.hash if first is None else hashes[first])
    records.add_learnings(zip(hashes[len(known) :], new, strict=True))


def _mean_the_same(one: Finding, other: Finding) -> bool:
    from apura.distill.tiers.stance import are_in_conflict

    has_same_numbers = numbers_in(one.statement) == numbers_in(other.statement)
    return has_same_numbers and not are_in_conflict(one, other, any_order_counts=True)
