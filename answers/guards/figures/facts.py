"""A table, arranged so that a figure, a label or a period is found in it at once."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from answers.guards.figures.labels import Labels
from answers.guards.figures.literals import Query
from answers.guards.figures.periods import NO_YEAR, Period, period_of, periods_in, read_periods
from answers.guards.figures.units import ANYTHING, Measure, measure_of
from answers.guards.figures.words import PATTERNS
from jobs.numbers.figure import EXACT, Reading
from jobs.numbers.tokens import fold
from schemas.tables import Cell, Column, Table

TOTAL = -1  # the row of totals
NUMERAL = re.compile(r"-?\d+(?:\.\d+)?")
LONGEST_LABEL = 40


class Place(NamedTuple):
    row: int
    column: int


class Rows(NamedTuple):
    """Those that have one label in a column."""

    column: int
    rows: list[int]


class Amounts:
    """The numbers of one column."""

    def __init__(self, by_row: dict[int, int | Decimal], measure: Measure) -> None:
        self.measure = measure
        self._rows = sorted(by_row, key=by_row.__getitem__)
        self._values = [by_row[row] for row in self._rows]

    def rows_of(self, reading: Reading, scale: Decimal) -> list[int]:
        low, high = (bound.scaleb(-scale.adjusted(), EXACT) for bound in reading.bounds)
        return self._rows[bisect_left(self._values, low) : bisect_right(self._values, high)]


class Facts:
    """`prose` is what else may be quoted: long cells, and the titles, filters and gaps that an operator wrote."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.amounts: dict[int, Amounts] = {}
        self.labels: Labels[Rows] = Labels()
        self.headings: Labels[int] = Labels()
        self.dated: dict[int, dict[Period, list[int]]] = {}
        self.prose: list[str] = []
        self.periods: list[Period] = []
        self._query = query = Query(table.query, len(table.columns)) if table.query else None
        self.counts_rows = not query or (query.rows_are_real and len(table.rows) not in query.limits)
        for index, cells in enumerate(zip(*table.rows, strict=False)):
            if not query or index in query.real_columns:
                self._add_column(index, table.columns[index], cells)
        self.periods += query.periods() if query else self._read_frame()
        self.whole = self._whole()

    def has_total(self, column: int) -> bool:
        return any(total is not None for total in (self.table.totals or [])[column : column + 1])

    def _add_column(self, index: int, column: Column, cells: Sequence[Cell]) -> None:
        heading = f"{column.name} {column.title}"
        rows_by_cell: dict[Cell, list[int]] = defaultdict(list)
        for row, cell in enumerate(cells):
            if cell is not None:
                rows_by_cell[cell].append(row)
        if not column.unit and (dated := _dated(rows_by_cell, fold(heading))):
            self.dated[index] = dated
            return
        echoes = self._query.echoes(index) if self._query else set()
        every_cell = (*enumerate(cells), *((TOTAL, cell) for cell in (self.table.totals or [])[index : index + 1]))
        numbers = {row: number for row, cell in every_cell if (number := _number(cell)) is not None}
        for cell, rows in rows_by_cell.items():
            if isinstance(cell, str) and rows[0] not in numbers:
                self.labels.add(cell, Rows(index, rows))
                self.prose += [cell] if len(cell) > LONGEST_LABEL else []
        if echoes:
            numbers = {row: number for row, number in numbers.items() if number not in echoes}
        if numbers:
            self.amounts[index] = Amounts(numbers, ANYTHING if self._query else measure_of(column.unit, heading))
            for name in {re.sub(r"\(.*", "", column.title), column.name}:
                self.headings.add(name, index)

    def _read_frame(self) -> Iterator[Period]:
        table = self.table
        written = [table.title, table.gaps or "", *(column.title for column in table.columns)]
        for value in table.filters.values():
            if isinstance(value, date):
                yield Period.of_dates(value, value)
            elif period := period_of(str(value)):
                yield period
            elif (number := _number(value)) is not None:
                written.append(str(number))
            elif isinstance(value, str):
                written.append(value)
        for text in written:
            yield from periods_in(text)
            for start, end in (stated.span for stated in read_periods(text)):
                text = text[:start] + " " * (end - start) + text[end:]
            self.prose.append(text)

    def _whole(self) -> Period | None:
        """The period that it covers: its own, or else that of its rows."""
        since, until = self.table.since, self.table.until
        if since or until:
            self.periods += [Period.of_dates(day, day) for day in (since, until) if day]
            return Period.of_dates(since or date.min, until or date.max)
        periods = [period for column in self.dated.values() for period in column]
        return Period(min(one.first for one in periods), max(one.last for one in periods)) if periods else None


# Facts keep their table alive, so no other table can come to have its id.
@cached(LRUCache(32), key=id, lock=Lock())
def facts_of(table: Table) -> Facts:
    return Facts(table)


def _number(cell: Cell) -> int | Decimal | None:
    if isinstance(cell, int):
        return None if isinstance(cell, bool) else cell
    if isinstance(cell, Decimal | float) or (isinstance(cell, str) and NUMERAL.fullmatch(cell)):
        return number if (number := Decimal(str(cell))).is_finite() else None
    return None


def _dated(rows_by_cell: dict[Cell, list[int]], heading: str) -> dict[Period, list[int]]:
    """The rows of each period, if every cell of the column is one."""
    dated: dict[Period, list[int]] = defaultdict(list)
    for cell, rows in rows_by_cell.items():
        if not (period := _period_in(cell, heading)):
            return {}
        dated[period] += rows
    if any(period.first[2] != 1 for period in dated):
        return dated
    wider = [list(period.widened()) for period in dated]
    if len(wider) == 1:
        return dated | dict.fromkeys(wider[0], *dated.values())
    if shared := min(map(len, wider), default=0):
        return {periods[shared - 1]: rows for periods, rows in zip(wider, dated.values(), strict=True)} | dated
    return dated


def _period_in(cell: Cell, heading: str) -> Period | None:
    if isinstance(cell, date):
        return Period.of_dates(cell, cell)
    if (number := _number(cell)) is None:
        return period_of(re.sub(r"[T ]\d\d:\d\d.*", "", cell)) if isinstance(cell, str) else None
    if number != int(number):
        return None
    if 1900 <= number < 2100 and PATTERNS["year_column"].search(heading):
        return Period.of_months(int(number))
    for name, months in (("month_column", 1), ("quarter_column", 3)):
        if 1 <= number <= 12 // months and all(map(PATTERNS[name].fullmatch, heading.split())):
            return Period.of_months(NO_YEAR, (int(number) - 1) * months + 1, months)
    return None
