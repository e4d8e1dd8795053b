"""Connections to the store, and its named SQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import aiosql
import psycopg
from psycopg import sql

from schemas.errors import SetupError, UnavailableError
from store.wary import WaryConnection

SQL = Path(__file__).parent / "sql"

Connection = psycopg.Connection[tuple[Any, ...]]

CONNECTION_OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "fallback_application_name": "kvarn",
    "keepalives_idle": 30,
}


def named_sql(name: str) -> Any:
    """The statements of `sql/NAME.sql`, each as a function of a connection and its parameters."""
    return aiosql.from_path(SQL / f"{name}.sql", "psycopg", encoding="utf-8")


def configure(connection: Connection) -> None:
    """A frozen process loses its transaction, and with it the row locks that others wait for."""
    connection.execute(
        "SELECT set_config('search_path', 'kvarn, ' || current_setting('search_path'), false),"
        " set_config('idle_in_transaction_session_timeout', '30s', false), set_config('jit', 'off', false)"
    )


@contextmanager
def outages() -> Iterator[None]:
    """Turns the faults that pass by themselves (a lost connection, a deadlock, a full disk) into `UnavailableError`."""
    try:
        yield
    except psycopg.errors.ProgramLimitExceeded:
        raise
    except (
        psycopg.OperationalError,
        psycopg.errors.IdleInTransactionSessionTimeout,
        psycopg.errors.ReadOnlySqlTransaction,
    ) as error:
        cause = " ".join(str(error).split())
        raise UnavailableError(f"Postgres is unavailable: {cause}") from error


@contextmanager
def connect(url: str | None) -> Iterator[Connection]:
    """A connection in autocommit mode: whatever belongs together says so with `connection.transaction()`."""
    if not url:
        raise SetupError("database_url is not set. Run `kvarn up`, or name your own Postgres.")
    with outages():
        try:
            connection = WaryConnection.connect(url, **CONNECTION_OPTIONS)
        except psycopg.ProgrammingError:
            raise SetupError("database_url is not a connection string such as postgresql://user@host/name.") from None
        with connection:
            configure(connection)
            yield connection


@contextmanager
def snapshot(connection: Connection) -> Iterator[None]:
    """Several questions that see the store at one moment."""
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def copy_rows(connection: Connection, table: str, columns: dict[str, str], rows: Iterable[Sequence[object]]) -> None:
    """Binary COPY, the cheapest way in. `columns` maps each name to its type, in the order of a row."""
    statement = sql.SQL("/* rows in hand */ COPY {} ({}) FROM STDIN (FORMAT binary)")  # see store/stalls.py
    names = sql.SQL(", ").join(map(sql.Identifier, columns))
    with connection.cursor() as cursor, cursor.copy(statement.format(sql.Identifier(table), names)) as copy:
        copy.set_types(list(columns.values()))
        for row in rows:
            copy.write_row(row)


def storable(text: str) -> str:
    """Postgres refuses NUL and lone surrogates, which file names and error messages can hold."""
    return text.encode("utf-8", "backslashreplace").decode().replace("\x00", "\\0")
