"""Commands for the store's sets of vectors."""

from typing import TYPE_CHECKING

import typer

from ops.cli.output import JsonFlag, report
from ops.cli.reaching import open_store

if TYPE_CHECKING:
    from schemas.embedding import SetReport

app = typer.Typer()
commands = typer.Typer(rich_markup_mode=None)
app.add_typer(commands, name="embeddings")

ADVICE = {
    "wanted": "`kvarn reprocess` builds the wanted set, and switches search to it.",
    "kept": "A kept set is a way back: set its model again. `kvarn embeddings drop` frees its space.",
}


@commands.callback(invoke_without_command=True)
def embeddings(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the sets of vectors, one for each embedding model, or drop those that are not used."""
    if context.invoked_subcommand:
        return
    from store.switching import report_sets

    with open_store() as connection:
        sets = report_sets(connection)
    advice = [line for state, line in ADVICE.items() if any(own.state == state for own in sets)]
    report(sets, as_json, lambda: "\n".join([_listed(sets), *advice]))


@commands.command()
def drop(as_json: JsonFlag = False) -> None:
    """Remove the sets that are neither in use nor wanted. The way back to them is then a full reprocessing."""
    from store.switching import drop_kept_sets

    with open_store() as connection:
        sets = drop_kept_sets(connection)
    report({"dropped": sets}, as_json, lambda: f"Dropped:\n{_listed(sets)}" if sets else "No set is unused.")


def _listed(sets: list["SetReport"]) -> str:
    from math import floor

    from rich.filesize import decimal

    from ops.cli.pages import table

    rows: list[list[object]] = [
        [own.state, f"{floor(100 * own.done)}%", decimal(own.bytes), own.dimensions, own.recipe, own.model]
        for own in sets
    ]
    return table(["state", "done", "size", "dimensions", "recipe", "model"], rows)
