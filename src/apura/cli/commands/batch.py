import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from apura.cli import options
from apura.cli.output import printable

if TYPE_CHECKING:
    from apura.batch.consolidate import Batch
    from apura.contracts.result import Result

_LOG_SECONDS = 30
_DECISIONS = {
    "DIRECT_INHERENT": "about it",
    "CONTEXTUAL_INHERENT": "bears on it",
    "TANGENTIAL": "only a passing mention",
    "NOT_RELATED": "not related",
}


@click.command("batch")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--ecp",
    "ecps",
    multiple=True,
    required=True,
    metavar="FILE",
    help="A profile, or a folder of them. Repeatable.",
)
@options.out
@options.config
@options.offline
@click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Worker processes.  [default: all cores]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Do the CPU work on this Dask scheduler's workers.")
@click.option("--rate", metavar="N/UNIT", help="Start new articles no faster than this, such as 100/hour.")
@click.option(
    "--host-delay",
    type=float,
    default=0.5,
    show_default=True,
    metavar="SECONDS",
    help="The pause between requests to one host.",
)
@click.option(
    "--only-new", is_flag=True, help="Print no line for a result that is replayed, unless it failed."
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "jsonl"], case_sensitive=False),
    help="[default: text on a terminal, else jsonl]",
)
def command(
    sources: tuple[str, ...],
    ecps: tuple[str, ...],
    out: Path,
    config: Path | None,
    offline: bool,
    workers: int | None,
    scheduler: str | None,
    rate: str | None,
    host_delay: float,
    only_new: bool,
    form: str | None,
) -> None:
    """Consolidate many articles, with one result a line.

    A SOURCE is a page, article JSON, JSON Lines or a WARC archive, gzipped or not; a folder of those; a URL,
    a list of URLs, an RSS or Atom feed or a sitemap; or - for standard input. Run the same command again to
    resume, or to handle only what is new or edited.
    """
    from apura.batch.consolidate import consolidate_many
    from apura.batch.progress import describe

    batch = consolidate_many(
        sources,
        ecps,
        out,
        config,
        workers=workers,
        scheduler=scheduler,
        offline=offline,
        rate=rate,
        host_delay=host_delay,
    )
    if sys.stderr.isatty() and not (offline or scheduler):
        from apura.language.encoder import fetch

        fetch()  # A download has a progress bar of its own, which must be over before ours begins.
    try:
        with _stopping_on_signals(batch) as caught, batch:
            shown = (each for each in batch if each.error or not (only_new and each.replayed))
            _print(batch, shown, as_text=form == "text" if form else sys.stdout.isatty())
    except Exception:
        if batch.summary.inputs:
            click.echo(describe(batch.summary), err=True)
        raise
    click.echo(describe(batch.summary), err=True)
    if caught:
        click.echo("Stopped early. Run the same command to go on.", err=True)
        sys.exit(128 + caught[0])
    sys.exit(1 if batch.summary.failed else 0)


def _print(batch: "Batch", results: Iterator["Result"], *, as_text: bool) -> None:
    from apura.batch.progress import progress_bar, status_line

    lines = (_in_words(each) if as_text else each.model_dump_json() for each in results)
    if sys.stderr.isatty():
        with progress_bar(batch) as bar:
            for line in lines:
                if sys.stdout.isatty():  # The bar has to make way for the line.
                    bar.console.out(line, highlight=False)
                else:
                    click.echo(line.encode())
        return
    logged_at = time.monotonic()
    for line in lines:
        click.echo(line.encode())
        if time.monotonic() - logged_at > _LOG_SECONDS:
            logged_at = time.monotonic()
            click.echo(status_line(batch), err=True)


def _in_words(result: "Result") -> str:
    if result.error:
        why = result.error.message
    elif result.ecp is None:
        why = "not an article"
    else:
        why = _DECISIONS[result.ecp.decision] + (
            f", {result.enrichment.sentiment}" if result.enrichment else ""
        )
    what = result.source if result.error or not result.title else f"“{result.title}”"
    path = Path(result.markdown_path) if result.markdown_path else None
    if path and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    parts = (result.entity and f"{result.entity}:", what, f"({why})", f"→ {path}" if path else None)
    return f"{result.status:10}{printable(' '.join(filter(None, parts)))}"


@contextmanager
def _stopping_on_signals(batch: "Batch") -> Iterator[list[int]]:
    """The first Ctrl-C or SIGTERM stops in good order; a second ends the process, which is safe too."""
    caught: list[int] = []

    def stop(number: int, _: object) -> None:
        caught.append(number)
        signal.signal(number, signal.SIG_DFL)
        batch.stop()

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
