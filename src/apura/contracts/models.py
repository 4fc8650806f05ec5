"""The `[models]` and `[budget]` sections of the configuration."""

from pathlib import Path

from apura.contracts.base import Contract


class ModelConfig(Contract):
    provider: str
    model: str


class Models(Contract):
    runtime_primary: ModelConfig | None = None
    runtime_fallback: ModelConfig | None = None


class Budget(Contract):
    daily_usd: float | None = None
    article_usd: float | None = None
    ledger: Path | None = None
