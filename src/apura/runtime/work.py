"""The values that travel through the state machine. They pickle, so any process can take them further."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from apura.contracts.article import Article
from apura.contracts.calls import Attempt, Stage
from apura.contracts.clock import timestamp
from apura.contracts.decisions import Classification, Enrichment
from apura.contracts.ecp import Profile
from apura.contracts.errors import ApuraError, ErrorCode
from apura.contracts.hashing import canonical, sha256
from apura.contracts.manifest import TRANSITIONS, Manifest, State
from apura.contracts.repairs import RepairOutcome
from apura.contracts.result import Fault, Reason
from apura.store.files import compress

if TYPE_CHECKING:
    from apura.gate.protocol import Classifier
    from apura.hygiene.cleaned import Cleaned

Spans = dict[str, tuple[int, int]]
"""When each stage began and ended, in nanoseconds since the epoch."""


@dataclass(frozen=True)
class Plan:
    """What every article of one invocation shares."""

    versions: dict[str, str]
    environment: str
    context_path: str
    escalate: str
    """`never` also when no LLM is configured."""
    classifier: "Classifier | str | None"
    offline: bool

    def asks(self, unsure: bool) -> bool:
        """Return whether an LLM is to review an embedded answer."""
        return self.escalate == "always" or (self.escalate == "uncertain" and unsure)


@dataclass(frozen=True)
class PreparedProfile:
    """A profile, ready to be run."""

    profile: Profile
    profile_path: str
    fingerprint_base: str
    """A hash of the profile, and of every version and setting that can change the output."""

    def fingerprint(self, article_hash: str) -> str:
        """Return the fingerprint of an article under this profile."""
        return sha256(f"{article_hash}{self.fingerprint_base}".encode())


@dataclass
class Run:
    """One article under one profile."""

    prepared: PreparedProfile
    fingerprint: str
    trace_id: str = field(default_factory=lambda: secrets.token_hex(16))
    states: list[State] = field(default_factory=lambda: [State.RECEIVED])
    waiting: Stage | None = None
    """The stage that an LLM is to look at before the run goes on."""
    classification: Classification | None = None
    enrichment: Enrichment | None = None
    markdown: bytes | None = None
    reason: Reason | None = None
    error: Fault | None = None
    degraded: list[Stage] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    spans: Spans = field(default_factory=dict)
    timings_ms: dict[str, float] = field(default_factory=dict)

    @property
    def state(self) -> State:
        return self.states[-1]

    @property
    def finished(self) -> bool:
        return self.state not in TRANSITIONS

    def move(self, state: State) -> None:
        """Go to the next state. Raises `ValueError` if the state machine forbids it."""
        if state not in TRANSITIONS.get(self.state, ()):
            raise ValueError(f"a run cannot go from {self.state} to {state}")
        self.states.append(state)

    def reject(self, reason: Reason) -> None:
        """End the run as rejected."""
        self.reason = reason
        self.move(State.REJECTED)

    def fail(self, error: Exception) -> None:
        """End the run as failed."""
        self.error = Fault.of(ApuraError.of(error))
        self.waiting = None
        self.move(State.FAILED)


@dataclass
class Work:
    """One article on its way, under each profile that has no stored result for it."""

    plan: Plan
    article: Article
    article_hash: str
    packed_article: bytes
    """The article as it is stored."""
    runs: list[Run]
    created_at: str
    cleaned: "Cleaned | None" = None

    @property
    def open_runs(self) -> list[Run]:
        """The unfinished runs. They move in step, so all are in one state."""
        return [run for run in self.runs if not run.finished]

    @property
    def waiting(self) -> bool:
        return any(run.waiting for run in self.runs)


@dataclass(frozen=True)
class Outcome:
    """What is to be stored of one finished run."""

    manifest: Manifest
    markdown: bytes | None
    spans: Spans


@dataclass(frozen=True)
class Finished:
    """All that is to be stored of one article."""

    article_hash: str
    outcomes: list[Outcome]
    files: dict[str, bytes]
    """Its input and block evidence, compressed."""
    sketch: bytes | None
    repairs: tuple[RepairOutcome, ...]
    url_lost_parameter: bool = False
    event_features: bytes | None = None
    """What groups it with other reports of its event, if any profile published it."""


def canonical_article(article: Article) -> bytes:
    """Serialize an article as it is hashed and stored."""
    try:
        return canonical(article.members())
    except TypeError as error:
        raise ApuraError(ErrorCode.INVALID_ARTICLE, f"invalid article: {error}") from error


def begin(plan: Plan, article: Article, prepared_profiles: Sequence[PreparedProfile]) -> Work:
    """Start an article's runs, one for each profile."""
    data = canonical_article(article)
    article_hash = sha256(data)
    runs = [Run(prepared, prepared.fingerprint(article_hash)) for prepared in prepared_profiles]
    return Work(plan, article, article_hash, compress(data), runs, timestamp())


@contextmanager
def stage_of(runs: Sequence[Run], name: str) -> Iterator[None]:
    """Time a stage for these runs; an error in it fails them, and no others."""
    started = time.time_ns()
    try:
        yield
    except Exception as error:
        for run in runs:
            run.fail(error)
    ended = time.time_ns()
    for run in runs:
        run.spans[name] = (run.spans.get(name, (started,))[0], ended)
        run.timings_ms[name] = round(run.timings_ms.get(name, 0) + (ended - started) / 1e6, 2)
