"""Makes the destination's missing tables before the copy, and finishes them after it.

Each of the two is one transaction that first looks at what is there, so it can be repeated after a crash at any point.
"""

from collections.abc import Iterable

from ops.migration import catalog
from ops.migration.blueprint import UNFINISHED
from ops.migration.catalog import Sequence, quoted
from ops.migration.sessions import session
from schemas.migration import Plan, Request, Table, TableName
from store.database import Connection


def create_tables(request: Request, plan: Plan) -> None:
    with session(request.destination, "destination") as destination, destination.transaction():
        destination.execute("SET LOCAL check_function_bodies = off")  # a body may name what is made later
        for table in plan.tables:
            if not catalog.find(destination, table.destination):
                _run(destination, table.create)


def finish_tables(request: Request, plan: Plan) -> None:
    """Adds indexes and foreign keys to the tables that were created, and carries sequences on in all."""
    with session(request.source, "source") as source:
        reached = [_numbers_reached(source, table.source) for table in plan.tables]
    with session(request.destination, "destination") as destination, destination.transaction():
        for table, numbers in zip(plan.tables, reached, strict=True):
            _carry_on(destination, table, numbers)
            if catalog.queries.comment(destination, name=quoted(table.destination)) == UNFINISHED:
                _run(destination, table.finish)


def _run(destination: Connection, statements: Iterable[str]) -> None:
    for statement in statements:
        destination.execute(statement)


def _sequences(connection: Connection, table: TableName) -> list[Sequence]:
    relation = catalog.describe(connection, table)
    return catalog.sequences(connection, relation) if relation else []


def _last_given(sequence: Sequence) -> str:
    """A query for the number before the next that the sequence gives."""
    return f"SELECT last_value::numeric - (NOT is_called)::int * ({sequence.step}) FROM {quoted(sequence.name)}"


def _numbers_reached(source: Connection, table: TableName) -> dict[str, int]:
    readable = [sequence for sequence in _sequences(source, table) if sequence.readable]
    return {each.column: int(source.execute(_last_given(each)).fetchall()[0][0]) for each in readable}


def _carry_on(destination: Connection, table: Table, reached: dict[str, int]) -> None:
    """Moves each sequence past the source's and past the rows, within its own bounds, and never backwards."""
    for sequence in _sequences(destination, table.destination):
        if not (sequence.readable and sequence.settable):  # the plan objects to this
            continue
        furthest, beyond = ("max", ">") if sequence.step > 0 else ("min", "<")
        numbers = f"SELECT {reached.get(sequence.column, 'NULL')}::numeric AS n"
        if sequence.plain:
            numbers += f" UNION ALL SELECT {furthest}({quoted([sequence.column])}) FROM {quoted(table.destination)}"
        destination.execute(
            f"SELECT setval(seqrelid, greatest(seqmin, least(seqmax, n))::bigint)"
            f" FROM pg_sequence, (SELECT {furthest}(n) AS n FROM ({numbers}) AS numbers) AS target"
            f" WHERE seqrelid = (SELECT tableoid FROM {quoted(sequence.name)}) AND n {beyond} ({_last_given(sequence)})"
        )
