"""Free the disk of old inputs and history. Current Markdown, manifests and block evidence stay."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from apura.store import layout
from apura.store.database import storage_errors
from apura.store.results import Results
from apura.store.stories import Stories

# Superseded results and failures.
_OLD_HISTORY = "NOT current AND created_at < ?1"
_SHARDS = [f"{number:02x}" for number in range(256)]


@dataclass(frozen=True)
class Share:
    files: int
    bytes: int


def would_prune(results: Results, before: date) -> dict[str, Share]:
    """What `prune` would remove, by kind."""
    sizes: dict[str, list[int]] = {"inputs": [], "history": []}
    with storage_errors(results.root):
        for shard in _SHARDS:
            for path in _unwanted(results, shard, before):
                kind = "inputs" if path.startswith(layout.INPUTS) else "history"
                sizes[kind].append((results.root / path).stat().st_size)
    return {kind: Share(len(each), sum(each)) for kind, each in sizes.items()}


def prune(results: Results, before: date) -> None:
    """The database forgets first and the files go second, so an interrupted prune can be run again."""
    day = before.isoformat()
    stories = Stories(results.database)
    with results.database.immediate() as tx:
        gone = results.database.rows(f"DELETE FROM results WHERE {_OLD_HISTORY} RETURNING article_hash", day)
        still_used = "SELECT 1 FROM results WHERE article_hash = ?"
        stories.forget([name for (name,) in set(gone) if not results.database.value(still_used, name)])
        tx.execute("DELETE FROM unfinished WHERE since < ?", (day,))
        if results.database.version("journal"):
            tx.execute("DELETE FROM journal WHERE created_at < ?", (day,))
        if results.database.version("gateway"):
            tx.execute("DELETE FROM llm_replies WHERE at < unixepoch(?)", (day,))
        tx.execute(
            """
            UPDATE results SET input_pruned = 1 WHERE NOT input_pruned
            AND article_hash NOT IN (SELECT article_hash FROM results WHERE created_at >= ?)
            """,
            (day,),
        )
    for shard in _SHARDS:
        with results.database.immediate():  # So that no writer starts to rely on a file as it goes.
            results.files.remove(_unwanted(results, shard, before))


def _unwanted(results: Results, shard: str, before: date) -> Iterator[str]:
    """The files of one shard that no remaining result needs."""
    own = f"SELECT 1 FROM results WHERE fingerprint = ?2 AND NOT ({_OLD_HISTORY})"
    needs = {
        layout.INPUTS: "SELECT 1 FROM results WHERE article_hash = ?2 AND created_at >= ?1",
        layout.EVIDENCE: f"SELECT 1 FROM results WHERE evidence_path = ?2 AND NOT ({_OLD_HISTORY})",
        layout.MANIFESTS: own,
        layout.placed(layout.MANIFESTS, True): own,
        layout.placed(layout.PUBLISHED, True): own,
    }
    for folder, query in needs.items():
        for file in sorted((results.root / folder / shard).glob(f"{shard}*.*")):
            path = f"{folder}/{shard}/{file.name}"
            key = path if folder == layout.EVIDENCE else layout.name_of(path)
            if not results.database.value(query, before.isoformat(), key):
                yield path
