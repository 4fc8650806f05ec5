import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from apura.language.events.features import EventFeatures
from apura.language.events.pairs import WEIGHTS
from training.events.days import Report, cached_features, period_reports
from training.events.examples import Arrival, Example, about_other_companies, arrivals, examples, shortened

_NETWORKS = 5
_WIDTH = 16
_EPOCHS = 16
_PENALTY = 0.5
Replay = tuple[list[Arrival], dict[str, EventFeatures]]


def fit(found: list[Example]) -> dict[str, np.ndarray]:
    """Train a few small networks, and return one that gives the mean of their logits."""
    rows, labels, weights = map(np.array, zip(*found, strict=True))
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    networks = [
        MLPClassifier(_WIDTH, alpha=_PENALTY, batch_size=512, max_iter=_EPOCHS, random_state=seed).fit(
            (rows - mean) / spread, labels, sample_weight=weights
        )
        for seed in range(_NETWORKS)
    ]
    first = np.hstack([each.coefs_[0] for each in networks]) / spread[:, None]
    return {
        "in": first,
        "in_bias": np.hstack([each.intercepts_[0] for each in networks]) - mean @ first,
        "out": np.hstack([each.coefs_[1][:, 0] for each in networks]) / _NETWORKS,
        "out_bias": np.mean([each.intercepts_[1] for each in networks], axis=0),
    }


def replayed(reports: list[Report], cache: Path, chance: random.Random) -> Iterator[Replay]:
    """Replay a period in date order and in random order, then without outlets, and then shortened."""

    def described(reports: list[Report]) -> list[tuple[str, EventFeatures]]:
        return list(zip([each.id for each in reports], cached_features(reports, cache), strict=True))

    unsigned = [replace(each, outlet=None) for each in reports]
    short = [shortened(each, chance) for each in unsigned]
    whole_renamed = about_other_companies(reports, chance)
    for view, renamed in [
        (reports, whole_renamed),
        (chance.sample(reports, len(reports)), whole_renamed),
        (unsigned, [replace(each, outlet=None) for each in whole_renamed]),
        (short, about_other_companies(short, chance)),
    ]:
        yield list(arrivals(described(view))), dict(described(renamed))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the pair model of event grouping.")
    parser.add_argument("shared", type=Path)
    parser.add_argument("--cache", type=Path, default=Path(".cache/events"))
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    chance = random.Random(0)
    cache = arguments.cache / "features.pickle"
    replays = [
        each for period in period_reports(arguments.shared) for each in replayed(period, cache, chance)
    ]
    for name, translate in {"same_language": False, "any_language": True}.items():
        found = [each for replay in replays for each in examples(*replay, chance, translate=translate)]
        arrays = {key: each.astype(np.float32) for key, each in fit(found).items()}
        np.savez(WEIGHTS / f"{name}.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
