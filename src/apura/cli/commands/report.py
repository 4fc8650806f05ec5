from pathlib import Path
from typing import Any

import click

from apura.cli import options
from apura.cli.output import print_json
from apura.cli.rows import filter_options, filters_of, print_rows


@click.command("report")
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "csv", "jsonl"], case_sensitive=False),
    default="html",
    show_default=True,
    help="HTML goes under --out; the others go to standard output.",
)
@options.lang
@filter_options
@options.out
def command(form: str, lang: str, out: Path, **filters: Any) -> None:
    """Write the clipping report, or export its rows."""
    from apura.report.rows import current_rows
    from apura.store.results import Results

    with Results(out, read_only=True) as results:
        wanted = filters_of(filters, results)
        if form != "html":
            print_rows(map(vars, current_rows(results, wanted)), form, lang)
            return
        from apura.report.site import write_report

        written = write_report(results, wanted, lang)
    print_json(written)
    click.echo(f"Open {written.path.as_uri()}", err=True)
