"""The public labelled sets, read from the folder that the caller names."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def read_set(shared: Path | str, name: str) -> Iterator[dict[str, Any]]:
    """The rows of `data/NAME.jsonl.xz`."""
    with lzma.open(Path(shared, "data", f"{name}.jsonl.xz"), "rt", encoding="utf-8", newline="\n") as lines:
        yield from map(json.loads, lines)
