"""Rows that the server has computed: a calculation's result, or that of a query over the api views."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Self

from pydantic import BaseModel, Field

Cell = bool | int | Decimal | float | date | str | None

DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(E[-+][0-9]{1,2})?")
DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Column(BaseModel):
    name: str
    title: str
    unit: str | None = Field(None, description="Such as SEK or %. A percentage is in percent.")
    private: bool = Field(False, description="No model sees its values.")


class Table(BaseModel):
    """`since` and `until` are the first and last day of the period that it covers."""

    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    rows_left_out: bool = False
    totals: list[Cell] | None = Field(None, description="A sum for each column that can be added up.")
    calculation: str | None = None
    query: str | None = Field(None, description="The SQL, where a model wrote it. Its literals are no evidence.")
    filters: dict[str, Cell] = {}
    since: date | None = None
    until: date | None = None
    complete: bool | None = Field(None, description="Null where nothing says whether the data is complete.")
    gaps: str | None = Field(None, description="What is missing from the data, if it is not complete.")

    def restored(self) -> Self:
        """After a trip through JSON, where decimals and days are strings. Raises ValueError if it is no grid."""
        lines = [*self.rows, *filter(None, [self.totals])]
        if any(len(line) != len(self.columns) for line in lines):
            raise ValueError("each row, and the totals, must have one cell for each column")
        lines = list(map(list, zip(*map(_restored, zip(*lines, strict=True)), strict=True)))
        totals = lines.pop() if self.totals else None
        return self.model_copy(update={"rows": lines, "totals": totals})


def _restored(column: tuple[Cell, ...]) -> tuple[Cell, ...]:
    """One cell of other text keeps all of the column as text."""
    if any(isinstance(cell, float) and not Decimal(cell).is_finite() for cell in column):
        raise ValueError("a number must be finite")
    for form, read in ((DECIMAL, Decimal), (DAY, date.fromisoformat)):
        if all(form.fullmatch(cell) for cell in column if isinstance(cell, str)):
            with suppress(ValueError):
                return tuple(read(cell) if isinstance(cell, str) else cell for cell in column)
    return column
