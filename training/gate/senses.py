"""The models that tell an entity from its namesakes: usage, kind, fit, and the trees that join them."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np

from apura.ecp.candidates import find_candidates
from apura.ecp.meaning import of_phrase
from apura.ecp.models import ARRAYS, FOLDER
from apura.ecp.names import spellings
from apura.ecp.reading import read
from apura.ecp.senses import UNREAD, Sighting
from apura.ecp.usage import BUCKETS, Case, Use, case_of, cues, uses
from apura.hygiene.cleaned import Cleaned
from training.datasets import read_set
from training.gate import fitting, written
from training.gate.cases import Trial, public_trials, sense_trials, story_trials, use_of
from training.trees import export

_GUM_USES = {"organization": Use.ORGANISATION, "person": Use.PERSON, "place": Use.PLACE}
# In the order of `Sighting.surface` and `Sighting.depth`: whether more of each can only help, or only harm.
_DIRECTIONS = (1, -1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, 0)


def _fold(name: str) -> int:
    return crc32(name.lower().encode()) % fitting.FOLDS


@dataclass(frozen=True)
class _Usage:
    name: str
    cues: list[int]
    use: Use
    weight: float


def _written_usages() -> Iterator[_Usage]:
    for name, senses in written.senses().items():
        for sense in senses:
            for text in sense.uses:
                for form, weight in ((text, 1.0), (text.lower(), 0.4)):
                    for place in read(Cleaned.from_text(form)).find(spellings(name)[0]):
                        yield _Usage(name, cues(place), use_of(sense), weight)


def _public_usages(shared: Path) -> Iterator[_Usage]:
    for row in read_set(shared, "salience-gum"):
        reading = read(Cleaned.from_text("\n".join(row["paragraphs"]), row["title"]))
        for entity in row["entities"]:
            for spelling in spellings(entity["aliases"][0])[:1]:
                for place in list(reading.find(spelling))[:3]:
                    if not place.written.islower():
                        yield _Usage(
                            entity["name"], cues(place), _GUM_USES.get(entity["type"], Use.WORK), 0.15
                        )


def _fit_usage(usages: list[_Usage]) -> np.ndarray:
    rows = fitting.counts([each.cues for each in usages], BUCKETS)
    labels, weights = [each.use for each in usages], [each.weight for each in usages]
    return fitting.softmax_regression(rows, labels, len(Use), 0.5, weights)


def _fit_kind(senses: list[written.Sense]) -> np.ndarray:
    pairs = [(text, use_of(each)) for each in senses if each.kind != "longer" for text in each.descriptions]
    rows = fitting.with_bias([of_phrase(text).vector for text, _ in pairs])
    return fitting.softmax_regression(rows, [use for _, use in pairs], len(Use), 0.05)


def _sighting(trial: Trial) -> Sighting | None:
    reading = read(trial.cleaned)
    own = [each for each in find_candidates(reading, trial.profile) if not each.related]
    return Sighting(reading, own[0], uses(own[0].places)) if own else None


def _fit_likeness(trials: list[Trial]) -> np.ndarray:
    rows, labels = [], []
    for trial in trials:
        if trial.profile.description and not trial.profile.namesakes and (sighting := _sighting(trial)):
            rows.append(sighting.likeness(trial.profile.description))
            labels.append(bool(trial.genuine))
    # Strongly held back: the features are near copies of each other, and an even blend travels best.
    return fitting.logistic(rows, labels, penalty=8.0)


def _rows(trial: Trial) -> Iterator[tuple[list[float], bool, float]]:
    """Each place as the trees see it before the encoder is asked, and after."""
    if (sighting := _sighting(trial)) is None:
        return
    places = sighting.candidate.places[:4]
    depths = [[UNREAD] * len(places), *([sighting.depth()] if sighting.candidate.is_described else [])]
    for depth in depths:
        for place, surface, deep in zip(places, sighting.surface(), depth, strict=False):
            genuine = place.block_id in trial.genuine
            # The examples pair every sense with every other, but a name in the news is mostly the entity.
            rare = (
                not genuine and trial.is_name and not trial.profile.namesakes and case_of(place) > Case.MUTE
            )
            yield [*surface, *deep], genuine, trial.weight * (0.3 if rare else 1)


def train(shared: Path) -> None:
    senses = [sense for group in written.senses().values() for sense in group]
    usages = [*_written_usages(), *_public_usages(shared)]
    trials = [*sense_trials(random.Random(0)), *story_trials(), *public_trials(shared)]
    fitting.save("usage", _fit_usage(usages), np.float16)
    fitting.save("fit", _fit_likeness(trials))
    rows = []
    # The trees must see the first models' answers on names that those did not learn from.
    for fold in range(fitting.FOLDS):
        ARRAYS["usage"] = _fit_usage([each for each in usages if _fold(each.name) != fold])
        ARRAYS["kind"] = _fit_kind([each for each in senses if _fold(each.name) != fold])
        rows += [(*row, fold) for each in trials if _fold(each.profile.name) == fold for row in _rows(each)]
    del ARRAYS["usage"]
    fitting.save("kind", _fit_kind(senses))
    features, labels, weights, _ = map(np.array, zip(*rows, strict=True))
    export(fit_trees(features, labels, weights), FOLDER / "senses.onnx")


def fit_trees(features, labels, weights):
    return fitting.boost(
        features,
        labels,
        weights,
        rounds=400,
        objective="binary",
        learning_rate=0.06,
        num_leaves=10,
        min_data_in_leaf=60,
        lambda_l2=10,
        monotone_constraints=_DIRECTIONS,
    )
