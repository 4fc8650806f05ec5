"""The files that `python -m training.hygiene` writes, each loaded on first use."""

from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apura.language.trees import Trees


class Weights:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.first_pass = Trees(folder / "first_pass.onnx")
        self.second_pass = Trees(folder / "second_pass.onnx")
        self.merge = Trees(folder / "merge.onnx")
        self.rejection = Trees(folder / "rejection.onnx")
        self.teaser = Trees(folder / "teaser.onnx")
        self.error = Trees(folder / "error.onnx")

    @cached_property
    def words(self) -> NDArray[np.float32]:
        return self._table("words")

    @cached_property
    def labels(self) -> NDArray[np.float32]:
        return self._table("labels")

    @cached_property
    def wall_words(self) -> NDArray[np.float32]:
        return self._table("wall_words")

    @cached_property
    def paywall_words(self) -> NDArray[np.float32]:
        return self._table("paywall_words")

    @cached_property
    def unsure_above(self) -> float:
        """The expected error that a quarter of real pages, or just under, pass."""
        return float(np.load(self.folder / "unsure_above.npy"))

    def _table(self, name: str) -> NDArray[np.float32]:
        table: NDArray[np.float32] = np.load(self.folder / f"{name}.npy").astype(np.float32)
        return table


SHIPPED = Weights(Path(__file__).parent.parent / "weights" / "body")
