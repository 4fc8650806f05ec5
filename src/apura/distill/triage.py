"""T0's score: the odds that an item holds business news or a lesson, from static word vectors."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from apura.contracts.hashing import digest, sha256
from apura.distill.items import Item
from apura.language.encoder import ENCODER_VERSION

# Change it with any code that alters an item's sentences, its score or its extractive findings.
_CODE_VERSION = 1
# The model is trained on far more text without news than with it, which this undoes.
_LEAN = 1.5
# One sentence, however strong, cannot carry a long item alone, nor one look-alike among hundreds.
_STRONGEST = 4.5
_SHORTLIST_FROM = -3.0
_CONTEXT = 0.5


@dataclass(frozen=True, slots=True)
class Score:
    odds: float
    shortlist: list[int]
    """The sentences that are worth the encoder's time."""


def score(item: Item) -> Score:
    """The mean of the sentences' odds, so that a few strong ones count and length alone does not."""
    import numpy as np

    from apura.distill.heads import triage_logits

    logits = np.array([triage_logits(sentence).max() for sentence in item.sentences], float) + _LEAN
    odds = float(np.exp(logits.clip(max=_STRONGEST)).mean())
    in_context = logits + _CONTEXT * logits.mean()
    return Score(odds, np.flatnonzero((in_context >= _SHORTLIST_FROM) | (logits == logits.max())).tolist())


@cache
def embedded_version() -> str:
    """Names the embedded models, without loading one."""
    package = Path(__file__).parent.parent
    weights = sorted([*package.glob("distill/weights/*.npz"), *package.glob("language/pii/weights/*.npz")])
    return digest([_CODE_VERSION, ENCODER_VERSION, [sha256(path.read_bytes()) for path in weights]])[:16]
