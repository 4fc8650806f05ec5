"""The answer to one article and one profile."""

from enum import StrEnum
from typing import Self

from pydantic import Field

from apura.contracts.base import Contract
from apura.contracts.calls import Stage
from apura.contracts.decisions import Classification, Enrichment
from apura.contracts.errors import ApuraError, ErrorCode


class Status(StrEnum):
    PUBLISHED = "published"
    REJECTED = "rejected"
    FAILED = "failed"


class Reason(StrEnum):
    ECP = "ecp"
    NOT_ARTICLE = "not_article"


class Fault(Contract):
    code: ErrorCode
    message: str
    retryable: bool

    @classmethod
    def of(cls, error: ApuraError) -> Self:
        # A file name that is not valid Unicode must not keep the error from being written as JSON.
        message = error.message.encode(errors="backslashreplace").decode()
        return cls(code=error.code, message=message, retryable=error.retryable)


class Result(Contract):
    """What became of one article under one profile. Paths are absolute."""

    status: Status
    reason: Reason | None = None
    fingerprint: str | None = None
    replayed: bool = False
    degraded: list[Stage] = Field(default_factory=list, description="Stages whose LLM failed or was blocked.")
    entity: str | None = None
    url: str | None = None
    title: str | None = None
    ecp: Classification | None = None
    enrichment: Enrichment | None = None
    markdown_path: str | None = None
    manifest_path: str | None = None
    context_path: str | None = None
    cost_usd: float | None = Field(default=0.0, description="What this call spent; null when unknown.")
    trace_id: str | None = None
    versions: dict[str, str] = Field(default_factory=dict)
    story_id: str | None = Field(default=None, description="Shared by the syndicated copies of one story.")
    source: str | None = Field(default=None, description="In a batch, the file and position of the input.")
    error: Fault | None = None

    @classmethod
    def failure(cls, error: ApuraError) -> Self:
        return cls(status=Status.FAILED, error=Fault.of(error))
