"""The door itself. Every guard is here, in the order in which a request meets it."""

import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Self

from apura.contracts.calls import Attempt
from apura.contracts.config import Config
from apura.contracts.errors import ApuraError
from apura.contracts.models import MICRO, ModelConfig, is_private
from apura.gateway import breaker, replies
from apura.gateway.call import Call
from apura.gateway.keys import api_key, fit_to_log, key_fault
from apura.gateway.ledger import Ledger, Reservation, Shortfall, ledger_path
from apura.gateway.prices import FREE, how_to_price, rates
from apura.gateway.request import TRANSIENT, UNUSABLE, A, Failure, FailureKind, Reply, Request
from apura.gateway.responses import Reading, read_response
from apura.store.database import Database

if TYPE_CHECKING:
    from apura.gateway.transport import Transport

BACKOFF_SECONDS = 0.5
_MIGRATIONS = (f"{breaker.SCHEMA}; {replies.SCHEMA}",)
_UNHEALTHY = TRANSIENT | {FailureKind.AUTHENTICATION, FailureKind.QUOTA_EXHAUSTED}
_CLOSED = Failure(FailureKind.CANCELLED, "the gateway was closed")


class Gateway:
    """Safe to share among threads. Breakers and stored replies live in `database`, money in the ledger."""

    def __init__(self, config: Config, database: Database, offline: bool = False) -> None:
        database.migrate("gateway", _MIGRATIONS)
        self.blocked: Counter[str] = Counter()
        """How many calls money stopped, by role."""
        self._config = config
        self._db = database
        self._offline = offline
        self._closed = threading.Event()
        self._replies = replies.Replies(database, self._closed)
        self._turn = threading.Lock()
        self._slots: dict[str, threading.Semaphore] = {}
        self._not_before: dict[tuple[str, str], float] = {}
        self._ledger: Ledger | None = None
        self._transport: Transport | None = None

    def run(self, request: Request[A]) -> Reply[A] | Failure:
        """Ask one model. Nothing is raised but KeyboardInterrupt and its kin."""
        started = time.time_ns()
        try:
            call = Call(request)
        except Exception as error:
            return Failure(FailureKind.INVALID_REQUEST, f"the request cannot be sent: {error}")
        attempts: list[Attempt] = []
        try:
            outcome = self._ask(call, attempts) if request.fresh else self._recall_or_ask(call, attempts)
        except Exception as error:
            outcome = _unexpected(error, request.model)
        if isinstance(outcome, Failure):
            outcome = replace(outcome, message=fit_to_log(outcome.message, request.model))
            if outcome.blocked:
                with self._turn:
                    self.blocked[request.role] += 1
        return replace(outcome, attempts=tuple(attempts or [call.record(outcome, started)]))

    def _recall_or_ask(self, call: Call[A], attempts: list[Attempt]) -> Reply[A] | Failure:
        if recalled := self._recall(call):
            return recalled
        if refusal := self._refusal(call):
            return refusal
        with self._replies.lease(call.hash):
            if recalled := self._recall(call):  # A twin held the lease, and paid.
                return recalled
            outcome = self._ask(call, attempts)
            with suppress(ApuraError):  # An answer that is paid for is used, even if it cannot be kept.
                if isinstance(outcome, Reply):
                    self._replies.record(call.hash, outcome.text)
                elif outcome.kind in UNUSABLE:
                    self._replies.record(call.hash, None)
            return outcome

    def _recall(self, call: Call[A]) -> Reply[A] | Failure | None:
        known = self._replies.known(call.hash)
        if known.text is not None:
            outcome = call.validate(known.text)
            return replace(outcome, stored=True) if isinstance(outcome, Reply) else outcome
        if known.is_final:
            return Failure(
                FailureKind.INVALID_ANSWER, "two answers were unusable, so this is not asked again"
            )
        return None

    def _refusal(self, call: Call[A]) -> Failure | None:
        """Why nothing may be sent, if so."""
        model = call.request.model
        if self._offline and not model.local:
            return Failure(FailureKind.OFFLINE, f"{model.model} is not local, and this run is offline")
        if rates(model) is None:
            return _unpriced(model)
        if fault := key_fault(model):
            return Failure(FailureKind.KEY_MISSING, fault)
        if not call.request.scopes and rates(model) != FREE:
            return Failure(FailureKind.INVALID_REQUEST, "a request to a paid model must name a budget")
        return None

    def _ask(self, call: Call[A], attempts: list[Attempt]) -> Reply[A] | Failure:
        if refusal := self._refusal(call):
            return refusal
        model = call.request.model
        circuit = breaker.Breaker(self._db, model)
        with self._slot(model):
            if refusal := self._wait_as_told(model):
                return refusal
            if self._closed.is_set():
                return _CLOSED
            if not circuit.admit():
                message = f"{model.model} failed {model.breaker_failures} calls in a row, and is left to rest"
                return Failure(FailureKind.CIRCUIT_OPEN, message)
            outcome = self._retry(call, attempts)
            if isinstance(outcome, Failure) and outcome.retry_after:
                pause = min(outcome.retry_after, breaker.LONGEST_PAUSE)
                self._not_before[model.endpoint, model.model] = time.monotonic() + pause
            with suppress(ApuraError):
                if isinstance(outcome, Reply) or outcome.kind in UNUSABLE:
                    circuit.succeeded()
                elif outcome.kind in _UNHEALTHY:
                    circuit.failed(outcome.retry_after)
                else:
                    circuit.learned_nothing()
        return outcome

    def _wait_as_told(self, model: ModelConfig) -> Failure | None:
        """The `Retry-After` that ended one call binds the next ones too. A long one is not waited out."""
        wait = self._not_before.get((model.endpoint, model.model), 0) - time.monotonic()
        if wait > model.timeout:
            message = f"{model.model} asked to be left alone for {wait:.0f} s more"
            return Failure(FailureKind.CIRCUIT_OPEN, message, retry_after=wait)
        if wait > 0:
            self._pause(wait)
        return None

    def _retry(self, call: Call[A], attempts: list[Attempt]) -> Reply[A] | Failure:
        import tenacity

        model = call.request.model
        deadline = time.monotonic() + model.deadline
        # An attempt with no time to finish would only lose its reservation.
        last_start = model.deadline - min(model.timeout, model.deadline) / 4
        jitter = tenacity.wait_random_exponential(multiplier=BACKOFF_SECONDS, max=20)

        def last(state: tenacity.RetryCallState) -> Failure:
            assert state.outcome is not None
            failure: Failure = state.outcome.result()
            return failure

        return tenacity.Retrying(
            retry=tenacity.retry_if_result(lambda each: isinstance(each, Failure) and each.kind in TRANSIENT),
            wait=lambda state: last(state).retry_after + jitter(state),
            stop=tenacity.stop_after_attempt(model.max_attempts) | tenacity.stop_before_delay(last_start),
            sleep=self._pause,
            retry_error_callback=last,
        )(self._attempt, call, deadline, attempts)

    def _pause(self, seconds: float) -> None:
        self._closed.wait(seconds)

    def _attempt(self, call: Call[A], deadline: float, attempts: list[Attempt]) -> Reply[A] | Failure:
        """Reserve the worst case, send once, and settle."""
        started, model = time.time_ns(), call.request.model
        reservation = _CLOSED if self._closed.is_set() else self._reserve(call)
        if isinstance(reservation, Failure):
            attempts.append(call.record(reservation, started))
            return reservation
        reading = self._send(call, min(model.timeout, deadline - time.monotonic()))
        cost = self._settle(reservation, reading, model, started) if reservation else 0
        outcome = _judge(call, reading)
        if isinstance(outcome, Failure):
            outcome = replace(outcome, message=fit_to_log(outcome.message, model))
        attempts.append(call.record(outcome, started, reading.usage, cost))
        return outcome

    def _reserve(self, call: Call[A]) -> Reservation | Failure | None:
        """None for a model that is free."""
        model, estimate = call.request.model, call.estimate()
        if estimate is None:
            return _unpriced(model)
        if not estimate.worst_micro_usd:
            return None
        held = self.ledger.reserve(call.request.scopes, estimate.worst_micro_usd, model.model)
        if isinstance(held, Shortfall):
            message = (
                f"the call could cost ${estimate.worst_micro_usd / MICRO:.6f}, and the budget "
                f"{held.scope.name} has ${held.left_micro_usd / MICRO:.6f} left"
            )
            return Failure(FailureKind.BUDGET_BLOCKED, message)
        return held

    def _send(self, call: Call[A], seconds: float) -> Reading:
        from apura.gateway.transport import Broken, Transport

        model = call.request.model
        try:
            with self._turn:
                if self._closed.is_set():
                    return Reading(_CLOSED, unbilled=True)
                transport = self._transport = self._transport or Transport()
            headers = call.adapter.headers(api_key(model))
            response = transport.post(call.url, headers, call.body, seconds, direct=is_private(model.host))
            if isinstance(response, Broken):
                return Reading(response.failure, unbilled=not response.sent)
            return read_response(call.adapter, response.status, response.headers, response.body)
        except Exception as error:
            return Reading(_unexpected(error, model))

    def _settle(self, held: Reservation, reading: Reading, model: ModelConfig, started_ns: int) -> int | None:
        """The attempt's cost. If that is unknown, the reservation stays."""
        cost = 0 if reading.unbilled else None
        if usage := reading.usage:
            then = rates(model, usage.input, datetime.fromtimestamp(started_ns / 1e9, UTC))
            cost = then.cost(usage) if then else None
        if cost is not None:
            with suppress(ApuraError):  # The reservation stays, which errs on the safe side.
                self.ledger.settle(held, cost)
        return cost

    def _slot(self, model: ModelConfig) -> threading.Semaphore:
        """Roles that share an endpoint share its limit: the lowest that any of them sets."""
        with self._turn:
            if model.endpoint not in self._slots:
                sharing = [model, *self._config.models.configured.values()]
                limits = [each.concurrency for each in sharing if each.endpoint == model.endpoint]
                self._slots[model.endpoint] = threading.Semaphore(
                    min(filter(None, limits), default=model.slots)
                )
            return self._slots[model.endpoint]

    @property
    def ledger(self) -> Ledger:
        """Opened on first use, as free models never need it."""
        with self._turn:
            self._ledger = self._ledger or Ledger(ledger_path(self._config))
            return self._ledger

    def close(self) -> None:
        """Calls still in flight end as `cancelled`. The database stays open."""
        with self._turn:
            self._closed.set()
        for part in (self._transport, self._ledger):
            if part:
                part.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _judge(call: Call[A], reading: Reading) -> Reply[A] | Failure:
    model = call.request.model
    # Behind its OpenAI-compatible API, Ollama cuts a prompt to the context and says nothing.
    if model.local and model.context_tokens and reading.usage and reading.usage.input >= model.context_tokens:
        return Failure(
            FailureKind.PROMPT_TOO_LONG, "the prompt filled the context, so the server may have cut it"
        )
    if isinstance(reading.answer, Failure):
        return reading.answer
    try:
        return call.validate(reading.answer)
    except Exception as error:  # An answer that breaks its check is still paid for, and must be recorded.
        return Failure(FailureKind.INVALID_ANSWER, f"{type(error).__name__}: {error}", reading.answer)


def _unpriced(model: ModelConfig) -> Failure:
    return Failure(FailureKind.PRICE_UNKNOWN, f"{model.model} has no known price; {how_to_price(model)}")


def _unexpected(error: Exception, model: ModelConfig) -> Failure:
    return Failure(FailureKind.INTERNAL, f"calling {model.model}: {type(error).__name__}: {error}")
