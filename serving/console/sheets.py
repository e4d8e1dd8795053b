"""Prepares an answer's table for a template: its cells as text, and the bars of its chart."""

from dataclasses import dataclass
from decimal import Decimal

from answers.tables.chart import plot_of
from answers.tables.text import facts, heading, is_amount, is_numeric, shown, total_row
from schemas.tables import Cell, Table

MOST_ROWS, MOST_BARS = 200, 12


@dataclass(frozen=True)
class Bar:
    """`left` and `width` are in percent of the plot."""

    label: str
    value: str
    left: float
    width: float
    is_negative: bool


class Sheet:
    def __init__(self, table: Table) -> None:
        places = range(len(table.columns))
        self.table, self.facts = table, facts(table)
        self._is_amount = [is_amount(table, place) for place in places]
        self.is_figure = [is_numeric(table, place) for place in places]
        self.headings = [heading(column) for column in table.columns]
        self.rows = [self._written(row) for row in table.rows[:MOST_ROWS]]
        self.totals = self._written(total_row(table))
        self.bars = self._bars()

    def _written(self, row: list[Cell]) -> list[str]:
        return list(map(shown, row, self._is_amount))

    def _bars(self) -> list[Bar]:
        if not (plot := plot_of(self.table)):
            return []
        values = [float(Decimal(str(row[plot.measure] or 0))) for row in self.table.rows[:MOST_BARS]]
        lowest = min(0, *values)
        scale = 100 / (max(0, *values) - lowest or 1)
        return [
            Bar(
                " · ".join(filter(None, (row[place] for place in plot.labels))),
                row[plot.measure] or "–",
                scale * (min(0, value) - lowest),
                scale * abs(value),
                value < 0,
            )
            for row, value in zip(self.rows, values, strict=False)
        ]
