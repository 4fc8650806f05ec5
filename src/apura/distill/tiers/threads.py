"""Run the embedded models on every core, while the calling thread reads and writes the database."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from apura.contracts.process import usable_cores
from apura.language.threads import one_thread

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
# The encoder runs outside Python's lock, and the rest inside it, so more threads than this only queue.
_MAX_THREADS = 6
_JOBS_AHEAD = 128


def in_threads(work: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> Iterator[_Result]:
    """Yield each job's result in order, working ahead of the caller. With no job, no model is loaded."""
    waiting = iter(jobs)
    if not (first := list(islice(waiting, 1))):
        return
    from apura.language.encoder.vectors import token_states

    # Load the encoder before the pool starts: once, and under this thread's rule on downloads.
    token_states("Loading the encoder.")
    with one_thread(), ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS)) as pool:
        futures = (pool.submit(work, job) for job in chain(first, waiting))
        try:
            started = deque(islice(futures, _JOBS_AHEAD))
            while started:
                yield started.popleft().result()
                started.extend(islice(futures, 1))
        finally:
            pool.shutdown(cancel_futures=True)
