"""Files that are whole or absent, whenever the power or the process dies."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from isal import igzip, isal_zlib

from apura.store import layout


def compress(data: bytes) -> bytes:
    return igzip.compress(data, compresslevel=2, mtime=0)


def decompress(data: bytes) -> bytes:
    try:
        return igzip.decompress(data)
    except (EOFError, isal_zlib.error) as error:
        raise OSError(f"damaged gzip data ({error})") from error


class Files:
    """The output folder.

    Change it only under the store's write lock. Then no other writer is alive, and any draft that lies
    about was left by a dead one.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._drafts = root / layout.DRAFTS

    def exists(self, path: str) -> bool:
        return (self.root / path).is_file()

    def read(self, path: str) -> bytes:
        data = (self.root / path).read_bytes()
        return decompress(data) if path.endswith(".gz") else data

    def holds(self, path: str, data: bytes) -> bool:
        return self.exists(path) and self.read(path) == data

    def write(self, files: Mapping[str, bytes]) -> None:
        """Draft and sync them all before the first rename, so that a full disk changes nothing."""
        self.sweep()
        self._drafts.mkdir(exist_ok=True)
        drafts = {path: self._drafts / f"{number}.tmp" for number, path in enumerate(files)}
        try:
            for path, draft in drafts.items():
                draft.write_bytes(files[path])
            # Syncing after all the writes lets the file system commit them together.
            for draft in drafts.values():
                _sync(draft, os.O_RDWR)
            self._rename({draft: self.root / path for path, draft in drafts.items()})
        finally:
            self.sweep()

    def move(self, moves: Mapping[str, str]) -> None:
        """Skips a file that is gone, so that an interrupted move can be repeated."""
        self._rename({self.root / old: self.root / new for old, new in moves.items() if self.exists(old)})

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            (self.root / path).unlink(missing_ok=True)

    def leftovers(self) -> list[Path]:
        with suppress(FileNotFoundError):
            return list(self._drafts.iterdir())
        return []

    def sweep(self) -> None:
        for draft in self.leftovers():
            draft.unlink()

    def _rename(self, moves: Mapping[Path, Path]) -> None:
        folders = {target.parent for target in moves.values()}
        for folder in [folder for folder in folders if not folder.is_dir()]:
            folder.mkdir(parents=True, exist_ok=True)
            folders.update(parent for parent in folder.parents if parent.is_relative_to(self.root))
        for source, target in moves.items():
            source.replace(target)
        if os.name == "posix":  # Windows cannot open a folder, and journals a rename by itself.
            for folder in folders:
                _sync(folder, os.O_RDONLY)


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
