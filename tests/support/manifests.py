"""Manifests of runs that never ran, for what only reads them."""

import secrets
from datetime import UTC, datetime

from apura.contracts.calls import Attempt
from apura.contracts.manifest import Manifest


def attempt(**changes):
    fields = {
        "stage": "gate",
        "role": "runtime_primary",
        "provider": "ollama",
        "model": "small",
        "prompt": "gate",
        "prompt_version": "v1",
        "prompt_hash": "ab" * 32,
        "parameters": {},
        "started_ns": 10,
        "ended_ns": 20,
        "outcome": "ok",
        "cost_micro_usd": 100,
    }
    return Attempt(**fields | changes)


def manifest(**changes):
    fields = {
        **dict.fromkeys(("fingerprint", "article_hash", "trace_id"), secrets.token_hex(16)),
        **dict.fromkeys(("input_path", "profile_path", "context_path"), ""),
        "state": "published",
        "states": [],
        "entity": "Serra",
        "url": None,
        "selected_extractor": "page",
        "versions": {},
        "environment": "staging",
        "timings_ms": {"total": 10.0},
        "cost_usd": 0,
        "created_at": datetime.now(UTC).isoformat(timespec="milliseconds"),
    }
    return Manifest(**fields | changes)
