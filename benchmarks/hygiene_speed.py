"""CPU time beside the peers on the same pages, and how it grows with the page."""

import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from apura.contracts.article import Source
from apura.hygiene.clean import clean
from apura.sources import extractors
from apura.sources.prepare import prepare
from training.datasets import read_set
from training.hygiene.corpus import TRAIN

_EVERY, _TURN = 8, 25
_SENTENCE = "The harbour board met on Tuesday to weigh bid {0}, which it had put off twice since the spring."


def _apura(data: bytes, url: str | None) -> str:
    return clean(prepare(data, url)).markdown


def _trafilatura(data: bytes, url: str | None) -> str:
    import trafilatura

    return trafilatura.extract(data, url=url, output_format="markdown", with_metadata=True) or ""


def _peer(source: Source) -> Callable[[bytes, str | None], object]:
    return lambda data, url: extractors._attempt(extractors._EXTRACTORS[source], data.decode(), url)


def _seconds(system: Callable[[bytes, str | None], object], pages: list[tuple[bytes, str | None]]) -> float:
    with warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        for data, url in pages:
            system(data, url)
        return time.process_time() - start


def speed_table(shared: Path) -> Iterator[str]:
    """The systems take turns, so that a busy machine slows them alike."""
    rows = [row for name in TRAIN for row in list(read_set(shared, f"pages-{name}"))[::_EVERY]]
    systems = {"Apura": _apura, "trafilatura": _trafilatura}
    systems |= {source.value: _peer(source) for source in (Source.NEWSPAPER4K, Source.READABILITY)}
    extractors.run_extractors(rows[0]["html"])
    totals = dict.fromkeys(systems, 0.0)
    pages = [(row["html"].encode(), row["url"] or None) for row in rows]
    for system in systems.values():
        _seconds(system, pages[::_TURN])  # Loads what it needs.
    for start in range(0, len(pages), _TURN):
        for name, system in systems.items():
            totals[name] += _seconds(system, pages[start : start + _TURN])
    totals["2-of-3 vote"] = sum(totals.values()) - totals["Apura"]
    yield f"| System | CPU ms a page, mean of {len(rows)} | Times Apura's |\n|---|---|---|"
    for name, total in totals.items():
        yield f"| {name} | {total / len(rows) * 1000:.1f} | {total / totals['Apura']:.1f} |"


def _page(paragraphs: int, menu: int = 0, depth: int = 1, script: int = 0) -> bytes:
    links = "".join(
        f'<li class="item"><a href="/s/{n}"><span>Section {n}</span></a></li>' for n in range(menu)
    )
    body = "".join(f"<p>{_SENTENCE.format(n)}</p>" for n in range(paragraphs))
    return (
        f"<!doctype html><title>Harbour bids</title><script>{'a<b;' * (script // 4)}</script>"
        f"<nav><ul>{links}</ul></nav>{'<div>' * depth}<h1>Harbour bids</h1>{body}{'</div>' * depth}"
    ).encode()


_SCALES = {
    "usual page": (30, 300),
    "10 times": (300, 3_000),
    "100 times": (3_000, 30_000),
    "50,000 siblings": (50_000,),
    "depth 300": (30, 0, 300),
    "after an 11 MB script": (30, 0, 1, 11_000_000),
}


def _measure(system: Callable[[bytes, None], str], shape: tuple[int, ...]) -> str:
    system(_page(5), None)
    data, start = _page(*shape), time.process_time()
    found = system(data, None).count("to weigh bid")
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return f"{seconds * 1000:,.0f} | {peak} | {found / shape[0]:.0%}"


def scale_table() -> Iterator[str]:
    yield "| Page | Apura ms | Peak MB | Paragraphs kept | trafilatura ms | Peak MB | Paragraphs kept |"
    yield "|---" * 7 + "|"
    # A fresh process for each, so that the peak is its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), max_tasks_per_child=1) as pool:
        for name, shape in _SCALES.items():
            cells = [pool.submit(_measure, system, shape).result() for system in (_apura, _trafilatura)]
            yield f"| {name} | {' | '.join(cells)} |"
