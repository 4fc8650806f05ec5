"""Score a metadata field's candidates with boosted trees."""

import json
from array import array
from collections.abc import Mapping
from functools import cached_property
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from apura.hygiene.metadata.options import Options
from apura.language.trees import Trees

WEIGHTS = Path(__file__).parent.parent / "weights"
WORDING = "wording"
"""The feature that sums the weights of an option's words and classes, most too rare for a tree."""


class OptionScorer:
    """The model in `metadata-FIELD.onnx`, whose features and word weights are in `metadata-FIELD.json`."""

    def __init__(self, field: str, folder: Path = WEIGHTS) -> None:
        self.trees_path = folder / f"metadata-{field}.onnx"
        self.names_path = folder / f"metadata-{field}.json"
        self._trees = Trees(self.trees_path)

    @cached_property
    def _tables(self) -> tuple[dict[str, int], dict[str, float]]:
        saved = json.loads(self.names_path.read_bytes())
        return {name: column for column, name in enumerate(saved["features"])}, saved["words"]

    def __call__(self, options: Options) -> list[float]:
        """Return the probability of each option, in order."""
        columns, words = self._tables
        for option in options.values() if words else ():
            option.features[WORDING] = sum(map(words.get, option.features, repeat(0.0)))
        return self._trees.predict(matrix(options, columns)).tolist() if options else []


def matrix(options: Options, columns: Mapping[str, int]) -> NDArray[np.float32]:
    """Return one row of features for each option. An absent feature is 0."""
    # An `array` sets one cell faster than NumPy.
    shared, rows = array("f", bytes(4 * len(columns))), array("f")
    for name, value in options.shared.items():
        if name in columns:
            shared[columns[name]] = value
    for option in options.values():
        row = shared[:]
        for name, value in option.features.items():
            if value and name in columns:
                row[columns[name]] = value
        rows += row
    return np.ndarray((len(options), len(columns)), np.float32, rows)
