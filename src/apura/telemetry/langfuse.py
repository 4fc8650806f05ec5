"""Langfuse's three endpoints, and what each answer means for the records that were sent."""

import base64
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import httpx2
import orjson

from apura import __version__
from apura.contracts.models import is_private
from apura.telemetry.destination import Destination

REQUEST_SECONDS = 30.0
_LONGEST_PAUSE_SECONDS = 3600
_LONGEST_BODY = 1_000_000
# One bad record can bring a 500 too, and must not be taken for an outage.
_ABOUT_THE_RECORDS = (400, 413, 422, 500)
# A proxy gave up on a request that Langfuse may have taken.
_FROM_A_PROXY = (502, 504)


class Fate(Enum):
    TAKEN = auto()
    REJECTED = auto()
    NOT_TAKEN = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Answer:
    fate: Fate
    problem: str = ""
    status: int | None = None
    retry_after: float = 0.0
    body: bytes = b""


class Langfuse:
    def __init__(self, destination: Destination, deadline: float) -> None:
        self._deadline = deadline
        url = httpx2.URL(destination.url)
        self._name = f"Langfuse at {url.netloc.decode()}"
        keys = base64.b64encode(f"{destination.public_key}:{destination.secret_key}".encode()).decode()
        direct = is_private(url.host)
        self._client = httpx2.Client(
            base_url=f"{url.copy_with(userinfo=b'')}/api/public/",
            headers={
                "Authorization": f"Basic {keys}",
                "User-Agent": f"apura/{__version__}",
                "x-langfuse-ingestion-version": "4",
            },
            timeout=REQUEST_SECONDS,
            # Given a transport, the client takes no proxy from the environment.
            transport=httpx2.HTTPTransport() if direct else None,
        )

    def close(self) -> None:
        self._client.close()

    def send_spans(self, body: bytes) -> Answer:
        return self._all([self._post("otel/v1/traces", body, "application/x-protobuf")])[0]

    def send_scores(self, bodies: Sequence[bytes]) -> list[Answer]:
        """One request for each, as not every version of the server takes a list."""
        answers = self._all([self._post("scores", body, "application/json") for body in bodies])
        # A receiver that knows only OTLP has no such endpoint, which must not hold back any span.
        return [replace(each, fate=Fate.REJECTED) if each.status in (404, 405) else each for each in answers]

    def look_up(self, trace_ids: Sequence[str]) -> list[Answer]:
        """The observations of each trace; `holds_trace` reads the answer."""
        queries = [{"traceId": trace_id, "limit": "1"} for trace_id in trace_ids]
        return self._all([self._client.build_request("GET", "v2/observations", params=q) for q in queries])

    def _post(self, path: str, body: bytes, kind: str) -> httpx2.Request:
        return self._client.build_request("POST", path, content=body, headers={"Content-Type": kind})

    def _all(self, requests: Sequence[httpx2.Request]) -> list[Answer]:
        """Side by side. No timeout ends a name look-up or a slow drip, so a late thread is left behind."""
        answers = [Answer(Fate.UNKNOWN, f"{self._name} did not answer in time")] * len(requests)

        def exchange(number: int) -> None:
            answers[number] = self._exchange(requests[number])

        until = min(time.monotonic() + REQUEST_SECONDS, self._deadline)
        for thread in [_start(partial(exchange, number)) for number in range(len(requests))]:
            thread.join(max(until - time.monotonic(), 0))
        return list(answers)

    def _exchange(self, request: httpx2.Request) -> Answer:
        try:
            response = self._client.send(request, stream=True)
            try:
                return self._read(response)
            finally:
                response.close()
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            return Answer(Fate.NOT_TAKEN, f"{self._name} cannot be reached ({error})")
        except Exception as error:
            return Answer(Fate.UNKNOWN, f"{self._name} gave no whole answer ({type(error).__name__})")

    def _read(self, response: httpx2.Response) -> Answer:
        """The server's own words are never repeated: they may echo a key or the article."""
        status = response.status_code
        problem = f"{self._name} answered {status}"
        if response.is_success and "html" in response.headers.get("Content-Type", ""):
            return Answer(Fate.NOT_TAKEN, f"{problem} with a web page; check LANGFUSE_BASE_URL", status)
        body = bytearray()
        for chunk in response.iter_bytes():  # Reading to the end frees the connection for the next request.
            body += chunk
            if len(body) > _LONGEST_BODY:
                break
        if response.is_success:
            return Answer(Fate.TAKEN, status=status, body=bytes(body))
        if status in _ABOUT_THE_RECORDS:
            return Answer(Fate.REJECTED, problem, status)
        if status in _FROM_A_PROXY:
            return Answer(Fate.UNKNOWN, problem, status)
        if status in (401, 403):
            problem += "; check LANGFUSE_PUBLIC_KEY, LANGFUSE_SECRET_KEY and the region in LANGFUSE_BASE_URL"
        elif status == 404 or response.is_redirect:
            problem += "; check LANGFUSE_BASE_URL"
        wait = response.headers.get("Retry-After", "")
        pause = min(float(wait), _LONGEST_PAUSE_SECONDS) if wait.isdecimal() else 0
        return Answer(Fate.NOT_TAKEN, problem, status, pause)


def holds_trace(answer: Answer) -> bool | None:
    """What a look-up found; None from a receiver that cannot be asked."""
    try:
        return bool(orjson.loads(answer.body)["data"])
    except (ValueError, KeyError, TypeError):
        return None


def _start(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, name="apura-telemetry-request", daemon=True)
    thread.start()
    return thread
