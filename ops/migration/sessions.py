"""Connections to the two sides of a migration, set up so that a row has the same text form on any server."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg

from schemas.errors import KvarnError, SetupError, UnavailableError
from store.database import CONNECTION_OPTIONS, Connection

SETTINGS = {
    "TimeZone": "UTC",
    "DateStyle": "ISO, YMD",
    "IntervalStyle": "postgres",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "lc_monetary": "C",
    "array_nulls": "on",
    "xmloption": "content",
    "standard_conforming_strings": "on",
    "quote_all_identifiers": "off",
    "row_security": "off",  # a policy that would hide rows raises an error instead
    "default_transaction_isolation": "read committed",
    "jit": "off",
    "statement_timeout": "0",
    "lock_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
    "idle_session_timeout": "0",
    "transaction_timeout": "0",
}

# Skips settings that an older server lacks. A commit waits for the disk, and for standbys where it did before.
CONFIGURE = """
SELECT set_config(name, wanted, false) FROM unnest(%s::text[], %s::text[]) AS s (name, wanted)
WHERE current_setting(name, true) IS NOT NULL
UNION ALL
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""


@contextmanager
def session(url: str, side: str) -> Iterator[Connection]:
    """An autocommit connection to the "source" or the "destination". It keeps the `search_path` that it came with."""
    with blamed_on(side):
        try:
            connection = psycopg.connect(url, **CONNECTION_OPTIONS)
        except (psycopg.ProgrammingError, UnicodeError):  # these quote the string, password and all
            raise SetupError(f"The {side} is not a connection string such as postgresql://user@host/name.") from None
        with connection:
            connection.execute(CONFIGURE, (list(SETTINGS), list(SETTINGS.values())))
            yield connection


@contextmanager
def blamed_on(side: str) -> Iterator[None]:
    """Turns Postgres's errors into Kvarn's. Without it, the inner of two open sessions is blamed."""
    try:
        yield
    except psycopg.Error as error:
        raise _translated(error, side) from error


def cause(error: psycopg.Error) -> str:
    """The server's message on one line, without the statement or the row's values."""
    return " ".join((error.diag.message_primary or str(error)).split()).rstrip(".")


def _translated(error: psycopg.Error, side: str) -> KvarnError:
    if isinstance(error, psycopg.OperationalError) and not isinstance(error, psycopg.errors.ProgramLimitExceeded):
        return UnavailableError(f"The {side} is unavailable: {cause(error)}. Run the command again when it is back.")
    return SetupError(f"The {side} refused: {cause(error)}. Put that right and run the command again.")
