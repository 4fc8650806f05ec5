"""Title, date, authors and language, chosen among the candidates that the sources offer."""

from apura.hygiene.metadata.choose import find_metadata

__all__ = ["find_metadata"]
