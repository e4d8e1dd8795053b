"""Commands about what has failed or been rejected."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, report, say
from ops.cli.reaching import open_store
from schemas.errors import BadInputError

if TYPE_CHECKING:
    from schemas.ledger import Failure

app = typer.Typer()
commands = typer.Typer(rich_markup_mode=None)
app.add_typer(commands, name="failed")


@commands.callback(invoke_without_command=True)
def failed(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List what has failed or been rejected, and why."""
    from store.failures import failures

    context.obj = as_json
    if context.invoked_subcommand is None:
        with open_store() as connection:
            found = failures(connection)
        report(found, as_json, lambda: _listed(found) or "Nothing has failed.")


@commands.command()
def retry(
    context: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID...]")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Try the named failures again, or all of them."""
    from store import failures

    with open_store() as connection:
        queued = failures.retry(connection, ids or ())
        left = set(ids or (f.id for f in failures.failures(connection) if f.origin)) - {f.id for f in queued}
    if left:
        say(f"Not queued: {len(left):,}. Mend unreadable input and send it again; `kvarn failed discard` drops it.")
    report(queued, as_json or context.obj, lambda: f"Queued again: {len(queued):,}.")
    raise typer.Exit(1 if ids and left else 0)


@commands.command()
def discard(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Drop all rejected input, once it is mended or given up. Documents are not touched."""
    from store.failures import discard_rejections

    with open_store() as connection:
        dropped = discard_rejections(connection)
    report(dropped, as_json or context.obj, lambda: f"Discarded: {len(dropped):,}.")


@commands.command()
def original(id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Write the bytes that arrived to standard output."""
    from store.rejections import kept_bytes

    with open_store() as connection:
        raw = kept_bytes(connection, id)
    if raw is None:
        raise BadInputError(
            f"No bytes are kept for {id}. `kvarn failed` lists the ids; a very large file stays where it is."
        )
    sys.stdout.buffer.write(raw)


def _listed(failures: list["Failure"]) -> str:
    return "\n".join(f"{f.id}  {f.origin}: {f.reason}" if f.origin else f"{f.id}  {f.reason}" for f in failures)
