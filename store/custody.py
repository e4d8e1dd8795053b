"""Which database holds the store. At most one of a move's two ends is open at any moment.

The source goes from open to `leaving`, and takes no writes from then on. The destination is `arriving` while it fills.
Once it is verified the source is `left`, and only then does the destination open.

A database is `restoring` while it has the table `unfinished_restore`, since its custody row comes with the backup.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Literal
from uuid import UUID

import psycopg
from psycopg import sql

from schemas.errors import SetupError
from store.database import Connection, named_sql

queries = named_sql("custody")

OF_ONE_SERVER = ["alembic_version", "custody", "heartbeats", "model_servers", "reader_login", "tokens"]
UNFINISHED_RESTORE = "unfinished_restore"

CLOSE = sql.SQL(
    "CREATE OR REPLACE TRIGGER closed BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON {}"
    " FOR EACH STATEMENT EXECUTE FUNCTION refuse_writes()"
)
WHY_CLOSED = {
    "leaving": "A move of this store to {} has not finished. Run `kvarn migrate --to URL` again to resume it, or "
    "`kvarn migrate reopen` to stay here.",
    "left": "This store has moved to {}. Set database_url to that server, in kvarn.toml or KVARN_DATABASE_URL.",
    "arriving": "This database holds only a part of the store at {}. Set database_url back, and run "
    "`kvarn migrate --to URL` again.",
    "restoring": "A restore into this database has not finished. If none is running, run `kvarn restore` again.",
}


@dataclass(frozen=True)
class Custody:
    store: UUID
    state: Literal["open", "leaving", "left", "arriving", "restoring"]
    move: UUID | None
    other: str | None


def custody(connection: Connection) -> Custody | None:
    """None where the database has no store, or one from before moves were possible."""
    if has_table(connection, UNFINISHED_RESTORE):
        return Custody(UUID(int=0), "restoring", None, None)
    return Custody(*queries.custody(connection)) if has_table(connection, "custody") else None


def has_table(connection: Connection, name: str) -> bool:
    return bool(queries.has_table(connection, name=f"kvarn.{name}"))


def set_custody(connection: Connection, held: Custody) -> None:
    queries.set_custody(connection, **asdict(held))


def require_open(connection: Connection) -> None:
    if (held := custody(connection)) and held.state != "open":
        raise SetupError(WHY_CLOSED[held.state].format(held.other))


@contextmanager
def turn_to_move(connection: Connection) -> Iterator[None]:
    """One move at a time in each database, free of the server's time limits. It knows one database by any address."""
    if not queries.take_turn(connection):
        raise SetupError("The destination is the store's own database, or another move or a restore is under way.")
    lift_time_limits(connection)
    try:
        yield
    finally:
        with suppress(psycopg.Error):
            queries.end_turn(connection)


def lift_time_limits(connection: Connection) -> None:
    queries.be_patient(connection)


def store_tables(connection: Connection) -> dict[str, int]:
    """Every table that moves with the store, and its size in bytes."""
    return dict(queries.tables(connection, without=OF_ONE_SERVER))


def row_counts(connection: Connection) -> dict[str, int]:
    count = sql.SQL("SELECT count(*) FROM {}")
    return {name: connection.execute(count.format(table(name))).fetchall()[0][0] for name in store_tables(connection)}


def close(connection: Connection, held: Custody) -> None:
    """Returns when the last writer has ended. One table at a time, or it could deadlock with one."""
    set_custody(connection, held)
    queries.stop_index_builds(connection)
    for name in store_tables(connection):
        connection.execute(CLOSE.format(table(name)))


def reopen(connection: Connection) -> bool:
    """Undoes `close`, and returns whether there was anything to undo."""
    held = custody(connection)
    if not held or held.state not in ("leaving", "left"):
        return False
    with connection.transaction():
        set_custody(connection, replace(held, state="open", move=None, other=None))
        for name in store_tables(connection):
            connection.execute(sql.SQL("DROP TRIGGER IF EXISTS closed ON {}").format(table(name)))
    return True


def table(name: str) -> sql.Identifier:
    return sql.Identifier("kvarn", name)
