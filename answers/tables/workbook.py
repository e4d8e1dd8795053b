"""Tables as an Excel workbook: a sheet and a chart for each, and one that says what they cover."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from typing import IO

from rich.cells import cell_len
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from answers.matrix.book import LONG_TEXTS, NAVY, PART, RED, Alarm, Book, Headings, open_book
from answers.tables.chart import MOST_BARS, plot_of
from answers.tables.text import facts, heading, is_amount, is_number, shown, total_row
from schemas.tables import Cell, Table

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ABOUT = "About"
UNSTATED = {"Period": "not limited", "Filters": "none", "Data": "not checked for completeness"}
NOT_IN_A_NAME = re.compile(r"[\[\]:*?/\\']")
TOO_MANY_DIGITS = 10**15  # Excel would round it
FIRST_DAY = date(1900, 3, 1)  # that Excel counts right

Styles = Callable[[str, bool], Format]


def write_workbook(tables: Sequence[Table], stream: IO[bytes]) -> None:
    with open_book(stream, ", ".join(table.title for table in tables)) as book:

        @cache
        def styles(number_format: str, is_total: bool) -> Format:
            return book.workbook.add_format({"num_format": number_format, "bold": is_total, "top": int(is_total)})

        for number, table in enumerate(tables, 1):
            name = f"{number} {NOT_IN_A_NAME.sub(' ', shown(table.title))}"[:31].strip()
            sheet = book.workbook.add_worksheet(name)
            _fill(book, sheet, table, styles)
            _draw(book, sheet, table)
        book.add(ABOUT, [14, 110], _about(tables))
        if book.long_texts:
            book.add(LONG_TEXTS, [6, 200], [Headings(("No.", "Text")), *book.long_texts])


def _fill(book: Book, sheet: Worksheet, table: Table, styles: Styles) -> None:
    """The totals are the server's own figures, and not formulas."""
    formats = [_number_format(table, place) for place in range(len(table.columns))]
    for place, column in enumerate(table.columns):
        texts = [heading(column), *(shown(row[place], grouped=True) for row in table.rows[:200])]
        sheet.set_column(place, place, min(60, 5 + max(map(cell_len, texts))))
        _write(sheet, 0, place, heading(column), book.headings[RED if table.complete is False else NAVY])
    for number, row in enumerate([*table.rows, total_row(table)], 1):
        for place, cell in enumerate(row):
            style = styles("yyyy-mm-dd" if isinstance(cell, date) else formats[place], number > len(table.rows))
            _write(sheet, number, place, cell, style)
    if table.complete is False:
        sheet.write_string(len(table.rows) + 3, 0, f"The data is incomplete: see the sheet {ABOUT}.")
    sheet.freeze_panes(1, 0)


def _number_format(table: Table, place: int) -> str:
    if not is_amount(table, place):
        return "General"
    decimals = max((len(shown(row[place]).partition(".")[2]) for row in table.rows), default=0)
    return f"#,##0.{'0' * min(decimals, 6)}".rstrip(".")


def _write(sheet: Worksheet, row: int, column: int, cell: Cell, style: Format) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell, style)
    elif is_number(cell) and abs(Decimal(str(cell))) < TOO_MANY_DIGITS:
        sheet.write_number(row, column, cell, style)
    elif isinstance(cell, date) and cell >= FIRST_DAY:
        sheet.write_datetime(row, column, cell, style)
    elif cell is not None:
        text = cell if isinstance(cell, str) else shown(cell)
        text = text if len(text) <= PART else text[:PART] + "…"
        if text.startswith("<r>"):  # which XlsxWriter would take for markup of its own
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
        else:
            sheet.write_string(row, column, text, style)


def _draw(book: Book, sheet: Worksheet, table: Table) -> None:
    if not (plot := plot_of(table)):
        return
    bars = min(len(table.rows), MOST_BARS)
    chart = book.workbook.add_chart({"type": "bar"})
    chart.add_series(
        {
            "name": [sheet.name, 0, plot.measure],
            "categories": [sheet.name, 1, 0, bars, 0],
            "values": [sheet.name, 1, plot.measure, bars, plot.measure],
            "fill": {"color": f"#{NAVY}"},
            "gap": 50,
        }
    )
    if bars < len(table.rows):
        chart.set_x_axis({"name": f"The first {bars} of {len(table.rows):,} rows"})
    chart.set_y_axis({"reverse": True, "label_position": "low", "interval_unit": 1, "text_axis": True})
    chart.set_legend({"none": True})
    chart.set_size({"width": 720, "height": 140 + 22 * bars})
    sheet.insert_chart(1, len(table.columns) + 1, chart)


def _about(tables: Sequence[Table]) -> Iterator[Sequence[str]]:
    for number, table in enumerate(tables, 1):
        yield (Alarm if table.complete is False else Headings)((str(number), table.title))
        if table.calculation:
            yield "Calculation", table.calculation
        yield from (UNSTATED | ({"Period": "as the SQL says"} if table.query else {}) | facts(table)).items()
