"""The command that moves a run's rows back, and what else it would take along."""

import re
import shlex
from dataclasses import replace

from psycopg.sql import Identifier

from ops.migration.addresses import shown
from ops.migration.receipts import Receipt
from ops.migration.rows import open_side
from schemas.errors import KvarnError, SetupError
from schemas.migration import Plan, Request

UNCOUNTED = "The way back also moves any rows that it selects and that were at the destination before."


def command_back(request: Request, plan: Plan, rows: int | None = None) -> str:
    """It deletes only if the run was asked to. Passwords come from PGPASSWORD or .pgpass."""
    words = ["kvarn", "migrate", "--from", shown(request.destination), "--to", shown(request.source)]
    for table in plan.tables:
        by_search_path = table.source != table.destination
        words += ["--table", typed(table.source.name) if by_search_path else typed(*table.source)]
    words += ["--where", request.where] if request.where else []
    words += ["--expect-rows", str(rows)] if rows else []
    return shlex.join(words + ["--delete-source"] * request.delete_source)


def check_way_back(request: Request, plan: Plan, receipt: Receipt) -> None:
    """Counts what the command selects at the destination. If that takes long or fails, the receipt's warning stands."""
    notes = []
    try:
        with open_side(request.destination, "destination") as destination:
            destination.connection.execute("SET statement_timeout = '5s'; SET default_transaction_read_only = on")
            try:
                selected = sum(map(destination.count, plan.tables))
            except SetupError:
                selected = sum(destination.count(replace(table, where=None)) for table in plan.tables)
                request = replace(request, where=None)
                notes.append("The --where does not work at the destination, so the way back goes without it.")
    except KvarnError:
        return
    if (others := selected - receipt.total("copied")) > 0:
        notes.append(f"The way back also moves rows that were at the destination before this run: {others:,}.")
    if (missed := receipt.total("verified") - selected) > 0:
        notes.append(f"At the destination the --where misses {missed:,} of the rows. Change it to move them back.")
    receipt.move_back, receipt.notes = command_back(request, plan, selected), notes


def typed(*name: str) -> str:
    """A name's parts as `--table` takes them."""
    return ".".join(part if re.fullmatch("[a-z_][a-z0-9_]*", part) else Identifier(part).as_string() for part in name)
