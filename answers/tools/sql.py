"""SQL over the api views. A query can make up any value, so its rows are never sources."""

import json
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from answers.clipping import clipped
from answers.resources import Resources
from answers.tools.arguments import Arguments, at_most
from answers.tools.results import ROOM, Result, fitting
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.errors import BadInputError
from store.reader import reader_url
from store.user_sql import run_sql

MOST_ROWS = 200
MOST_COLUMNS = 40
MOST_BYTES = 4 * 2**20
LONGEST_CELL = 1000
SECONDS = 20

Cell = str | bool | int | float | None


def _unfenced(query: str) -> str:
    return query.removeprefix("```sql").strip("`")


class Asked(Arguments):
    other_names: ClassVar = {"sql": "query", "q": "query"}

    query: Annotated[str, AfterValidator(_unfenced)] = Field(description="One SELECT.")
    limit: Annotated[int, at_most(MOST_ROWS)] = Field(MOST_ROWS, description="The most rows to give.")


class Table(Result):
    rows: list[dict[str, Cell]] = Field(description="An array or an object is given as JSON text.")


def sql(resources: Resources, grant: Grant, asked: Asked) -> Table:
    grant.require_everything()
    found = run_sql(reader_url(resources.settings), asked.query, asked.limit, SECONDS, MOST_BYTES)
    if len(found.columns) > MOST_COLUMNS:
        raise BadInputError(f"The query has {len(found.columns)} columns. Select at most {MOST_COLUMNS}.")
    if found.left_out and not found.rows:
        raise BadInputError("The first row is too large to give. Select less of it, such as left(text, 500).")
    most = min(LONGEST_CELL, ROOM // 6 // max(1, len(found.columns)))  # JSON can spend 6 characters on one
    whole = [list(map(_flat, row)) for row in found.rows]
    rows = fitting({name: _cut(cell, most) for name, cell in zip(found.columns, row, strict=True)} for row in whole)
    notes = []
    if found.left_out or len(rows) < len(whole):
        notes.append(f"Only the first {len(rows)} rows are given. Aggregate, or use ORDER BY and OFFSET for the rest.")
    if any(len(str(cell)) > most for row in whole[: len(rows)] for cell in row):
        notes.append(f"Values that end in … are cut at {most} characters. Use substr, or fetch_documents for a text.")
    return Table(rows=rows, note=" ".join(notes) or None)


def _flat(value: object) -> Cell:
    return value if isinstance(value, Cell) else json.dumps(value, ensure_ascii=False)


def _cut(cell: Cell, most: int) -> Cell:
    return clipped(str(cell), most) if isinstance(cell, str) or len(str(cell)) > most else cell


SQL = Tool(
    "sql",
    Path(__file__).with_suffix(".txt").read_text("utf-8").strip(),
    Asked,
    Table,
    sql,
    lambda grant: grant.sees_everything,
)
