"""The command that an MCP client runs."""

import signal
import sys
from typing import Annotated

import typer

from ops.cli.output import say
from ops.cli.reaching import running_stack
from schemas.errors import UnavailableError
from schemas.kinds import Kind

app = typer.Typer()


@app.command()
def mcp(
    kind: Annotated[
        list[Kind] | None,
        typer.Option("--kind", case_sensitive=False, metavar="|".join(Kind), help="Only these kinds, and so no SQL."),
    ] = None,
) -> None:
    """Offer the research tools to an MCP client, over standard input and output."""
    from serving.mcp import stdio

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would wait for the next line of input
    stdio.serve(kind or (), _http_port)


def _http_port() -> int | None:
    from ops.stack.lifecycle import STARTING, layout_of, local_servers
    from ops.stack.record import running
    from schemas.settings import load_settings

    settings = load_settings()
    if local_servers(settings) and not running(layout_of(settings)):
        say(STARTING.format(home=settings.home))
        _up_by_itself()
    return running_stack().http_port


def _up_by_itself() -> None:
    """A client ends its server's whole process group when it likes, which must not leave half a stack."""
    from subprocess import DEVNULL, run
    from tempfile import TemporaryFile

    with TemporaryFile("w+", errors="replace") as said:
        up = [sys.executable, sys.argv[0], "up"]
        if run(up, stdin=DEVNULL, stdout=DEVNULL, stderr=said, start_new_session=True).returncode:
            said.seek(0)
            raise UnavailableError(f"Kvarn could not start: {said.read().rpartition('kvarn: ')[2].strip()[-1500:]}")
