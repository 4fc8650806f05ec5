"""The encoder in PyTorch, as `apura.enrichment.sentence` runs it, arranged to train quickly on a CPU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from apura.enrichment.sentence import LABELS, Marked
from apura.language.encoder.pieces import END, PADDING, START
from apura.language.encoder.quantise import DEPTH, WIDTH, Arrays, Checkpoint, quantise_layers
from apura.language.encoder.transformer import read_layers
from apura.language.encoder.vocabulary import vocabulary

# Nine layers fill the package's share of weights, and the frozen ones keep the languages aligned.
FROZEN = 3
HEADS = 12
DROPOUT = 0.1


def padded_length(sentence: Marked) -> int:
    """Few distinct lengths, because the bf16 kernels are compiled anew for each shape."""
    return -(-(len(sentence.ids) + 2) // 4) * 4


class Batch:
    def __init__(self, sentences: Sequence[Marked]) -> None:
        ids = np.full((len(sentences), max(map(padded_length, sentences))), PADDING)
        is_target = np.zeros(ids.shape, bool)
        for row, sentence in enumerate(sentences):
            ids[row, : len(sentence.ids) + 2] = START, *sentence.ids, END
            is_target[row, 1 : len(sentence.ids) + 1] = sentence.is_target
        self.words = torch.from_numpy(vocabulary().rows(ids))
        self.is_target = torch.from_numpy(is_target)
        self.is_real = torch.from_numpy(ids != PADDING)
        self.attention_bias = torch.where(self.is_real, 0.0, -1e4)[:, None, None].bfloat16()

    def pooled(self, states: Tensor) -> Tensor:
        """The mean state of each sentence's target, or of all its tokens if it has none, and of all."""
        target = torch.where(self.is_target.any(dim=1, keepdim=True), self.is_target, self.is_real)
        shares = torch.stack([target, self.is_real], dim=1).float()
        return (shares / shares.sum(dim=2, keepdim=True) @ states).flatten(1)


class Dropout(nn.Module):
    """Slices of one long mask, since drawing a new one costs a CPU as much as the layer does."""

    def __init__(self) -> None:
        super().__init__()
        self.mask = ((torch.rand(1 << 22) >= DROPOUT) / (1 - DROPOUT)).bfloat16()

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training:
            return rows
        start = int(torch.randint(len(self.mask) - rows.numel(), ()))
        return rows * self.mask[start : start + rows.numel()].view_as(rows)


class Layer(nn.Module):
    def __init__(self, arrays: Arrays, dropout: Dropout) -> None:
        super().__init__()
        self.weights = nn.ParameterDict({name: torch.from_numpy(array) for name, array in arrays.items()})
        self.dropout = dropout

    def linear(self, name: str, rows: Tensor) -> Tensor:
        weight, bias = self.weights[f"{name}_weight"], self.weights[f"{name}_bias"]
        return functional.linear(rows.bfloat16(), weight.bfloat16(), bias.bfloat16())

    def add_and_norm(self, name: str, change: Tensor, rows: Tensor) -> Tensor:
        weight, bias = self.weights[f"{name}_norm_weight"], self.weights[f"{name}_norm_bias"]
        return functional.layer_norm(
            rows + self.dropout(self.linear(name, change)), [WIDTH], weight, bias, 1e-12
        )

    def forward(self, rows: Tensor, batch: Batch) -> Tensor:
        query, key, value = self.linear("qkv", rows).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        scores = query @ key.mT * (WIDTH // HEADS) ** -0.5 + batch.attention_bias
        rows = self.add_and_norm("mix", (scores.softmax(dim=3) @ value).transpose(1, 2).flatten(2), rows)
        return self.add_and_norm("down", functional.gelu(self.linear("up", rows)), rows)


class Network(nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        shared = read_layers()
        self.positions = torch.from_numpy(shared["positions"])
        self.norm = [torch.from_numpy(shared[name]) for name in ("input_weight", "input_bias")]
        self.dropout = Dropout()
        self.layers = nn.ModuleList(Layer(checkpoint.layer(number), self.dropout) for number in range(DEPTH))
        self.layers[:FROZEN].requires_grad_(False)
        self.marker = nn.Parameter(torch.randn(WIDTH) * 0.5 * float(vocabulary().rows(range(5000)).std()))
        self.head = nn.Linear(2 * WIDTH, len(LABELS))

    def forward(self, sentences: Sequence[Marked]) -> Tensor:
        batch = Batch(sentences)
        rows = batch.words + self.positions[: batch.words.shape[1]] + batch.is_target[..., None] * self.marker
        rows = self.dropout(functional.layer_norm(rows, [WIDTH], *self.norm, 1e-12))
        for layer in self.layers:
            rows = layer(rows, batch)
        logits: Tensor = self.head(batch.pooled(rows))
        return logits

    def arrays(self, temperature: float) -> Arrays:
        """What ships: the changed layers as int8, and the head with its calibration folded in."""

        def layer(number: int) -> Arrays:
            return {name: _array(value) for name, value in self.layers[number].weights.items()}

        return quantise_layers(layer, range(FROZEN, DEPTH)) | {
            "marker": _array(self.marker),
            "head_weight": _array(self.head.weight / temperature),
            "head_bias": _array(self.head.bias / temperature),
        }


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().numpy().copy()
