"""Train the model that tells a party's name from other capitalised words.

`examples/names.txt` holds model-made labels and no text. A line has a language, an article's ID, and for each
sentence its offsets and then those of its names, as in `news.txt`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from apura.distill.tiers.heads import WEIGHTS
from apura.distill.tiers.names import capitalised_runs
from apura.distill.tiers.parties import word_features
from apura.language.encoder.vectors import token_states
from apura.language.segment import sentences
from training.signals.news import is_held_out, labelled_rows

_INVERSE_PENALTY = 3
# A title or a ticker beside a name is rare, and looks much like it.
_WEIGHT_IF_MIXED = 6


@dataclass(frozen=True)
class NamedSentence:
    article: str
    text: str
    body: str
    names: list[tuple[int, int]]


def named_sentences(shared: Path) -> Iterator[NamedSentence]:
    for row, whole, listed in labelled_rows(shared, "names"):
        body = "\n".join(whole[start:end] for start, end in sentences(whole[:3000])[1:])
        for spans in listed:
            (start, end), *names = (tuple(map(int, span.split("-"))) for span in spans)
            yield NamedSentence(row["id"], whole[start:end], body, [(a - start, b - start) for a, b in names])


def train(shared: Path) -> None:
    from sklearn.linear_model import LogisticRegression

    rows, targets, weights = [], [], []
    for each in named_sentences(shared):
        if not is_held_out(each.article):
            states = token_states(each.text)
            for run in capitalised_runs(each.text, states, each.body):
                rows.append(word_features(each.text, states, run))
                named = [any(start <= word.start < end for start, end in each.names) for word in run]
                targets += named
                weights += [_WEIGHT_IF_MIXED if any(named) and not is_name else 1 for is_name in named]
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000).fit(np.vstack(rows), targets, weights)
    words, bias = (each[0].astype(np.float16) for each in (model.coef_, model.intercept_))
    np.savez_compressed(WEIGHTS / "parties.npz", words=words, bias=bias)
