"""A calculation's database, seen read-only and at one moment.

Postgres quotes values in its errors, and libpq the address. So a message names only the class of the error, and the
server's own words go in a note on it, which `kvarn calc` shows and `str(error)` leaves out.
"""

import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import psycopg

from answers.calculations.declaration import Calculation
from answers.calculations.statements import numbered, placeholders
from schemas.errors import BadInputError, KvarnError, SetupError, UnavailableError
from schemas.settings import Settings
from schemas.tables import Cell
from store.database import CONNECTION_OPTIONS, Connection
from store.reader import reader_url

VARIABLE = re.compile(r"\$?\{?([A-Za-z_]\w*)\}?")
BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL cursor_tuple_fraction = 1; SET LOCAL jit = off"
LIMIT_TIME = "SELECT set_config('statement_timeout', %s, true)"


@dataclass(frozen=True)
class Snapshot:
    connection: Connection
    types: Mapping[str, str]
    deadline: float

    def select(self, sql: str, values: Mapping[str, Cell], most: int) -> tuple[list[str], list[tuple[Any, ...]]]:
        """The columns and the first rows. A cursor takes one SELECT and nothing else."""
        with psycopg.RawServerCursor(self.connection, "calculation", scrollable=False) as cursor:
            self._limit_time()
            cursor.execute(numbered(sql, self.types).encode(), [values[name] for name in placeholders(sql)])
            self._limit_time()
            return [column.name for column in cursor.description or ()], cursor.fetchmany(most)

    def _limit_time(self) -> None:
        self.connection.execute(LIMIT_TIME, [str(max(1, round(1000 * (self.deadline - time.monotonic()))))])


@contextmanager
def snapshot_of(settings: Settings, calculation: Calculation, seconds: float) -> Iterator[Snapshot]:
    """The transaction never commits."""
    try:
        with closing(_connect(settings, calculation)) as connection:
            connection.execute(BEGIN)
            yield Snapshot(connection, calculation.sql_types(), time.monotonic() + seconds)
    except psycopg.errors.QueryCanceled:
        raise BadInputError(f"{calculation.name} was stopped at its time limit of {seconds:g} s. Narrow it.") from None
    except psycopg.Error as error:
        raise _without_its_words(error, calculation.name) from None


def _connect(settings: Settings, calculation: Calculation) -> Connection:
    url = calculation.database or reader_url(settings)
    if (variable := VARIABLE.fullmatch(url)) and not (url := os.environ.get(variable[1], "")):
        raise SetupError(f"{calculation.name}: database names a variable that is not set where Kvarn runs.")
    try:
        return psycopg.connect(url, **CONNECTION_OPTIONS)
    except psycopg.ProgrammingError:
        raise SetupError(f"{calculation.name}: database is no URL such as postgresql://user@host/name.") from None


def _without_its_words(error: psycopg.Error, name: str) -> KvarnError:
    advice = f"`kvarn calc run {name}` shows what Postgres said."
    refusal: KvarnError
    if isinstance(error, psycopg.OperationalError):
        refusal = UnavailableError(f"The database of {name} is unavailable. {advice}")
    else:
        kind = BadInputError if isinstance(error, psycopg.DataError) else SetupError
        refusal = kind(f"Postgres refused a query of {name} ({type(error).__name__}). {advice}")
    refusal.add_note(f"Postgres said: {error.diag.message_primary or error}")
    return refusal
