"""Bring the tables of results up to date with the manifests and Markdown in the folder."""

from collections.abc import Callable, Iterator
from functools import reduce

from pydantic import ValidationError

from apura.contracts.batching import batched
from apura.contracts.hashing import sha256
from apura.contracts.manifest import Manifest, State
from apura.contracts.result import Reason
from apura.store import layout
from apura.store.identity import article_key
from apura.store.records import Record
from apura.store.rejections import split_rejections
from apura.store.results import Results
from apura.store.retention import delete_results, is_needed, mark_pruned

_RECORDS_PER_COMMIT = 2000


def unknown_manifests(results: Results) -> Iterator[str]:
    """Yield the manifest files that the database has no result for."""
    paths = (path for shard in layout.SHARDS for path in _manifests(results, shard))
    return (path for path in paths if not is_needed(results, path))


def recover_results(results: Results, unusable: Callable[[str, str], None]) -> int:
    """Add the results that only the files have, and return their number.

    `unusable` is given the path of each manifest that is left out, and the reason. It is safe to repeat.
    """
    with results.database.immediate() as tx:
        # IDs are never reused, because search indexes refer to them.
        last = max(results.last_id(), results.noted_id())
        tx.execute("DELETE FROM sqlite_sequence WHERE name = 'results'")
        tx.execute("INSERT INTO sqlite_sequence VALUES ('results', ?)", (last,))
    added = 0
    for shard in layout.SHARDS:
        if not _manifests(results, shard):
            continue
        with results.writing(tidy=False):
            for path in _manifests(results, shard):
                try:
                    added += (_add_shared if path.endswith(layout.SHARED_SUFFIX) else _add_own)(results, path)
                except (OSError, ValueError) as error:
                    unusable(path, "it is damaged" if isinstance(error, ValidationError) else str(error))
    results.tidy()
    for page in batched(results.all(), _RECORDS_PER_COMMIT):
        with results.writing():
            for record in page:
                _match_files(results, record)
    return added


def _manifests(results: Results, shard: str) -> list[str]:
    folders = (f"{layout.placed(layout.MANIFESTS, in_history)}/{shard}" for in_history in (True, False))
    return [
        f"{folder}/{file.name}"
        for folder in folders
        for file in sorted((results.root / folder).glob(f"{shard}*.json"))
    ]


def _is_newer(manifest: Manifest, known: Record | None) -> bool:
    def times(each: Manifest) -> tuple[str, str]:
        return each.created_at, each.revised_at or ""

    return known is None or times(manifest) > times(known.manifest)


def _add_shared(results: Results, path: str) -> int:
    manifests = list(map(Manifest.model_validate, split_rejections(results.files.read(path)).values()))
    added = [each for each in manifests if _is_newer(each, results.find(each.fingerprint))]
    for manifest in added:
        results.insert(manifest, None, None)
    if added:
        results.share(added[0].article_hash, added)
    for manifest in added:
        _choose_current(results, manifest)
    return len(added)


def _add_own(results: Results, path: str) -> int:
    files, in_history = results.files, path.startswith(layout.HISTORY)
    if not files.exists(path):  # It was a second copy of one in `history/`.
        return 0
    text = files.read(path).decode()
    manifest = Manifest.model_validate_json(text)
    known = results.find(manifest.fingerprint)
    if manifest.state is State.PUBLISHED and not known:
        clip = article_key(manifest), manifest.entity
        results.database.rows("INSERT OR IGNORE INTO clips VALUES (?, ?, NULL)", *clip)
    if is_newer := _is_newer(manifest, known):
        results.insert(manifest, text, _markdown(results, manifest))
    # A kill during a move, or a backup copied over the folder, leaves files in the other place too.
    elsewhere, here = (layout.own_files(manifest.fingerprint, each) for each in (not in_history, in_history))
    files.move({old: new for old, new in zip(elsewhere, here, strict=True) if not files.exists(new)})
    files.remove(elsewhere)
    if is_newer or (known and known.in_history != in_history):
        moved = "UPDATE results SET in_history = ? WHERE fingerprint = unhex(?)"
        results.database.rows(moved, in_history, manifest.fingerprint)
        _choose_current(results, manifest)
    return is_newer


def _markdown(results: Results, manifest: Manifest) -> bytes | None:
    if manifest.markdown_sha256 is None:
        return None
    for in_history in (False, True):
        path = layout.placed(layout.markdown(manifest.fingerprint), in_history)
        if (
            results.files.exists(path)
            and sha256(data := results.files.read(path)) == manifest.markdown_sha256
        ):
            return data
    raise ValueError("its Markdown is missing or was changed; run the article again")


def _choose_current(results: Results, manifest: Manifest) -> None:
    """Choose among all the results of an article and entity, in whatever order they were found.

    One whose own manifest is outside `history/` was not superseded. Among the rest, the latest wins.
    """

    def order(record: Record) -> tuple[bool, str]:
        return results.files.exists(layout.manifest(record.fingerprint)), record.manifest.created_at

    records = results.of_article(article_key(manifest), manifest.entity)
    finished = sorted((record for record in records if not record.manifest.error), key=order)
    winner = reduce(results.better, (record.manifest for record in finished)) if finished else None
    for record in finished:
        is_wall = record.manifest.reason is Reason.NOT_ARTICLE and not record.in_history
        results.database.rows(
            "UPDATE results SET current = ?, superseded = ? WHERE id = ?",
            *(record.manifest is winner, record.manifest is not winner and not is_wall, record.id),
        )


def _match_files(results: Results, record: Record) -> None:
    """Repeat what a prune did after the database was copied, and restore the files that were changed."""
    files = results.files
    if not record.input_pruned and not files.exists(layout.article(record.article_hash)):
        mark_pruned(results, record.article_hash)
    if not files.exists(record.manifest_path) and not (record.current and record.markdown):
        delete_results(results, record.article_hash, [record.id])
        files.remove([record.markdown_path])
    elif not all(files.holds(path, data) for path, data in record.files().items()):
        latest = results.find(record.fingerprint)  # A running batch may have changed it since it was read.
        results.put(latest.files() if latest else {})
