"""Keys come from the environment, go into one header, and are struck from every message."""

import os

from apura.contracts.models import ModelConfig

_LONGEST_MESSAGE = 400


def api_key(model: ModelConfig) -> str | None:
    return os.environ.get(model.key_variable or "", "").strip() or None


def key_fault(model: ModelConfig) -> str | None:
    """Why the model's key cannot be used, if it cannot."""
    key = api_key(model)
    if key is None:
        return f"the environment variable {model.key_variable} is not set" if model.needs_key else None
    if not (key.isascii() and key.isprintable()):
        return f"the environment variable {model.key_variable} holds characters that no key has"
    return None


def fit_to_log(message: str, model: ModelConfig) -> str:
    """One short line without the key, which servers like to echo in their errors."""
    if key := api_key(model):
        message = message.replace(key, "[key]")
    line = " ".join(message[:_LONGEST_MESSAGE].split())
    return "".join(filter(str.isprintable, line))
