"""An .xlsx file, written a row at a time. Text stays text, and what passes Excel's limits runs on elsewhere."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from more_itertools import sliced
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from answers.matrix.rows import Value

MAX_ROWS = 1_048_576
MAX_CELL = 32_767  # in UTF-16 units, of which a character takes one or two
PART = 16_000
LONG_TEXTS = "Long texts"
RUNS_ON = f" [runs on in the sheet {LONG_TEXTS}, no. {{}}]"
RUNS_ON_PATTERN = re.compile(re.escape(RUNS_ON).replace(r"\{\}", r"(\d+)"))
NAVY, GREEN, RED, CREAM = FILLS = "1F3864", "375623", "C00000", "FFFBEB"
A4 = 9
LINE, MAX_HEIGHT = 15, 409  # points


class Headings(tuple[str, ...]):
    """A row that heads those below it."""


class Alarm(Headings):
    """The same, in red."""


class FittedSheet(Worksheet):  # type: ignore[misc]
    """Rows as high as their text, since not every program fits them on opening.

    XlsxWriter's own `set_row` would keep every height in memory, and stop a row from growing as the team types.
    """

    def __init__(self) -> None:
        super().__init__()
        self.widths: Sequence[int] = ()
        self.lines: dict[int, int] = {}

    def fit(self, number: int, row: Sequence[Value]) -> None:
        self.lines[number] = max(map(_lines_taken, row, self.widths), default=1)

    def _write_row(self, row: int, *_: object) -> None:
        height = min(LINE * self.lines.pop(row, 1), MAX_HEIGHT)
        self._xml_start_tag_unencoded("row", [("r", row + 1), ("ht", height)])


class Book:
    """Columns are given by their widths. Those in `inputs` are the team's: tinted, and taking all input as text."""

    def __init__(self, workbook: Workbook, title: str) -> None:
        self.workbook = workbook
        self.title = title
        self.long_texts: list[tuple[int, str]] = []
        cell = {"text_wrap": True, "valign": "top", "align": "left", "bottom": 1, "bottom_color": "#D9D9D9"}
        self.plain = workbook.add_format(cell)
        self.input = workbook.add_format(cell | {"bg_color": f"#{CREAM}", "num_format": "@"})
        heading = cell | {"bold": True, "font_color": "#FFFFFF"}
        self.headings = {fill: workbook.add_format(heading | {"bg_color": f"#{fill}"}) for fill in (NAVY, GREEN, RED)}

    def add(
        self, name: str, widths: Sequence[int], rows: Iterable[Sequence[Value]], inputs: Collection[int] = ()
    ) -> list[FittedSheet]:
        """As many sheets as the rows take. The table under the last headings gets a filter."""
        sheets = [self._sheet(name, widths, inputs)]
        number, top, headings = 0, 0, Headings()
        for row in rows:
            if number == MAX_ROWS:
                sheets[-1].autofilter(top, 0, number - 1, len(headings) - 1)
                sheets.append(self._sheet(f"{name} {len(sheets) + 1}", widths, inputs))
                self._head(sheets[-1], 0, headings, inputs)
                number, top = 1, 0
            if isinstance(row, Headings):
                top, headings = number, row
                self._head(sheets[-1], number, row, inputs)
            else:
                self._write(sheets[-1], number, row)
            number += 1
        sheets[-1].autofilter(top, 0, number - 1, len(headings) - 1)
        return sheets

    def hide(self, name: str, lines: list[str]) -> None:
        sheet = self.workbook.add_worksheet(name)
        sheet.hide()
        for number, line in enumerate(lines):
            sheet.write_string(number, 0, line)

    def _sheet(self, name: str, widths: Sequence[int], inputs: Collection[int]) -> FittedSheet:
        sheet: FittedSheet = self.workbook.add_worksheet(name, FittedSheet)
        sheet.widths = widths
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width, self.input if column in inputs else self.plain)
        sheet.set_landscape()
        sheet.set_paper(A4)
        sheet.fit_to_pages(1, 0)
        sheet.set_margins(left=0.4, right=0.4)
        sheet.set_header(f"&L{self.title}&R&A")
        sheet.set_footer("&R&P / &N")
        return sheet

    def _head(self, sheet: FittedSheet, number: int, headings: Headings, inputs: Collection[int]) -> None:
        sheet.fit(number, headings)
        fill = RED if isinstance(headings, Alarm) else NAVY
        for column, heading in enumerate(headings):
            self._text(sheet, number, column, heading, self.headings[GREEN if column in inputs else fill])
        if number == 0:
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)

    def _write(self, sheet: FittedSheet, number: int, row: Sequence[Value]) -> None:
        sheet.fit(number, row)
        for column, value in enumerate(row):
            if isinstance(value, int):
                sheet.write_number(number, column, value)
            elif value:
                self._text(sheet, number, column, value)

    def _text(self, sheet: FittedSheet, number: int, column: int, text: str, style: Format | None = None) -> None:
        if len(text) > PART and len(text.encode("utf-16-le")) > 2 * MAX_CELL:
            key = self.long_texts[-1][0] + 1 if self.long_texts else 1
            self.long_texts += [(key, part) for part in sliced(text[PART:], PART)]
            text = text[:PART] + RUNS_ON.format(key)
        sheet.write_string(number, column, text, style)


@contextmanager
def open_book(stream: IO[bytes], title: str) -> Iterator[Book]:
    """`title` heads each printed page."""
    with Workbook(stream, {"constant_memory": True, "use_zip64": True}) as workbook:
        yield Book(workbook, "".join(filter(str.isprintable, title[:100])).replace("&", "&&"))


def _lines_taken(value: Value, width: int) -> int:
    if not isinstance(value, str) or (len(value) <= width and "\n" not in value):
        return 1
    return sum(len(line) // width + 1 for line in value.split("\n"))
