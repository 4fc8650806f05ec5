"""Normalise metadata values, so that different spellings of one value compare equal."""

from collections.abc import Callable
from functools import lru_cache
from unicodedata import category, normalize

from apura.hygiene.repairs import repair_text
from apura.language.characters import CharacterTable


def translator(replacement: Callable[[str], str]) -> Callable[[str], str]:
    """Return a function that replaces each character with one other. ASCII takes a faster way, as bytes."""
    table = CharacterTable(replacement)
    ascii_table = "".join(map(replacement, map(chr, range(128)))).encode().ljust(256)
    return lambda text: (
        text.encode().translate(ascii_table).decode() if text.isascii() else text.translate(table)
    )


_spaced = translator(lambda character: character if category(character)[0] in "LMN" else " ")


def split_words(text: str) -> list[str]:
    """Split at every character that is not a letter, mark or digit. Faster than Unicode word breaks."""
    return _spaced(text).split()


@lru_cache(maxsize=1024)
def comparison_key(text: str) -> str:
    """Return the words of `text` in lower case, without punctuation. Accents are kept."""
    if not text.isascii():
        text = normalize("NFKC", repair_text(text))
    return " ".join(split_words(text.casefold()))


@lru_cache(maxsize=1024)
def slug(text: str) -> str:
    """Return the letters and digits as a URL would spell them, without accents or spaces."""
    return normalize("NFKD", comparison_key(text)).encode("ascii", "ignore").decode().replace(" ", "")


@lru_cache(maxsize=64)
def one_line(text: str) -> str:
    """Collapse white space. A no-break space is kept if it may be part of a garbled character."""
    if repair_text(text) == text:
        return " ".join(text.split())
    return b" ".join(text.encode(errors="replace").split()).decode()
