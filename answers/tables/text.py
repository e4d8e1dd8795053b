"""A table in words and aligned columns."""

from decimal import Decimal

from rich.cells import cell_len

from schemas.tables import Cell, Column, Table

WIDEST_PADDING = 60
MOST_DIGITS = 100
TOTAL = "Total"


def as_text(table: Table) -> str:
    notes = [f"{label}: {words}" for label, words in facts(table).items()]
    return "\n".join([table.title, "", *_grid(table), *([""] if notes else []), *notes])


def facts(table: Table) -> dict[str, str]:
    """What a reader must know to trust the rows, as far as it is known."""
    stated = {
        "Period": _period(table),
        "Filters": ", ".join(f"{name} = {shown(value)}" for name, value in table.filters.items()),
        "Data": {True: "complete", False: f"INCOMPLETE. {table.gaps or ''}".strip(), None: ""}[table.complete],
        "Rows": "only the first are given" if table.rows_left_out else "",
        "SQL": table.query,
    }
    return {label: words for label, words in stated.items() if words}


def heading(column: Column) -> str:
    return shown(f"{column.title} ({column.unit})" if column.unit else column.title)


def shown(cell: Cell, grouped: bool = False) -> str:
    """On one line, with every digit."""
    match cell:
        case None:
            return ""
        case bool():
            return "yes" if cell else "no"
        case int() | float() | Decimal():
            number = Decimal(str(cell))
            return format(number, ",f" if grouped else "f") if is_number(number) else str(number)
        case _:
            return "".join(filter(str.isprintable, " ".join(str(cell).split())))


def is_number(cell: Cell) -> bool:
    """One that can be drawn and written out in full."""
    if isinstance(cell, bool) or not isinstance(cell, int | float | Decimal):
        return False
    return (number := Decimal(str(cell))).is_finite() and abs(number.adjusted()) < MOST_DIGITS


def is_numeric(table: Table, place: int) -> bool:
    cells = [row[place] for row in table.rows if row[place] is not None]
    return bool(cells) and all(map(is_number, cells))


def is_amount(table: Table, place: int) -> bool:
    """Any other number may be a year or an id, whose digits are not grouped."""
    return bool(table.columns[place].unit or (table.totals and table.totals[place] is not None))


def total_row(table: Table) -> list[Cell]:
    """Empty where nothing adds up."""
    return [TOTAL if table.totals[0] is None else table.totals[0], *table.totals[1:]] if table.totals else []


def _grid(table: Table) -> list[str]:
    columns = [_column(table, place) for place in range(len(table.columns))]
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _column(table: Table, place: int) -> list[str]:
    """No value is cut: a long one pushes the rest of its line to the right."""
    grouped, to_the_right = is_amount(table, place), is_numeric(table, place)
    head, body = heading(table.columns[place]), [shown(row[place], grouped) for row in table.rows]
    foot = [shown(total_row(table)[place], grouped)] if table.totals else []
    width = min(WIDEST_PADDING, max(map(cell_len, [head, *body, *foot])))
    lines = [head, "-" * width, *body, *["-" * width] * len(foot), *foot]
    paddings = ((line, " " * (width - cell_len(line))) for line in lines)
    return [padding + line if to_the_right else line + padding for line, padding in paddings]


def _period(table: Table) -> str:
    if table.since and table.until:
        return f"{table.since} to {table.until}"
    return f"from {table.since}" if table.since else f"up to {table.until}" if table.until else ""
