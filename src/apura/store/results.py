"""Store results. The database is the authority, and the files follow it."""

import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, reduce
from pathlib import Path
from typing import Self

from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.manifest import Manifest, State
from apura.contracts.reading import StrPath
from apura.contracts.result import Reason
from apura.contracts.urls import article_url
from apura.store import layout
from apura.store.database import Database, storage_errors
from apura.store.doubt import doubt_of, stored_doubt
from apura.store.files import Files, compress, decompress
from apura.store.identity import article_key, other_names, url_key
from apura.store.precedence import is_cut_short, is_worse, loses_paid_answer, may_be_wall
from apura.store.queries import ResultQueries
from apura.store.records import Record
from apura.store.rejections import join_rejections, split_rejections
from apura.store.schema import JOINED, MIGRATIONS

DEFAULT_OUT = "apura-out"

_log = logging.getLogger(__name__)


class Results(ResultQueries):
    """An output folder: `state.sqlite` and the files beside it."""

    def __init__(self, out: StrPath = DEFAULT_OUT, *, create: bool = True, read_only: bool = False) -> None:
        self.root = Path(out).expanduser().absolute()
        with storage_errors(self.root):
            has_files = layout.has_stored_files(self.root)
            path = self.root / layout.DATABASE
            if not path.is_file() or (has_files and not path.stat().st_size):
                if read_only or not create:
                    raise _no_database(self.root, has_files)
                if has_files:
                    (self.root / layout.REBUILDING).touch()
        self.files = Files(self.root)
        self.database = Database(path, read_only=read_only)
        self._is_writing = False
        self._unwritten: dict[str, bytes] = {}
        self._unremoved: set[str] = set()
        self._is_cut_short = lru_cache(maxsize=4)(self._compare_evidence)  # Every profile asks the same.
        self.database.migrate("results", MIGRATIONS, (article_url, url_key, stored_doubt, self.best_reading))
        if read_only and self.is_behind():
            _log.warning("%s lacks results that its folder has; run `apura rebuild`", self.database.path)

    def close(self) -> None:
        """Close the database."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def mark(self, fingerprints: Iterable[str], state: State, since: str) -> None:
        """Record the state that unfinished runs have reached."""
        with self.database.immediate() as tx:
            rows = ((fingerprint, state, since) for fingerprint in fingerprints)
            tx.executemany("INSERT OR REPLACE INTO unfinished VALUES (?, ?, ?)", rows)

    @contextmanager
    def writing(self, *, tidy: bool = True) -> Iterator[None]:
        """Commit together all that is saved inside. Files are durable before the database mentions them.

        Inside another `writing`, it joins that one.
        """
        with self.database.immediate():
            if self._is_writing:
                yield
                return
            self._is_writing, self._unwritten, self._unremoved = True, {}, set()
            try:
                yield
            finally:
                self._is_writing = False
            new = [path for path in self._unwritten if not self.files.exists(path)]
            try:
                self.files.write(self._unwritten)
            except OSError:
                self.files.remove(new)
                raise
            self.files.remove(self._unremoved)
        if tidy:
            self.tidy()
        else:
            self._note_last_id()

    def put(self, files: Mapping[str, bytes]) -> None:
        """Inside `writing`: add files, or replace them."""
        self._unwritten |= files
        self._unremoved -= files.keys()

    def remove(self, paths: Iterable[str]) -> None:
        """Inside `writing`: delete files, once all else is written."""
        for path in paths:
            self._unwritten.pop(path, None)
            self._unremoved.add(path)

    def read(self, path: str) -> bytes:
        """Read a file that is named by its content, even one that `writing` has yet to write."""
        if (data := self._unwritten.get(path)) is None:
            return self.files.read(path)
        return decompress(data) if path.endswith(".gz") else data

    def keep(self, files: Mapping[str, bytes]) -> None:
        """Inside `writing`: add files that are named by their content, unless they are there."""
        self.put({path: data for path, data in files.items() if not self.files.exists(path)})

    def keep_input(self, article_hash: str, files: Mapping[str, bytes]) -> None:
        """Inside `writing`: `keep` an article's files, among them its input, which may have been pruned."""
        self.keep(files)
        restored = "UPDATE article_versions SET input_pruned = 0 WHERE article_hash = ? AND input_pruned"
        self.database.rows(restored, article_hash)

    def save(self, runs: Sequence[tuple[Manifest, bytes | None]], *, share_rejections: bool) -> list[bool]:
        """Inside `writing`: store one article's runs under different entities, each with its Markdown.

        Returns whether each was stored. One is not if another process has stored the same run first.
        """
        saved, shared, has_replaced = [], [], False
        for manifest, markdown in runs:
            self.database.rows("DELETE FROM unfinished WHERE fingerprint = ?", manifest.fingerprint)
            earlier = self.find(manifest.fingerprint)
            saved.append(not earlier or self._replaces(manifest, earlier.manifest))
            if not saved[-1]:
                continue
            if earlier:
                has_replaced = True
                manifest = manifest.model_copy(update={"earlier_cost_usd": earlier.manifest.total_cost_usd})
            files = {}
            if share_rejections and _may_share(manifest):
                shared.append(manifest)
                self.insert(manifest, None, None)
            else:
                text = manifest.model_dump_json() + "\n"
                self.insert(manifest, text, markdown)
                files[layout.manifest(manifest.fingerprint)] = text.encode()
                files |= {layout.markdown(manifest.fingerprint): markdown} if markdown else {}
            self.put(files)
            self._make_current(manifest)
            if earlier and earlier.own_manifest:
                self.remove(earlier.files().keys() - files.keys())
        if shared or has_replaced:
            self.share(runs[0][0].article_hash, shared)
        return saved

    def revise(self, record: Record, manifest: Manifest, markdown: bytes | None) -> Record:
        """Inside `writing`: rewrite a stored result. It keeps its fingerprint and place, under a new ID."""
        is_shared = record.own_manifest is None and _may_share(manifest)
        self.insert(manifest, None if is_shared else manifest.model_dump_json() + "\n", markdown)
        self.database.rows(
            "UPDATE results SET current = ?, superseded = ?, in_history = ? WHERE fingerprint = unhex(?)",
            *(record.current, record.superseded, record.in_history, record.fingerprint),
        )
        if record.own_manifest is None:
            self.share(record.article_hash, [manifest] * is_shared)
        else:
            self.remove(record.files())
        revised = self.find(record.fingerprint)
        assert revised
        self.put(revised.files())
        return revised

    def insert(self, manifest: Manifest, text: str | None, markdown: bytes | None) -> None:
        """Add a result's row, in place of any with its fingerprint. Without `text`, `share` must follow."""
        hygiene = manifest.hygiene
        version = manifest.article_hash, manifest.evidence_path, hygiene and hygiene.verdict
        version_id = self.database.value(
            "SELECT id FROM article_versions WHERE article_hash = ? AND +evidence_path IS ? AND verdict IS ?",
            *version,
        ) or self.database.value(
            "INSERT INTO article_versions VALUES (NULL, ?, ?, ?, ?, 0, ?, ?) RETURNING id",
            *(article_key(manifest), *version, *other_names(manifest)),
        )
        self.database.rows(
            """
            INSERT OR REPLACE INTO results (fingerprint, version, entity, state, created_at, day, manifest,
                markdown, decision, doubt) VALUES (unhex(?), ?, ?, ?, ?, ?, ?, ?, ?, ?)
            """,
            *(manifest.fingerprint, version_id, manifest.entity, manifest.state, manifest.created_at),
            *(manifest.day, text, markdown and compress(markdown)),
            *(manifest.ecp and manifest.ecp.decision, doubt_of(manifest)),
        )

    def share(self, article_hash: str, added: Iterable[Manifest] = ()) -> None:
        """Inside `writing`: add rejections to an article's shared manifest, and drop any that have no row."""
        database, path = self.database, layout.rejections(article_hash)
        packed = database.value("SELECT packed FROM shared_manifests WHERE article_hash = ?", article_hash)
        manifests = split_rejections(decompress(packed)) if packed else {}
        manifests |= {manifest.fingerprint: manifest.model_dump(mode="json") for manifest in added}
        sharing = f"SELECT lower(hex(fingerprint)) FROM {JOINED} WHERE article_hash = ? AND manifest IS NULL"
        rows = {fingerprint for (fingerprint,) in database.rows(sharing, article_hash)}
        if kept := [fields for fingerprint, fields in manifests.items() if fingerprint in rows]:
            document = join_rejections(kept)
            replace = "INSERT OR REPLACE INTO shared_manifests VALUES (?, ?)"
            database.rows(replace, article_hash, compress(document))
            self.put({path: document})
        elif packed:
            database.rows("DELETE FROM shared_manifests WHERE article_hash = ?", article_hash)
            self.remove([path])

    def _replaces(self, new: Manifest, old: Manifest) -> bool:
        if (new.state is State.FAILED and old.state is not State.FAILED) or loses_paid_answer(new, old):
            return False
        return not self.replays(old)

    def replays(self, manifest: Manifest) -> bool:
        """Return whether a rerun gets this stored result, rather than another try."""
        return manifest.replays and self.is_whole(manifest)

    def is_whole(self, manifest: Manifest) -> bool:
        """Return False if the result's evidence file is missing. Only another run can bring that back."""
        return manifest.evidence_path is None or self.files.exists(manifest.evidence_path)

    def is_worse(self, new: Manifest, old: Manifest) -> bool:
        """Return whether `new` must not supersede `old`, going by their manifests and their texts."""
        if is_worse(new, old):
            return True
        if new.article_hash == old.article_hash or new.evidence_path == old.evidence_path:
            return False
        with suppress(OSError, ValueError):  # Without its evidence, the old result is not whole either.
            return self._is_cut_short(new.evidence_path or "", old.evidence_path or "", may_be_wall(new, old))
        return False

    def better(self, old: Manifest, new: Manifest) -> Manifest:
        """Return the later of two results of one article, unless it is worse."""
        return old if self.is_worse(new, old) else new

    def best_reading(self, manifests: str) -> str:
        """For a migration: return the fingerprint to make current, from a JSON list of manifests in order."""
        return reduce(self.better, map(Manifest.model_validate_json, json.loads(manifests))).fingerprint

    def _compare_evidence(self, new: str, old: str, is_wall_if_short: bool) -> bool:
        return is_cut_short(self.read(new), self.read(old), is_wall_if_short)

    def _outranked(self, manifest: Manifest) -> bool:
        current = self.current_of(article_key(manifest), manifest.entity)
        return manifest.state is State.FAILED or bool(current and self.is_worse(manifest, current.manifest))

    def _make_current(self, manifest: Manifest) -> None:
        """Supersede the current result with this one or, if this one is worse, send it to `history/`."""
        update = "UPDATE results SET current = ?, superseded = ? WHERE fingerprint = unhex(?)"
        current = self.current_of(article_key(manifest), manifest.entity)
        if manifest.state is State.FAILED or (current and current.fingerprint == manifest.fingerprint):
            return
        if current and self.is_worse(manifest, current.manifest):
            self.database.rows(update, False, manifest.reason is not Reason.NOT_ARTICLE, manifest.fingerprint)
            return
        if current:
            self.database.rows(update, False, True, current.fingerprint)
        self.database.rows(update, True, False, manifest.fingerprint)

    def supersede(self, old_hash: str, new_hash: str) -> None:
        """Let an article that has moved to another URL supersede its old self, under each profile of both."""
        entities = f"SELECT article, entity FROM {JOINED} WHERE article_hash = ? AND +current"
        new_keys = {entity: article for article, entity in self.database.rows(entities, new_hash)}
        for article, entity in self.database.rows(entities, old_hash):
            old, new = (self.current_of(key, entity) for key in (article, new_keys.get(entity, "")))
            if old and new:
                self.keep_better(old, new)
                same_clip = "SELECT ?, entity, NULL FROM clips WHERE article = ? AND entity = ?"
                self.database.rows(
                    f"INSERT OR IGNORE INTO clips {same_clip}", new_keys[entity], article, entity
                )

    def keep_better(self, old: Record, new: Record) -> None:
        """Of two current results that turn out to be one article's, keep the new one unless it is worse."""
        loser = new if self.is_worse(new.manifest, old.manifest) else old
        self.database.rows("UPDATE results SET current = 0, superseded = 1 WHERE id = ?", loser.id)

    def revive(self, record: Record) -> Record:
        """Make a replayed result current unless it is worse, and restore its missing or changed files."""
        with storage_errors(self.root):
            is_settled = record.superseded == record.in_history and (
                record.current or self._outranked(record.manifest)
            )
            if is_settled and all(self.files.holds(path, data) for path, data in record.files().items()):
                return record
        with self.writing():
            self._make_current(record.manifest)
        with self.writing():
            record = self.find(record.fingerprint) or record
            self.put(record.files())
        return record

    def tidy(self) -> None:
        """Move superseded files to `history/` and revived ones back, and clear a dead writer's drafts."""
        self._note_last_id()
        misplaced = "FROM results WHERE superseded != in_history"
        with storage_errors(self.root):
            if not self.database.value(f"SELECT 1 {misplaced} LIMIT 1") and not self.files.leftovers():
                return
        with self.database.immediate() as tx:
            self.files.sweep()
            moves: dict[str, str] = {}
            query = f"SELECT lower(hex(fingerprint)), superseded {misplaced} AND manifest IS NOT NULL"
            for fingerprint, superseded in self.database.rows(query):
                places = (layout.own_files(fingerprint, each) for each in (not superseded, superseded))
                moves |= zip(*places, strict=True)
            self.files.move(moves)
            tx.execute("UPDATE results SET in_history = superseded WHERE superseded != in_history")

    def is_behind(self) -> bool:
        """Return whether the database is older than the files, as after it was lost or restored."""
        return self.files.exists(layout.REBUILDING) or self.noted_id() > self.last_id()

    def noted_id(self) -> int:
        """Return the highest result ID that a database of this folder is known to have committed."""
        with suppress(OSError, ValueError):
            return int(self.files.read(layout.LAST_RESULT))
        return 0

    def _note_last_id(self) -> None:
        # Written in place and at a fixed width, so that two writers cannot make a number that neither wrote.
        if self.noted_id() < (last := self.last_id()):
            with suppress(OSError):
                descriptor = os.open(self.files.place(layout.LAST_RESULT), os.O_WRONLY | os.O_CREAT, 0o666)
                with os.fdopen(descriptor, "wb") as stream:
                    stream.write(b"%020d" % last)


def _may_share(manifest: Manifest) -> bool:
    return manifest.state is State.REJECTED and not manifest.correction


def _no_database(root: Path, has_files: bool) -> ApuraError:
    if has_files:
        message = f"{root} has lost its {layout.DATABASE}; run `apura rebuild` to make it from the files"
    else:
        message = f"{root} is not an Apura output folder: it has no {layout.DATABASE}; "
        message += "run `apura batch` first, or name the folder with --out"
    return ApuraError(ErrorCode.INVALID_INPUT, message)
