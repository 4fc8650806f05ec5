"""Load small models' weights, and do their arithmetic along the last axis."""

from functools import cache
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@cache
def load_weights(path: Path) -> dict[str, NDArray[Any]]:
    """Load an `.npz` file once. Floats become float32, and integers stay as they are."""
    with np.load(path) as arrays:
        return {
            name: each.astype(np.float32) if each.dtype.kind == "f" else each for name, each in arrays.items()
        }


@overload
def sigmoid(scores: float) -> float: ...
@overload
def sigmoid(scores: Floats) -> Floats: ...
def sigmoid(scores: float | Floats) -> float | Floats:
    """Turn a logit, or an array of them, into probabilities."""
    chances: Floats = 1 / (1 + np.exp(-scores))
    return chances if isinstance(scores, np.ndarray) else float(chances)


def logit(chances: Floats) -> Floats:
    """Invert `sigmoid`."""
    scores: Floats = np.log(chances / (1 - chances))
    return scores


def softmax(scores: Floats) -> Floats:
    """Turn each row of logits into probabilities that sum to one."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return chances


def unit(vectors: Floats) -> Floats:
    """Scale each row to length one. Zeros stay zeros."""
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)
    return scaled
