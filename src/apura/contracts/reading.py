"""The one way from a user's file to bytes, text or a table of settings."""

import json
import tomllib
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.limits import MAX_SETTINGS_BYTES, check_size

StrPath = str | PathLike[str]


def read_stream(stream: BinaryIO, limit: int, name: str) -> bytes:
    data = stream.read(limit + 1)
    check_size(len(data), limit, name)
    return data


def read_file(path: StrPath, limit: int) -> bytes:
    try:
        with Path(path).open("rb") as stream:
            return read_stream(stream, limit, str(path))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise ApuraError(ErrorCode.UNREADABLE_INPUT, f"cannot read {str(path)[:300]}: {cause}") from error


def decode(data: bytes, name: str = "the input") -> str:
    """Bytes to text, whatever the encoding."""
    import chardet

    encoding = chardet.detect(data, prefer_superset=True, max_bytes=len(data) or 1)["encoding"]
    if encoding is None:
        raise ApuraError(ErrorCode.UNREADABLE_INPUT, f"{name} is binary data, not text")
    return data.decode(encoding, errors="replace")


def read_settings(path: StrPath, code: ErrorCode) -> dict[str, Any]:
    """A TOML or JSON file's top-level table; a syntax error gets `code`."""
    text = "\n".join(decode(read_file(path, MAX_SETTINGS_BYTES), str(path)).splitlines())
    is_json = text.lstrip().startswith("{")
    try:
        table: dict[str, Any] = json.loads(text) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ApuraError(code, f"{path} is not valid {'JSON' if is_json else 'TOML'}: {error}") from error
    return table
