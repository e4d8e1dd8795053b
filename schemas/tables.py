"""Rows that the server has computed: a calculation's result, or that of a query over the api views."""

from datetime import date
from decimal import Decimal

from pydantic import BaseModel, Field

Cell = bool | int | Decimal | float | date | str | None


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
