from pathlib import Path

import click

from apura.cli import options
from apura.contracts.errors import ApuraError, ErrorCode


@click.command("mcp")
@options.out
def command(out: Path) -> None:
    """Serve search, articles and signals to an MCP client, read-only, over stdio."""
    from importlib.util import find_spec

    if not find_spec("mcp"):
        message = "`apura mcp` needs the extra `mcp`: in Apura's folder, run pip install '.[mcp]'"
        raise ApuraError(ErrorCode.MISSING_EXTRA, message)
    from apura.report.server import serve

    serve(out)
