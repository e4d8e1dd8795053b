"""The command that moves rows, or Kvarn's whole store, to another database."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, progress_line, report, say
from schemas.migration import Request

if TYPE_CHECKING:
    from ops.migration.receipts import Receipt
    from ops.migration.run import Preview

app = typer.Typer()


@app.command()
def migrate(
    words: Annotated[list[str] | None, typer.Argument(metavar="[history [ID] | reopen]", show_default=False)] = None,
    source: Annotated[str | None, typer.Option("--from", metavar="URL", help="Any libpq connection string.")] = None,
    destination: Annotated[str | None, typer.Option("--to", metavar="URL", help="Where the rows go.")] = None,
    tables: Annotated[list[str] | None, typer.Option("--table", metavar="NAME...", help="One or more tables.")] = None,
    where: Annotated[str | None, typer.Option(metavar="SQL", help="Move only the rows that meet this.")] = None,
    delete_source: Annotated[bool, typer.Option("--delete-source", help="Delete the rows once verified.")] = False,
    expect_rows: Annotated[int | None, typer.Option(min=0, metavar="N", help="Refuse if far fewer are found.")] = None,
    store: Annotated[bool, typer.Option("--store", help="Move Kvarn's own store. --to alone does too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Copy tables to another database, verify every row, and only then delete any.

    `kvarn migrate history` lists the receipts. `kvarn migrate reopen` lets a store that has moved take writes again.
    """
    words = words or []
    if any(value is not None and not value.strip() for value in (source, destination, where)):
        raise typer.BadParameter("--from, --to or --where is empty. Is a shell variable not set?")
    for_tables = any([source, tables, where, delete_source, expect_rows is not None])
    if source and destination and tables and not store:
        request = Request(source, destination, _names(tables + words), where, delete_source, expect_rows)
        _move_tables(request, dry_run, as_json)
    elif destination and not (for_tables or words):
        _move_store(destination, dry_run, as_json)
    elif words and not (for_tables or destination or store or dry_run):
        _look_back(words, as_json)
    else:
        raise typer.BadParameter("give --from, --to and --table, or --to alone to move Kvarn's own store.")


def _names(tables: list[str]) -> tuple[str, ...]:
    """The message does not repeat the word, which may be a password."""
    if any(("=" in name or "://" in name) and '"' not in name for name in tables):
        raise typer.BadParameter("a connection string or a condition stands among the tables. Put it in quotes.")
    return tuple(tables)


def _move_tables(request: Request, dry_run: bool, as_json: bool) -> None:
    from ops.migration.run import migrate_tables, preview_tables

    if dry_run:
        return _show_preview(preview_tables(request), as_json)
    with progress_line() as progress:
        receipt = migrate_tables(request, progress)
    return _show_outcome(receipt, as_json)


def _move_store(destination: str, dry_run: bool, as_json: bool) -> None:
    from ops.migration.own_stack import move_own_store, preview_move

    if dry_run:
        return _show_preview(preview_move(destination), as_json)
    with progress_line() as progress:
        receipt = move_own_store(destination, progress)
    return _show_outcome(receipt, as_json)


def _look_back(words: list[str], as_json: bool) -> None:
    from ops.migration.receipts import find_receipt, receipts
    from schemas.settings import load_settings

    match words:
        case ["history"]:
            found = receipts(load_settings().home)
            report([one.flat() for one in found], as_json, lambda: "\n".join(map(_line, found)) or "No receipts yet.")
        case ["history", id]:
            one = find_receipt(load_settings().home, id)
            report(one.flat(), as_json, lambda: _in_full(one))
        case ["reopen"]:
            from ops.migration.own_stack import reopen_own_store

            done = reopen_own_store(load_settings())
            report(
                {"reopened": done}, as_json, lambda: "The store takes writes again." if done else "It was not closed."
            )
        case _:
            raise typer.BadParameter("the subcommands are `history`, `history ID` and `reopen`.")


def _show_preview(preview: "Preview", as_json: bool) -> None:
    lines = [
        f"{load.table}: {'an unknown number of' if load.rows is None else f'about {load.rows:,}'} rows,"
        f" {load.bytes / 1e6:,.1f} MB{', to be created' * load.creates}"
        for load in preview.tables
    ]
    lines += [f"Forbids {'copying' if o.stops_copy else 'deleting'}: {o.reason}" for o in preview.objections]
    found = {"copied": 0, "verified": 0, "deleted": 0} | asdict(preview)
    found["objections"] = [vars(o) | {"table": o.table and str(o.table)} for o in preview.objections]
    report(found, as_json, lambda: "\n".join([*lines, "Nothing was changed."]))
    _exit(preview.refused)


def _show_outcome(receipt: "Receipt", as_json: bool) -> None:
    report(receipt.flat(), as_json, lambda: "\n".join([*_summary(receipt), f"Receipt: {receipt.id}"]))
    for line in _rows_left(receipt):
        say(line)
    _exit(receipt.outcome.refused)


def _exit(refused: str | None) -> None:
    if refused:
        say(f"kvarn: Refused. {refused}")
        raise typer.Exit(1)


def _counts(receipt: "Receipt") -> str:
    return ", ".join(f"{count} {receipt.total(count):,}" for count in ("copied", "verified", "deleted"))


def _summary(receipt: "Receipt") -> list[str]:
    way_back = [f"The way back: {receipt.move_back}"] if receipt.move_back else []
    return [f"Rows {_counts(receipt)}.", *way_back, *receipt.notes]


def _rows_left(receipt: "Receipt") -> list[str]:
    return [
        f"{table.table}: {table.left:,} rows written meanwhile stay at the source: {'; '.join(table.left_keys)}"
        for table in receipt.outcome.tables
        if table.left
    ]


def _line(receipt: "Receipt") -> str:
    counts = f": {_counts(receipt)}" if receipt.ended_at else ""
    return f"{receipt.id}  {receipt.state:<10}  {receipt.subject} to {receipt.destination}{counts}"


def _in_full(receipt: "Receipt") -> str:
    outcome = receipt.outcome
    facts = {
        "From": receipt.source,
        "Where": receipt.where,
        "Started": receipt.started_at,
        "Ended": receipt.ended_at,
        "Seconds": ", ".join(f"{phase} {seconds:.1f}" for phase, seconds in outcome.seconds.items()),
        "Checkpoint": outcome.checkpoint and ("passed" if outcome.checkpoint.get("success") else "failed"),
        "Refused": outcome.refused,
    }
    digests = [
        f"{t.table}: {t.source_rows:,} rows, digests {t.source_digest} and {t.destination_digest}"
        for t in outcome.tables
    ]
    stated = [f"{name}: {fact}" for name, fact in facts.items() if fact]
    return "\n".join([_line(receipt), *stated, *digests, *_rows_left(receipt), *_summary(receipt)[1:]])
