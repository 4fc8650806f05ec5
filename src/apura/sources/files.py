"""Files, folders and standard input."""

import io
import os
import queue
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from apura.contracts.errors import ApuraError, ErrorCode
from apura.sources.entries import Bad, Found, Origin, Skipped
from apura.sources.formats import LISTINGS, format_of, head_of, read_bytes, unreadable
from apura.sources.gunzip import Stream
from apura.sources.sniffing import JSON_SUFFIXES, looks_like_html, suffix_of
from apura.store.layout import DATABASE

STANDARD_INPUT = "-"
PATIENCE_SECONDS = 0.02
_HTML = frozenset({".html", ".htm", ".xhtml"})
_READ_IN_FOLDERS = _HTML | JSON_SUFFIXES | {".warc"}
_BUFFER = 16 * 1024
_STANDARD_OUTPUT = 1


class Files:
    """Reads them, and counts the bytes, so that a progress bar can tell how much is left."""

    def __init__(self, ignore: Collection[Path] = ()) -> None:
        self._ignored = {path.resolve() for path in ignore}
        self._ignored_names = {path.name for path in ignore}
        self.bytes_read = 0

    def read(self, source: str) -> Iterator[Found | None]:
        """None means that a pipe has nothing yet."""
        path = Path(source)
        if source == STANDARD_INPUT:
            return _without_blocking(_read_pipe(source))
        with suppress(OSError):
            if source and path.is_dir():
                return self._read_folder(path)
            if path.exists() and not path.is_file():
                return _without_blocking(_read_pipe(source))
        return self._read_file(path, named=True)

    def size(self, source: Path) -> int:
        total = 0
        with suppress(OSError, ValueError):
            for path in self._walk(source, set()) if source.is_dir() else [source]:
                total += path.stat().st_size if isinstance(path, Path) else 0
        return total

    def _read_folder(self, folder: Path) -> Iterator[Found]:
        for found in self._walk(folder, set()):
            if isinstance(found, Path):
                yield from self._read_file(found, named=False)
            else:
                yield found

    def _walk(self, folder: Path, above: set[Path]) -> Iterator[Path | Found]:
        try:
            real = folder.resolve()
            if real in above:
                yield Skipped(str(folder), "folder loops")
                return
            if (folder / DATABASE).exists():
                yield Skipped(str(folder), "output folders") if above else _output_as_source(folder)
                return
            names = sorted(os.listdir(folder))  # noqa: PTH208 - names take far less memory than paths.
        except OSError as error:
            yield unreadable(str(folder), error)
            return
        for name in names:
            path = folder / name
            try:
                if name.startswith("."):
                    yield Skipped(str(path), "hidden files")
                elif name in self._ignored_names and path.resolve() in self._ignored:
                    yield Skipped(str(path), "profiles")
                elif path.is_file() or not path.exists():  # Opening a dead link will say what is wrong.
                    yield path
                elif path.is_dir():
                    yield from self._walk(path, above | {real})
                else:
                    yield Skipped(str(path), "not pages or articles")
            except OSError as error:
                yield unreadable(str(path), error)

    def _read_file(self, path: Path, *, named: bool) -> Iterator[Found]:
        suffix = suffix_of(path.name)
        origin = Origin(str(path), is_html=suffix in _HTML)
        before = self.bytes_read
        try:
            with io.BufferedReader(io.FileIO(path), _BUFFER) as stream:
                if reason := _why_skip(stream, origin, suffix, named=named):
                    self.bytes_read += path.stat().st_size
                    yield Skipped(origin.name, reason)
                    return
                for found in read_bytes(stream, origin):
                    self.bytes_read = before + stream.tell()
                    yield found
        except (OSError, ValueError) as error:
            yield unreadable(origin.name, error)


def _output_as_source(folder: Path) -> Bad:
    message = (
        f"{folder} is an output folder (it holds {DATABASE}), and its results are not articles; "
        "name the files or subfolders to read"
    )
    return Bad(str(folder), ApuraError(ErrorCode.INVALID_INPUT, message))


def _why_skip(stream: Stream, origin: Origin, suffix: str, *, named: bool) -> str | None:
    """A folder holds more than articles, and a feed that lies in one is no order to go online."""
    with suppress(OSError):  # Standard output may be closed.
        # Each line read from it would add a failed line to it, until the disk is full.
        if os.path.sameopenfile(stream.fileno(), _STANDARD_OUTPUT):
            return "this run's own output"
    if named:
        return None
    head = head_of(stream)
    if format_of(head, origin) in LISTINGS:
        return "lists of links in a folder (name one to fetch its links)"
    return None if suffix in _READ_IN_FOLDERS or looks_like_html(head) else "not pages or articles"


def _read_pipe(source: str) -> Iterator[Found]:
    is_stdin = source == STANDARD_INPUT
    name = "standard input" if is_stdin else source
    try:
        # A reader of our own: Python aborts at exit if a thread is still blocked in `sys.stdin`.
        raw = io.FileIO(sys.stdin.fileno(), closefd=False) if is_stdin else io.FileIO(source)
        with io.BufferedReader(raw, _BUFFER) as stream:
            yield from read_bytes(stream, Origin(name, live=True))
    except (OSError, ValueError) as error:
        yield unreadable(name, error)


def _without_blocking(entries: Iterator[Found]) -> Iterator[Found | None]:
    """Read in a thread, so that a slow writer does not hold back the results of what it wrote already."""
    ready: queue.Queue[Found | None] = queue.Queue(maxsize=32)

    def read() -> None:
        try:
            for entry in entries:
                ready.put(entry)
        finally:
            ready.put(None)

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            entry = ready.get(timeout=PATIENCE_SECONDS)
        except queue.Empty:
            yield None
            continue
        if entry is None:
            return
        yield entry
