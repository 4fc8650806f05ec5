"""How two spellings of one value are compared."""

from unicodedata import category, normalize

from apura.hygiene.repairs import mend


class _Spaces(dict[int, str]):
    """A table for `str.translate` that turns all but letters, digits and their marks into spaces."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = character if category(character)[0] in "LMN" else " "
        return self[code]


_SPACES = _Spaces()


def words(text: str) -> list[str]:
    return text.translate(_SPACES).split()


def fold(text: str) -> str:
    """The words alone, in lower case."""
    if not text.isascii():
        text = normalize("NFKC", mend(text))
    return " ".join(words(text.casefold()))
