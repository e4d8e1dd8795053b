"""Runs a calculation, and makes a table of what it gives."""

import json
import threading
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import MAX_PREC, Decimal, localcontext
from functools import lru_cache

from cachetools import TTLCache, cached

from answers.calculations.arguments import checked
from answers.calculations.catalogue import calculation, declared
from answers.calculations.declaration import Calculation
from answers.calculations.source import Snapshot, snapshot_of
from schemas.access import Grant
from schemas.errors import SetupError
from schemas.settings import Settings
from schemas.tables import Cell, Column, Table

PUBLIC_SECONDS = 5
MOST_GAPS = 12
MOST_FETCHED = 1_000_000  # of private values, and of the rows on completeness
PRIVATE_VALUES_SECONDS = 10


def run(settings: Settings, grant: Grant, name: str, arguments: Mapping[str, object]) -> Table:
    chosen = calculation(settings, grant, name)
    values = checked(chosen, arguments)
    with snapshot_of(settings, chosen, PUBLIC_SECONDS if grant.is_public else chosen.seconds) as snapshot:
        names, fetched = snapshot.select(chosen.sql, values, chosen.max_rows + 1)
        gaps = _gaps(snapshot, chosen, values)
    rows = [list(map(_cell, row)) for row in fetched[: chosen.max_rows]]
    left_out = len(fetched) > len(rows)
    return Table(
        title=chosen.title,
        columns=_columns(chosen, names),
        rows=rows,
        rows_left_out=left_out,
        totals=None if left_out else _totals(chosen, names, rows),
        calculation=chosen.name,
        filters={name: values[name] for name in chosen.parameters if values[name] is not None},
        since=values.get("since"),
        until=values.get("until"),
        complete=not gaps if chosen.completeness else None,
        gaps=gaps or None,
    )


def private_values(settings: Settings) -> frozenset[str]:
    """Every value that a private column can have. Raises where one could be missing, as with a broken file."""
    own = declared(settings)
    if own.broken:
        raise SetupError(f"It is not known which names are private. {' '.join(own.broken.values())}")
    queries = [(one, column.values) for one in own.sound.values() for column in one.columns.values() if column.values]
    return _united(*(_values(settings, one, query) for one, query in queries))


@lru_cache(2)
def _united(*values: frozenset[str]) -> frozenset[str]:
    """The same set each time, so that a veil finds its index without going through the names."""
    return frozenset().union(*values)


@cached(
    TTLCache(256, PRIVATE_VALUES_SECONDS),
    key=lambda settings, chosen, query: (chosen.database or settings.database_url, query),
    lock=threading.Lock(),
)
def _values(settings: Settings, chosen: Calculation, query: str) -> frozenset[str]:
    with snapshot_of(settings, chosen, chosen.seconds) as snapshot:
        _, rows = snapshot.select(query, {}, MOST_FETCHED + 1)
    if len(rows) > MOST_FETCHED:
        raise SetupError(f"{chosen.name}: values gives over {MOST_FETCHED:,} rows. Use SELECT DISTINCT.")
    return frozenset(str(_cell(value)).strip() for row in rows for value in row if value is not None) - {""}


def _gaps(snapshot: Snapshot, chosen: Calculation, values: Mapping[str, Cell]) -> str:
    if not chosen.completeness:
        return ""
    names, rows = snapshot.select(chosen.completeness, values, MOST_FETCHED)
    gaps = [row[0] for row in rows if row and row[0] is not None]
    if len(names) != 1 or not all(isinstance(gap, str) for gap in gaps):
        raise SetupError(f"{chosen.name}: completeness must give one column of text, with a row for each gap.")
    return " ".join([*gaps[:MOST_GAPS], "More is missing."] if len(gaps) > MOST_GAPS else gaps)


def _columns(chosen: Calculation, names: list[str]) -> list[Column]:
    """A column that is not declared could be a private one under another name."""
    if sorted(names) != sorted(chosen.columns):
        given, wanted = ", ".join(names), ", ".join(chosen.columns)
        raise SetupError(f"{chosen.name}: sql gives the columns {given}, but {wanted} are declared. Make them agree.")
    pairs = ((name, chosen.columns[name]) for name in names)
    return [Column(name=name, title=one.title or name, unit=one.unit, private=one.private) for name, one in pairs]


def _totals(chosen: Calculation, names: list[str], rows: Sequence[Sequence[Cell]]) -> list[Cell] | None:
    if not any(column.sum for column in chosen.columns.values()):
        return None
    return [
        _sum([row[place] for row in rows], f"{chosen.name}: columns.{name}") if chosen.columns[name].sum else None
        for place, name in enumerate(names)
    ]


def _sum(cells: list[Cell], where: str) -> Cell:
    """No rows add up to zero, but rows that are all NULL have no sum."""
    numbers = [cell for cell in cells if isinstance(cell, int | Decimal)]
    if len(numbers) + cells.count(None) < len(cells):
        raise SetupError(f"{where} has sum = true, but not every value is a number. Cast it to numeric.")
    with localcontext(prec=MAX_PREC):
        return sum(numbers) if numbers or not cells else None


def _cell(value: object) -> Cell:
    match value:
        case float() | Decimal():
            return number if (number := Decimal(str(value))).is_finite() else str(number)
        case datetime():
            return value.isoformat(" ")
        case None | int() | str() | date():
            return value
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
        case _:
            return str(value)
