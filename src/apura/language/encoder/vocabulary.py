"""Text to token IDs, and IDs to their rows of the embedding table."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from apura.language.encoder.cache import WORDS, damaged, fetch
from apura.language.encoder.hub import TOKENIZER

START, END, UNKNOWN = 0, 2, 3


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        try:
            self._pieces = SentencePieceProcessor(model_proto=(folder / TOKENIZER.name).read_bytes())
        except (OSError, RuntimeError) as error:
            raise damaged(folder / TOKENIZER.name) from error
        try:
            table = np.asarray(np.load(folder / WORDS, mmap_mode="r"))
        except (OSError, ValueError, EOFError) as error:
            raise damaged(folder / WORDS) from error
        self._values, self._scales = table["values"], table["scale"]

    def ids(self, text: str) -> list[int]:
        """The text's tokens, without the start and end marks."""
        return _shifted(self._pieces.encode(_encodable(text)))

    def tokens(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The same, with each token's characters, less the space before it."""
        found = self._pieces.encode(_encodable(text), out_type="offset_mapping")
        offsets = [(end - len(text[start:end].lstrip()), end) for start, end in found["offsets"]]
        return _shifted(found["ids"]), offsets

    def rows(self, ids: ArrayLike) -> NDArray[np.float32]:
        indices = np.asarray(ids, dtype=np.intp)
        rows: NDArray[np.float32] = self._values[indices] * self._scales[indices][..., None]
        return rows

    def surprisal(self, token: int) -> float:
        """How rare a token is in the tokenizer's corpus of a hundred languages, in nats."""
        return -float(self._pieces.get_score(token - 1)) if token > UNKNOWN else 0.0


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(fetch())


def _shifted(ids: list[int]) -> list[int]:
    # The model's table has a padding row that the tokenizer lacks, and its unknown token elsewhere.
    return [each + 1 if each else UNKNOWN for each in ids]


def _encodable(text: str) -> str:
    """A lone surrogate becomes one question mark, so that offsets hold."""
    return text.encode(errors="replace").decode()
