"""Runs a user's own SQL.

Four things confine it. The reader's role sees only `api`. A cursor takes one SELECT and nothing else. The transaction
is read-only and never commits. And the functions that Postgres lets every role use to take locks, write to its log,
change settings or run further SQL are refused by name.
"""

import json
import math
import os
import re
import socket
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psycopg

from schemas.errors import BadInputError, SetupError, UnavailableError
from store.database import CONNECTION_OPTIONS, Connection, named_sql, outages, storable

queries = named_sql("user_sql")

MAX_BYTES = 128 * 2**20
LONGEST_MESSAGE = 1000  # Postgres quotes a faulty value whole
GRACE_SECONDS = 1
CURSOR = "query"
SYSTEM_NAME = re.compile(
    r'(?<![a-z_])(?:(?:pg|lo|txid|inet_server)_\w+|set_config|current_setting|u&"'
    r"|\w{5,8}_to_xml\w*|ts_stat|ts_rewrite|dblink\w*|crosstab\d?\b|connectby|xpath_table)"
)
HARMLESS = re.compile(r"pg_(?:catalog|class|namespace|attribute|description|type|views|typeof|size_pretty|sleep)")

Fetched = tuple[
    list[str], list[str | None]
]  # the columns, and each row as JSON. A last None stands for those left out.


@dataclass(frozen=True)
class Rows:
    """Columns that share a name are numbered: count, count_2."""

    columns: list[str]
    rows: list[list[object]]
    left_out: bool


def run_sql(reader_url: str, query: str, max_rows: int, seconds: float, max_bytes: int = MAX_BYTES) -> Rows:
    columns, encoded = _run(reader_url, query, max_rows, seconds, max_bytes)
    return Rows(_distinct(columns), [_values(row) for row in encoded if row], left_out=None in encoded)


def run_as_json(reader_url: str, query: str, max_rows: int, seconds: float, max_bytes: int) -> tuple[str, bool]:
    """A list of row objects, and whether rows were left out. Parsed, the rows could take many times the memory."""
    columns, encoded = _run(reader_url, query, max_rows, seconds, max_bytes)
    rows: Iterator[str] = filter(None, encoded)
    if (names := _distinct(columns)) != columns:
        rows = (json.dumps(dict(zip(names, _values(row), strict=True))) for row in rows)
    return f"[{','.join(rows)}]", None in encoded


@contextmanager
def reading(reader_url: str, seconds: float) -> Iterator[Connection]:
    """For a library that writes its own statements around a query that `run_sql` has taken. Each has the time limit."""
    with outages(), psycopg.connect(reader_url, **CONNECTION_OPTIONS) as connection:
        queries.settle_session(connection, milliseconds=str(round(1000 * seconds)))
        yield connection


def _run(reader_url: str, query: str, max_rows: int, seconds: float, max_bytes: int) -> Fetched:
    _check_words(query)
    deadline = time.monotonic() + seconds
    with outages():
        connection = psycopg.connect(reader_url, **CONNECTION_OPTIONS)
        try:
            with _hanging_up(connection, seconds + GRACE_SECONDS):
                _begin(connection)
                return _fetch(connection, query, max_rows, max_bytes, deadline)
        except psycopg.Error as error:
            if isinstance(error, psycopg.errors.QueryCanceled) or (connection.broken and time.monotonic() > deadline):
                raise BadInputError(f"The query was stopped at its time limit of {seconds:g} s. Narrow it.") from None
            raise _explained(error, connection) from None
        finally:
            connection.close()


@contextmanager
def _hanging_up(connection: Connection, seconds: float) -> Iterator[None]:
    """Postgres does not look at the time within some functions, such as strpos, and the caller must not wait for it."""

    def hang_up() -> None:
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)

    with socket.socket(fileno=os.dup(connection.fileno())) as line:
        (timer := threading.Timer(seconds, hang_up)).start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _check_words(query: str) -> None:
    if storable(query) != query:
        raise BadInputError("The query holds a NUL or is not valid UTF-8.")
    for name in SYSTEM_NAME.findall(query.lower()):
        if not HARMLESS.fullmatch(name):
            raise BadInputError(f"The query names {name}, which reaches beyond the api views. Leave it out.")


def _begin(connection: Connection) -> None:
    if queries.sees_too_much(connection):
        raise SetupError("database_reader_url: this role can read more than the api views. Name one with no rights.")
    connection.execute("BEGIN READ ONLY")
    queries.settle(connection)


def _fetch(connection: Connection, query: str, max_rows: int, max_bytes: int, deadline: float) -> Fetched:
    """All rows come from one statement, whose timer is running before any of the user's SQL does."""

    def limit_time() -> None:
        queries.limit_time(connection, milliseconds=str(max(1, round(1000 * (deadline - time.monotonic())))))

    with connection.cursor(CURSOR, scrollable=False) as cursor:
        limit_time()
        cursor.execute(query.encode())
        limit_time()
        fetched = queries.fetch_rows(connection, cursor=CURSOR, max_rows=max_rows, max_bytes=max_bytes)
        return [column.name for column in cursor.description or ()], [row for (row,) in fetched]


def _explained(error: psycopg.Error, connection: Connection) -> Exception:
    if connection.broken:
        return UnavailableError(f"Postgres is unavailable: {error}")
    hint = error.diag.message_hint or "Give one SELECT over the views in the schema api."
    cause = error.diag.message_primary or str(error)
    return BadInputError(f"Postgres refused the query: {cause[:LONGEST_MESSAGE]}. {hint}")


def _values(row: str) -> list[object]:
    """The row's own object ends last, and a dict would lose those of its columns that share a name."""
    outermost: list[tuple[str, object]] = []

    def keep(pairs: list[tuple[str, object]]) -> dict[str, object]:
        outermost[:] = pairs
        return dict(pairs)

    try:
        json.loads(row, object_pairs_hook=keep, parse_float=_finite)
    except (RecursionError, ValueError):
        raise BadInputError("A value is nested too deeply or has too many digits. Select it as text.") from None
    return [value for _, value in outermost]


def _finite(digits: str) -> float:
    if math.isinf(number := float(digits)):
        raise ValueError
    return number


def _distinct(columns: list[str]) -> list[str]:
    names, taken, copies = [], set(columns), Counter[str]()
    for column in columns:
        copies[column] += 1
        while copies[column] > 1 and f"{column}_{copies[column]}" in taken:
            copies[column] += 1
        names.append(f"{column}_{copies[column]}" if copies[column] > 1 else column)
    return names
