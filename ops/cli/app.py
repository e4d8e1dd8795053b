"""The `kvarn` command: its subcommands, and how an error becomes an exit status."""

import atexit
import gc
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from ops.cli.output import print_json, say
from schemas.errors import KvarnError

app = typer.Typer(
    help="Turns speeches, articles and tenders into checked, searchable rows in Postgres. Start with `kvarn demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    *("demo", "documents", "status", "failed", "feeds", "riksdag", "tender", "look", "digest", "keywords", "models"),
    *("reprocess", "embeddings", "check", "alerts", "nightly", "backup", "migrate"),
    *("ask", "chat", "calc", "verify", "mcp", "access", "stack", "serve"),
):
    app.add_typer(import_module(f"ops.cli.{module}").app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kvarn {version('kvarn')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(100_000)  # or a tenth of a command's time goes to searching its imports for garbage
    atexit.register(gc.freeze)  # or Python spends a tenth of a second freeing what the system takes back anyway
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a legacy locale lacks letters that documents have
    try:
        app()
    except KvarnError as error:
        say(f"kvarn: {error}")
        if "--json" in sys.argv:
            print_json({"error": str(error)})
        sys.exit(1)
