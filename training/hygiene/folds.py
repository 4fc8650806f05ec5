"""One set of weights for each fold held out, and the shipped set, trained on all.

Each later model learns from what the earlier ones say about pages that they never saw, as it will in use.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from scipy import sparse

from apura.hygiene.model.weights import SHIPPED, Weights
from apura.language.arrays import load_weights
from training.hygiene import linear
from training.hygiene.corpus import CACHE, FOLDS
from training.trees import export

_TREES = {
    "objective": "cross_entropy", "num_leaves": 31, "max_bin": 63, "feature_fraction": 0.3,
    "min_data_in_leaf": 60, "lambda_l2": 10, "num_threads": 1, "force_col_wise": True,
    "deterministic": True, "seed": 0, "verbose": -1,
}  # fmt: skip
# A page's blocks err together, and so does its gold text. Large leaves keep a tree from learning one page.
CAUTIOUS = {"min_data_in_leaf": 300, "lambda_l2": 50}


class Folds:
    def __init__(self, root: Path = CACHE / "folds", shipped: Path | None = SHIPPED.folder) -> None:
        self.held_out = [Weights(root / str(fold)) for fold in range(FOLDS)]
        self._folders = [weights.folder for weights in self.held_out] + ([shipped] if shipped else [])

    @property
    def are_trained(self) -> bool:
        """Whether the last file that training writes is there."""
        return all((weights.folder / "unsure_above.npz").exists() for weights in self.held_out)

    def copy_from(self, other: "Folds") -> None:
        for mine, theirs in zip(self.held_out, other.held_out, strict=True):
            shutil.copytree(theirs.folder, mine.folder, dirs_exist_ok=True)

    def _splits(self, folds: np.ndarray) -> list[tuple[Path, np.ndarray]]:
        return [(folder, np.flatnonzero(folds != fold)) for fold, folder in enumerate(self._folders)]

    def fit_table(
        self,
        name: str,
        factors: Sequence[sparse.csr_matrix],
        rows: "Rows",
        penalty: float,
        smallest: float = 0,
    ) -> None:
        """Weights below `smallest` become zero, so that the file compresses."""
        wanted, weights, folds = rows.targets()
        for folder, taken in self._splits(folds):
            table = linear.fit([factors[0][taken], *factors[1:]], wanted[taken], weights[taken], penalty)
            _save(folder, name, np.where(abs(table) < smallest, 0, table).astype(np.float16))

    def fit_trees(self, name: str, rows: "Rows", rounds: int, **settings: Any) -> None:
        wanted, weights, folds = rows.targets()
        settings = _TREES | settings
        data = lightgbm.Dataset(
            np.concatenate(rows.features), wanted, weight=weights, params=settings
        ).construct()
        for folder, taken in self._splits(folds):
            export(lightgbm.train(settings, data.subset(taken), rounds), folder / f"{name}.onnx")

    def save(self, name: str, value: Any) -> None:
        for folder in self._folders:
            _save(folder, name, value)


def _save(folder: Path, name: str, array: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / f"{name}.npz", **{name: array})
    load_weights.cache_clear()  # The next model must read this file, not an earlier one of its name.


class Rows:
    """Training rows, gathered page by page."""

    def __init__(self) -> None:
        self.features: list[Any] = []
        self._targets: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._random = np.random.default_rng(0)

    def add(self, features: Any, wanted: Any, weights: Any, fold: int) -> None:
        self.features.append(features)
        self._targets.append((np.asarray(wanted), np.asarray(weights), np.full(len(wanted), fold)))

    def add_sample(self, features: Any, wanted: Any, weights: Any, fold: int, chances: np.ndarray) -> None:
        """Light or easy rows are many. A few of them, weighed up, teach the same in less time."""
        taken = (self._random.random(len(wanted)) < chances) & (weights > 0)
        self.add(features[taken], wanted[taken], (weights / chances)[taken], fold)

    def targets(self) -> list[np.ndarray]:
        return [np.concatenate(column) for column in zip(*self._targets, strict=True)]
