"""Looks for whatever would stop or degrade a run, and says how to mend each thing. It changes nothing."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from apura.contracts.article import Article, Source
from apura.contracts.base import Contract
from apura.contracts.config import Config, ConfigLike, load_config
from apura.contracts.ecp import Profile
from apura.contracts.errors import ApuraError
from apura.contracts.limits import MEGABYTE
from apura.contracts.models import MICRO, ModelConfig, micro_usd
from apura.gateway.context import run_context
from apura.gateway.gateway import Gateway
from apura.gateway.keys import key_fault
from apura.gateway.ledger import Ledger, ledger_path
from apura.gateway.policy import daily_scopes, runtime_faults
from apura.gateway.prices import how_to_price, peak_rates
from apura.gateway.request import Failure, FailureKind, Question, Request, Scope
from apura.prompts.registry import templates
from apura.runtime import approvals
from apura.store.database import Database
from apura.telemetry.backlog import Depth, depth
from apura.telemetry.destination import destination, destination_fault

CONFIGURATION = "configuration"

_LEAST_DISK, _LITTLE_DISK = 100 * MEGABYTE, 1000 * MEGABYTE
_PROBE_BUDGET = Scope("doctor", micro_usd(1), daily=True)
_SAMPLE = "<h1>Acme opens a mill</h1><p>Acme opened a paper mill on Monday, and will hire 200 people.</p>"
_PROBE_REMEDIES = {
    FailureKind.AUTHENTICATION: "check the key, and that it may use this model",
    FailureKind.QUOTA_EXHAUSTED: "add credit or raise the limit at the provider",
    FailureKind.RATE_LIMITED: "try again later, or lower `concurrency`",
    FailureKind.BUDGET_BLOCKED: "raise the budget, or wait for the next UTC day",
    FailureKind.TIMEOUT: "check the server, or raise `timeout_seconds`",
    FailureKind.TRUNCATED: "if the model reasons before it answers, set `reasoning_tokens`",
    FailureKind.INVALID_ANSWER: "choose a model and server that support structured output",
    FailureKind.REJECTED: "check `model`, `base_url`, `temperature_supported` and `structured_output`",
}


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Health
    message: str
    remedy: str | None = None


class _Pong(Contract):
    ok: bool


def diagnose(
    config: ConfigLike, out: Path, *, probe: bool = False, offline: bool = False
) -> Iterator[Finding]:
    """Only `probe` uses the network: one tiny call to each model, charged like any other."""
    try:
        loaded = load_config(config)
    except ApuraError as error:
        yield Finding(
            CONFIGURATION, Health.PROBLEM, error.message, "mend the file; docs/llms.md lists the keys"
        )
    else:
        yield from _configuration(loaded)
        for role, model in loaded.models.configured.items():
            yield _key(role, model)
            yield _price(role, model)
        yield from _ledger(loaded)
        yield from _approvals(loaded)
        if probe:
            yield from _probes(loaded, offline)
    yield from _prompts()
    yield from _embedded_models(offline)
    yield (store := _store(out / "state.sqlite"))
    yield from _telemetry(out / "state.sqlite" if store.status is Health.OK else None)
    yield _disk(out)


def _configuration(config: Config) -> Iterator[Finding]:
    faults = runtime_faults(config) if config.escalate != "never" else []
    try:
        run_context(config)
    except ApuraError as error:
        faults.append((error.message, "remove prompt_version to use the latest prompts"))
    if config.ecp.classifier:
        from apura.ecp.protocol import load_classifier

        try:
            load_classifier(config.ecp.classifier)
        except ApuraError as error:
            faults.append(
                (error.message, "mend `classifier` under [ecp], or remove it to use the embedded gate")
            )
    for problem, remedy in faults:
        yield Finding(CONFIGURATION, Health.PROBLEM, problem, remedy)
    if not faults:
        roles = ", ".join(config.models.configured) or "none, so the embedded models decide everything"
        yield Finding(CONFIGURATION, Health.OK, f"valid; LLMs: {roles}")


def _key(role: str, model: ModelConfig) -> Finding:
    if fault := key_fault(model):
        return Finding("key", Health.PROBLEM, f"{role}: {fault}", f"export {model.key_variable} with the key")
    return Finding(
        "key", Health.OK, f"{role}: {f'{model.key_variable} is set' if model.needs_key else 'none needed'}"
    )


def _price(role: str, model: ModelConfig) -> Finding:
    rates = peak_rates(model)
    if rates is None:
        message = f"{role}: {model.model} has no known price, so every call to it is blocked"
        return Finding("price", Health.PROBLEM, message, how_to_price(model))
    price = f"${float(rates.input):g} in and ${float(rates.output):g} out, a million tokens"
    return Finding("price", Health.OK, f"{role}: {model.model}, {'local and free' if model.local else price}")


def _ledger(config: Config) -> Iterator[Finding]:
    if all(model.local for model in config.models.configured.values()):
        return
    path = ledger_path(config)
    if fault := _database_fault(path):
        yield Finding("ledger", Health.PROBLEM, fault, "mend it, or set another `ledger` under [budget]")
        return
    yield Finding("ledger", Health.OK, str(path))
    for scope in daily_scopes(config.budget):
        spent = 0
        if path.exists():
            with Ledger(path) as ledger:
                spent = ledger.account(scope).committed
        message = f"${spent / MICRO:g} of today's ${scope.cap_micro_usd / MICRO:g} is spent or reserved"
        if spent < scope.cap_micro_usd:
            yield Finding("budget", Health.OK, message)
        else:
            yield Finding("budget", Health.WARNING, message, "raise daily_usd, or wait for the next UTC day")


def _approvals(config: Config) -> Iterator[Finding]:
    if config.environment == "development":
        return
    try:
        faults = approvals.faults(config)
    except ApuraError:  # A prompt is missing, as another finding says.
        return
    status = Health.PROBLEM if config.environment == "production" else Health.WARNING
    for problem, remedy in faults:
        yield Finding("approvals", status, f"for production, {problem}", remedy)
    if not faults:
        yield Finding("approvals", Health.OK, "limits are approved, and every runtime model is certified")


def _telemetry(store: Path | None) -> Iterator[Finding]:
    if fault := destination_fault():
        yield Finding("telemetry", Health.WARNING, fault, "set both Langfuse keys and its address, or none")
    elif langfuse := destination():
        waiting = Depth()
        if store and store.exists():
            with Database(store, read_only=True) as database:
                waiting = depth(database)
        message = f"{waiting.traces} traces wait for {urlsplit(langfuse.url).hostname}"
        if waiting.rejected or waiting.dropped:
            message += f"; {waiting.rejected} records were rejected, and {waiting.dropped} dropped"
            yield Finding("telemetry", Health.WARNING, message, "run `apura telemetry flush`")
        else:
            yield Finding("telemetry", Health.OK, message)


def _probes(config: Config, offline: bool) -> Iterator[Finding]:
    question = Question(prompt="probe", data="ping", answer=_Pong, output_tokens=32)
    # A database of its own, so that an open breaker cannot hide the endpoint's present state.
    with (
        TemporaryDirectory() as folder,
        Database(Path(folder, "probe.sqlite")) as database,
        Gateway(config, database, offline) as gateway,
    ):
        for role, model in config.models.configured.items():
            scopes = (_PROBE_BUDGET, *(daily_scopes(config.budget) if role in config.models.runtime else ()))
            once = model.model_copy(update={"max_attempts": 1, "prompt_version": None})
            outcome = gateway.run(Request(question, role, once, scopes, fresh=True))
            if not isinstance(outcome, Failure):
                seconds = (outcome.attempts[0].ended_ns - outcome.attempts[0].started_ns) / 1e9
                yield Finding("probe", Health.OK, f"{role}: {model.model} answered in {seconds:.1f} s")
            elif outcome.kind in (FailureKind.OFFLINE, FailureKind.KEY_MISSING, FailureKind.PRICE_UNKNOWN):
                remedy = "leave out --offline" if outcome.kind is FailureKind.OFFLINE else "mend that first"
                yield Finding("probe", Health.WARNING, f"{role}: not called, as {outcome.message}", remedy)
            else:
                remedy = _PROBE_REMEDIES.get(outcome.kind, "check `provider`, `base_url` and the server")
                yield Finding("probe", Health.PROBLEM, f"{role}: {outcome.kind}: {outcome.message}", remedy)


def _prompts() -> Iterator[Finding]:
    remedy = "reinstall Apura, or add the new text as a new version in its folder's manifest.json"
    try:
        changed = [each.artifact.path for each in templates() if not each.is_intact]
    except ApuraError as error:
        yield Finding("prompts", Health.PROBLEM, error.message, remedy)
        return
    for path in changed:
        yield Finding("prompts", Health.PROBLEM, f"{path} differs from its released hash", remedy)
    if not changed:
        yield Finding("prompts", Health.OK, f"{len(templates())} templates match their released hashes")


def _embedded_models(offline: bool) -> Iterator[Finding]:
    """Runs them on a sample, since weights can be present and still not load."""
    from apura.language.encoder import embed, is_fetched

    if not is_fetched():
        status = Health.PROBLEM if offline else Health.WARNING
        message = "the encoder is not on this machine; the first run that needs it will download it"
        yield Finding("encoder", status, message, "run `apura models fetch` while online")
    try:
        from apura.hygiene.clean import clean

        cleaned = clean(Article(selected_extractor=Source.PAGE, html=_SAMPLE))
        if is_fetched():
            from apura.ecp.classify import classify
            from apura.enrichment.enrich import enrich

            embed([cleaned.text])
            for stage in (classify, enrich):
                stage(cleaned, Profile(name="Acme"))
    except Exception as error:
        remedy = "reinstall Apura, and run `apura models fetch`"
        yield Finding("models", Health.PROBLEM, f"an embedded model does not run: {error}", remedy)
    else:
        stages = "hygiene, gate and enrichment run" if is_fetched() else "hygiene runs"
        yield Finding("models", Health.OK, f"embedded {stages}")


def _store(path: Path) -> Finding:
    if fault := _database_fault(path):
        return Finding("store", Health.PROBLEM, fault, "mend it or restore a backup, or choose another --out")
    return Finding("store", Health.OK, f"{path} {'is sound' if path.exists() else 'can be created'}")


def _database_fault(path: Path) -> str | None:
    folder = _nearest(path.parent)
    if not folder.is_dir():
        return f"{folder} is not a folder"
    for place in {folder, _nearest(path)}:
        if not os.access(place, os.W_OK):
            return f"{place} is not writable"
    if not path.exists():
        return None
    try:
        with Database(path, read_only=True) as database:
            verdict = database.value("PRAGMA quick_check(1)")
    except ApuraError as error:
        return error.message
    return None if verdict == "ok" else f"{path} is damaged: {verdict}"


def _disk(out: Path) -> Finding:
    free = shutil.disk_usage(_nearest(out)).free
    message = f"{free // MEGABYTE:,} MB free for {out}"
    if free >= _LITTLE_DISK:
        return Finding("disk", Health.OK, message)
    status = Health.WARNING if free >= _LEAST_DISK else Health.PROBLEM
    return Finding("disk", status, message, "free some space, as `apura prune --before DATE` does")


def _nearest(path: Path) -> Path:
    """The path, or its nearest parent that exists."""
    path = path.absolute()
    return next(each for each in (path, *path.parents) if os.path.lexists(each))
