import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from apura.cli import options
from apura.cli.output import printable
from apura.cli.rows import filter_options, filters_of, print_rows

if TYPE_CHECKING:
    from apura.report.search import Hit


# A query may begin with a hyphen.
@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "csv", "jsonl"], case_sensitive=False),
    help="[default: text on a terminal, else jsonl]",
)
@options.lang
@filter_options
@options.out
def command(
    query: tuple[str, ...], limit: int, form: str | None, lang: str, out: Path, **filters: Any
) -> None:
    """Search what was published.

    An article must hold every word, "quoted phrase" and prefix* of QUERY. Case and accents do not matter.
    """
    from apura.report.search import search
    from apura.store.results import Results

    if mistyped := [word for word in query[:-1] + query[1:] if word.startswith("--")]:
        raise click.NoSuchOption(mistyped[0], ctx=click.get_current_context())
    with Results(out, read_only=True) as results:
        hits = search(results, " ".join(query), filters_of(filters, results), limit)
    form = form or ("text" if sys.stdout.isatty() else "jsonl")
    if form == "text":
        for hit in hits:
            _print(hit)
    else:
        print_rows((vars(hit.row) | {"snippet": hit.snippet} for hit in hits), form, lang, more=["snippet"])
    if not hits:
        click.echo("Nothing found.", err=True)


def _print(hit: "Hit") -> None:
    row = hit.row
    facts = " · ".join(filter(None, (row.day, row.outlet, row.entity, row.sentiment)))
    click.secho(printable(row.title or row.url or row.fingerprint), bold=True)
    click.echo(f"{printable(facts)}\n{printable(hit.snippet)}")
    click.secho(f"{row.markdown_path}\n", dim=True)
