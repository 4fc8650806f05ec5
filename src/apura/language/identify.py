"""Identify a text's language with fastText's 176-language model."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

MODEL = Path(__file__).with_name("weights") / "lid.176.ftz"
"""Under CC BY-SA 3.0; see NOTICE."""
_SAMPLE_CHARS = 400
_MIN_PROBABILITY = 0.5
_MIN_PROBABILITY_TO_OVERRULE = 0.8
# A few words, such as a headline full of names, are no reason to doubt a declaration.
_MIN_LENGTH_TO_OVERRULE = 60


def identify(text: str, declared: Iterable[str] = ()) -> tuple[str, float] | None:
    """Return an ISO 639 code and its probability, or None if the language is unclear.

    A declared language is kept unless the text clearly says otherwise.
    """
    codes = list(filter(None, map(primary_code, declared)))
    start = normalize("NFC", text[:_SAMPLE_CHARS]).lower()
    sample = " ".join(start.encode(errors="ignore").decode().split())
    # Most declarations are right, and a quarter of the sample is enough to confirm one.
    for size in (_SAMPLE_CHARS // 4, _SAMPLE_CHARS) if codes else (_SAMPLE_CHARS,):
        chances = _probabilities(sample[:size])
        best = next(iter(chances), "")
        if best in codes:
            return best, chances[best]
    claimed = max(codes, key=lambda code: chances.get(code, 0), default="")
    if not claimed:
        return (best, chances[best]) if chances.get(best, 0) >= _MIN_PROBABILITY else None
    if len(sample) >= _MIN_LENGTH_TO_OVERRULE and chances.get(best, 0) >= _MIN_PROBABILITY_TO_OVERRULE:
        return best, chances[best]
    if (
        chances.get(best, 0) >= _MIN_PROBABILITY
        and len(sample) > _SAMPLE_CHARS / 2
        and claimed not in chances
    ):
        return best, chances[best]
    return claimed, chances.get(claimed, 0.0)


def language_of(text: str) -> str:
    """Return a text's language, or English if it is unclear."""
    found = identify(text)
    return found[0] if found else "en"


def _probabilities(sample: str) -> dict[str, float]:
    """Return the three likeliest languages, in order, with their probabilities."""
    if not any(map(str.isalpha, sample)):
        return {}
    labels, probabilities = _model().predict(sample, k=3)
    return {a.removeprefix("__label__"): min(b, 1.0) for a, b in zip(labels, probabilities, strict=True)}


def primary_code(tag: str) -> str:
    """Return `pt` for `pt-BR` or `pt_BR`, and an empty string for what is not a language tag."""
    code = tag.strip().replace("_", "-").partition("-")[0].lower()
    return code if len(code) in (2, 3) and code.isascii() and code.isalpha() and code != "und" else ""


@cache
def _model() -> Any:
    import fasttext

    return fasttext.load_model(_native_path(MODEL))


def _native_path(path: Path) -> bytes:
    """Encode a path for C++'s `ifstream`. fastText would encode a string as UTF-8, on any system."""
    if sys.platform != "win32":
        return os.fsencode(path)
    import ctypes

    # Windows reads such a path in its ANSI code page. The short form avoids letters that the page lacks.
    short = ctypes.create_unicode_buffer(2**15)
    ctypes.windll.kernel32.GetShortPathNameW(str(path), short, len(short))
    return (short.value or str(path)).encode("mbcs")
