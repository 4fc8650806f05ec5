"""Text to token IDs, and IDs to their rows of the embedding table."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from apura.language.encoder.cache import PIECE_INDEX, PIECES, WORDS, fetch, reading
from apura.language.encoder.pieces import Pieces


class Vocabulary(Pieces):
    def __init__(self, folder: Path) -> None:
        with reading(folder):
            super().__init__(folder / PIECES, folder / PIECE_INDEX)
            table = np.asarray(np.load(folder / WORDS, mmap_mode="r"))
        self._values, self._scales = table["values"], table["scale"]

    def rows(self, ids: ArrayLike) -> NDArray[np.float32]:
        indices = np.asarray(ids, dtype=np.intp)
        rows: NDArray[np.float32] = self._values[indices] * self._scales[indices][..., None]
        return rows


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(fetch())
