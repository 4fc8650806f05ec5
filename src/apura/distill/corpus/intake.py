"""T0: read the new and changed files of a corpus, score their items, and select the residue."""

from dataclasses import dataclass
from datetime import date, timedelta

from apura.contracts.distill import Problem
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.hashing import sha256
from apura.distill.corpus.files import Corpus, SourceFile, name_of
from apura.distill.corpus.formats import documents
from apura.distill.corpus.items import Item, packed
from apura.distill.corpus.missing import find_missing
from apura.distill.findings import ItemOrigin
from apura.distill.run import DistillRun
from apura.distill.storage.corpus_store import CorpusStore, ParsedFile, ParsedItem
from apura.distill.tiers.context import find_opening
from apura.distill.tiers.threads import in_threads
from apura.distill.tiers.triage import score

_ITEMS_PER_COMMIT = 200
_MAX_FAULTS_NAMED = 5
_DAYS_BEFORE = timedelta(days=2)


@dataclass(frozen=True, slots=True)
class Intake:
    """What T0 counted in a corpus."""

    files: int
    unreadable: list[Problem]
    items: int
    distinct: int
    residue: int
    warnings: list[str]


def read_corpus(corpus: Corpus, run: DistillRun, *, drop_missing: bool) -> Intake:
    """Bring the tables up to date with the corpus. Files whose folder is away stay, unless `drop_missing`."""
    store, settings, selection = (
        CorpusStore(run.store, name_of(corpus.root)),
        run.config.distill,
        run.selection,
    )
    advance = run.step("T0 triage", None)
    batch: list[ParsedFile] = []
    for source in corpus:
        store.mark_seen(source.path)
        if not store.is_unchanged(source, file_hash := sha256(source.data)):
            batch.append(_parse(source, file_hash))
        if sum(len(each.items) or 1 for each in batch) >= _ITEMS_PER_COMMIT:
            store.save(_scored(batch, store))
            batch = []
        advance(1)
    store.save(_scored(batch, store))
    missing = find_missing(store.unseen(), corpus, found_any=bool(store.count_files()))
    store.remove(missing.deleted + (missing.away if drop_missing else []))

    warnings = [
        f"{count:,} files of {folder} are in a missing or empty folder; "
        "their records stay until you run with --drop-missing"
        for folder, count in missing.folders.items()
        if not drop_missing
    ]
    unknown = sorted(settings.priors.keys() - set(store.families()))
    warnings += [f"distill.priors names {family!r}, which is no family of this corpus" for family in unknown]
    if selection.since and (undated := store.count_undated()):
        warnings.append(f"--since leaves out the undated text of {undated:,} files")
    # The days just before the period show which of its reports only repeat older news.
    since = selection.since and max(selection.since, date.min + _DAYS_BEFORE) - _DAYS_BEFORE
    is_wanted = (lambda item: selection.is_named(item.text)) if selection.names else None

    items, distinct = store.count_items()
    faulty = [Problem(path=path, message=_listed(faults)) for path, faults in store.faults()]
    return Intake(
        store.count_files() + len(corpus.unreadable) + corpus.copies,
        sorted([*corpus.unreadable, *faulty], key=lambda problem: problem.path),
        items + corpus.copies,
        distinct,
        store.select_residue(settings, since, is_wanted),
        warnings,
    )


def _parse(source: SourceFile, file_hash: str) -> ParsedFile:
    parsed = ParsedFile(source, file_hash)
    try:
        for document in documents(source.data, source.channel, parsed.faults):
            is_article = False
            for part, sentences in enumerate(packed(document.sentences)):
                item = Item(tuple(sentence.text for sentence in sentences))
                origin = ItemOrigin(document.date or source.date, is_continuation=is_article)
                is_article |= not part and find_opening(item.sentences).is_article
                parsed.items.append(ParsedItem(item, None, sentences, origin))
    except Exception as error:  # One odd file must not end the run.
        fault = ApuraError.of(error)
        if fault.code is ErrorCode.MODEL_UNAVAILABLE:
            raise
        parsed.faults.append(name_of(fault.message))
    return parsed


def _scored(files: list[ParsedFile], store: CorpusStore) -> list[ParsedFile]:
    """Give a score to each item of the files that has no valid one stored."""
    new = {
        each.item.hash: each.item for file in files for each in file.items if not store.is_scored(each.item)
    }
    scores = dict(zip(new, in_threads(score, new.values()), strict=True))
    for file in files:
        file.items = [each._replace(score=scores.get(each.item.hash)) for each in file.items]
    return files


def _listed(faults: list[str]) -> str:
    rest = len(faults) - _MAX_FAULTS_NAMED
    return "; ".join(faults[:_MAX_FAULTS_NAMED] + ([f"and {rest} more"] if rest > 0 else []))
