import sys
from pathlib import Path

import click

from apura.cli.output import print_json


@click.command("verify")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default=Path("apura-out"))
def command(folder: Path) -> None:
    """Check every published Markdown against its evidence.

    Answers in JSON, and exits with 1 on any difference. DIR is an output folder, apura-out by default.
    """
    from apura.ops.verify import verify

    report = verify(folder)
    print_json({"ok": not report.problems, **vars(report)})
    for problem in report.problems:
        click.echo(f"{problem.path}: {problem.message}", err=True)
    click.echo(f"Markdown files checked: {report.checked}. Problems: {len(report.problems)}.", err=True)
    sys.exit(1 if report.problems else 0)
