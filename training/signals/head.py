"""Fit the model that `apura.distill.tiers.heads` runs."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from apura.contracts.distill import SignalType
from apura.distill.tiers.context import SentenceContext
from apura.distill.tiers.heads import NEWS_LABELS, PHRASE_STEP, WEIGHTS, phrase_keys
from apura.language.arrays import unit
from apura.language.encoder.vectors import TokenStates
from apura.language.encoder.vocabulary import vocabulary

_STEPS = 90
_TYPES = len(SignalType)
_TYPE_GAIN = 0.6
# Scaling the token term down in the penalty lets one strong word outweigh a long sentence.
_TOKEN_GAIN = 2.0
# For each nat of a phrase's rarity, since a rare one needs a larger weight to count at all.
_PHRASE_GAIN = 0.45
_MIN_PHRASE_COUNT = 4
_PHRASES_KEPT = 15_000


@dataclass
class Sentences:
    rows: torch.Tensor
    """The distinct token vectors, at half precision, which makes training faster."""
    tokens: torch.Tensor
    """Each token's row, sentence after sentence."""
    starts: torch.Tensor
    means: torch.Tensor

    @classmethod
    def static(cls, texts: list[str]) -> "Sentences":
        ids = [vocabulary().ids(text) for text in texts]
        distinct = sorted({token for each in ids for token in each})
        return cls._of([unit(vocabulary().rows(distinct))], [np.searchsorted(distinct, each) for each in ids])

    @classmethod
    def encoded(cls, states: list[TokenStates]) -> "Sentences":
        vectors = np.vstack([each.vectors for each in states]).astype(np.float32)
        static = vocabulary().rows([token for each in states for token in each.ids])
        ends = np.cumsum([len(each.ids) for each in states])
        return cls._of([unit(vectors), unit(static)], np.split(np.arange(ends[-1]), ends[:-1]))

    @classmethod
    def _of(cls, views: list[np.ndarray], places: list[np.ndarray]) -> "Sentences":
        starts = np.cumsum([0, *map(len, places[:-1])])
        means = np.hstack([unit(np.array([view[each].sum(axis=0) for each in places])) for view in views])
        rows = torch.hstack([torch.from_numpy(view).bfloat16() for view in views])
        return cls(rows, *map(torch.tensor, (np.concatenate(places), starts, means)))


class Wording(nn.Module):
    """The reader's terms for the phrases and the context of its training sentences."""

    def __init__(self, texts: list[str], contexts: list[SentenceContext]) -> None:
        super().__init__()
        found = [phrase_keys(text) for text in texts]
        keys, counts = np.unique(np.concatenate(found), return_counts=True)
        self.keys, self.counts = keys[counts >= _MIN_PHRASE_COUNT], counts[counts >= _MIN_PHRASE_COUNT]
        self.gains = torch.tensor(_PHRASE_GAIN * np.log(len(texts) / self.counts)).float()[:, None]
        common = set(self.keys.tolist())
        rows = [np.searchsorted(self.keys, [key for key in each if key in common]) for each in found]
        self.rows = torch.tensor(np.concatenate(rows))
        self.starts = torch.tensor(np.cumsum([0, *map(len, rows[:-1])]))
        self.scales = torch.tensor([[len(each) ** -0.5] for each in found])
        self.contexts = torch.tensor(contexts).float()
        self.phrases = nn.Parameter(torch.zeros(len(self.keys), len(NEWS_LABELS)))
        self.context = nn.Parameter(torch.zeros(len(SentenceContext._fields)))

    def forward(self) -> torch.Tensor:
        """Return what is added to the logits of `NEWS_LABELS`."""
        sums = nn.functional.embedding_bag(self.rows, self.gains * self.phrases, self.starts, mode="sum")
        logits = self.scales * sums
        logits[:, NEWS_LABELS.index("news")] += self.contexts @ self.context
        return logits

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights to store, with only the phrases that move the logits most."""
        weights = (self.gains * self.phrases).numpy()
        kept = np.sort(np.argsort(-(weights**2).sum(axis=1) * self.counts**0.5)[:_PHRASES_KEPT])
        steps = (weights[kept] / PHRASE_STEP).round().clip(-127, 127).astype(np.int8)
        return {"phrase_keys": self.keys[kept], "phrases": steps, "context": self.context.half().numpy()}


class Head(nn.Module):
    def __init__(self, width: int, labels: int, wording: Wording | None) -> None:
        super().__init__()
        self.wording = wording
        self.mean = nn.Parameter(torch.zeros(width, labels))
        self.token = nn.Parameter(torch.randn(width, labels) * 0.01)
        self.bias = nn.Parameter(torch.full((labels,), -2.0))

    def forward(self, sentences: Sentences) -> torch.Tensor:
        scores = (sentences.rows @ self.token.bfloat16()).float()
        best = nn.functional.embedding_bag(sentences.tokens, scores, sentences.starts, mode="max")
        logits = sentences.means @ self.mean + _TOKEN_GAIN * best + self.bias
        if self.wording:
            logits[:, -len(NEWS_LABELS) :] += self.wording()
        return logits

    def save(self, name: str) -> None:
        arrays = {"mean": self.mean, "token": self.token * _TOKEN_GAIN, "bias": self.bias}
        halves = {key: each.half().numpy() for key, each in arrays.items()}
        np.savez_compressed(
            WEIGHTS / f"{name}.npz", **halves, **(self.wording.arrays() if self.wording else {})
        )


def _type_loss(logits: torch.Tensor, wanted: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """The types compete, since a signal has one. They are the reader's last labels."""
    shares = nn.functional.normalize(wanted[:, -_TYPES:], p=1)
    losses = nn.functional.cross_entropy(logits[:, -_TYPES:], shares, reduction="none")
    return _TYPE_GAIN * (losses * weight[:, -1]).sum()


def fit(
    sentences: Sentences,
    targets: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    wording: Wording | None = None,
) -> Head:
    """`weights` has the shape of `targets`; zero marks a label that is not known."""
    head = Head(sentences.rows.shape[1], targets.shape[1], wording)
    optimiser = torch.optim.Adam(head.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.15, total_steps=_STEPS, pct_start=0.1)
    wanted, weight = torch.tensor(targets).float(), torch.tensor(weights).float()
    for _ in range(_STEPS):
        logits = head(sentences)
        losses = nn.functional.binary_cross_entropy_with_logits(logits, wanted, weight, reduction="none")
        loss = (
            losses.sum()
            if wording is None
            else losses[:, :-_TYPES].sum() + _type_loss(logits, wanted, weight)
        )
        optimiser.zero_grad()
        tables = [each for each in head.parameters() if each.dim() > 1]
        (loss + penalty * sum(each.square().sum() for each in tables)).backward()
        optimiser.step()
        schedule.step()
    return head.requires_grad_(False)
