"""The multilingual sentence encoder. Importing it loads nothing; the first call that needs it does."""

from apura.language.encoder.cache import ENCODER_VERSION, downloads_allowed, fetch, is_fetched
from apura.language.encoder.vectors import TokenStates, embed, static_vectors, token_states

__all__ = [
    "ENCODER_VERSION",
    "TokenStates",
    "downloads_allowed",
    "embed",
    "fetch",
    "is_fetched",
    "static_vectors",
    "token_states",
]
