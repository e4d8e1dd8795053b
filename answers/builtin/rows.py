"""A table's leading rows in words, with what a reader must know to trust them."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from answers.builtin.matching import take
from answers.builtin.periods import Days
from answers.builtin.wording import Wording
from answers.tables.text import is_amount, is_numeric, shown
from schemas.tables import Cell, Table

LEADING_ROWS, MOST_ROWS = 5, 10
MARK = "[T1]"


class Rows(NamedTuple):
    """Those with any of the `named` labels, the "most" or the "least" first, by the column that `asked` names."""

    named: set[str]
    order: str | None
    asked: str


def written(table: Table, rows: Rows, wording: Wording) -> str:
    days = Days(table.since, table.until)
    period = wording.say("period", period=days.written(wording)) if any(days) else wording.say("whole_period")
    filters = ", ".join(f"{name} = {shown(value)}" for name, value in table.filters.items())
    head = [f"{table.title} {MARK}.", period, *([wording.say("filters", filters=filters)] if filters else [])]
    parts = (" ".join(head), "\n".join(_lines(table, rows, wording)), " ".join(_caveats(table, wording)))
    return "\n\n".join(filter(None, parts))


def _lines(table: Table, rows: Rows, wording: Wording) -> Iterator[str]:
    measures = [at for at in range(len(table.columns)) if is_numeric(table, at) and (at or is_amount(table, at))]
    chosen = _chosen(table, rows, measures)
    leading = chosen if len(chosen) <= MOST_ROWS else chosen[:LEADING_ROWS]
    if rows.order and leading and measures:
        yield wording.say(rows.order)
    for row in leading:
        label = ", ".join(shown(cell) for at, cell in enumerate(row) if at not in measures and cell is not None)
        yield _line(label, table, row, measures, wording)
    if table.totals and len(table.rows) > 1 and any(total is not None for total in table.totals):
        label = wording.say("total" if len(leading) == len(table.rows) else "total_of_all")
        yield _line(label, table, table.totals, measures, wording)
    if len(leading) < len(table.rows):
        yield f"\n{wording.say('more_rows')}"


def _chosen(table: Table, rows: Rows, measures: list[int]) -> list[list[Cell]]:
    """Those with the most of the named labels, since "North" and "bicycles" name one row together."""
    held = [len(rows.named.intersection(row)) for row in table.rows]
    most = max(held, default=0)
    chosen = [row for row, count in zip(table.rows, held, strict=True) if count == most]
    if not (rows.order and measures):
        return chosen
    place = next((at for at in measures if take(rows.asked, table.columns[at].title) is not None), measures[0])
    known = (row for row in chosen if row[place] is not None)
    return sorted(known, key=lambda row: Decimal(str(row[place])), reverse=rows.order == "most")


def _line(label: str, table: Table, row: list[Cell], measures: list[int], wording: Wording) -> str:
    marks = str.maketrans({",": wording.say("thousands"), ".": wording.say("decimal")})
    figures = []
    for place in (place for place in measures if row[place] is not None):
        column, figure = table.columns[place], shown(row[place], is_amount(table, place)).translate(marks)
        title = column.title if len(measures) > 1 or not label else None
        figures.append(" ".join(filter(None, (title, figure, column.unit))))
    return f"- {': '.join(filter(None, (label, '; '.join(figures))))} {MARK}"


def _caveats(table: Table, wording: Wording) -> Iterator[str]:
    if not table.rows:
        yield wording.say("no_rows")
    if table.rows_left_out:
        yield wording.say("rows_left_out")
    if table.complete is False:
        yield f"{wording.say('incomplete')} {table.gaps or ''} {MARK}"
