"""An .xlsx file, written a row at a time. Text stays text, and what passes Excel's limits runs on elsewhere."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from more_itertools import sliced
from xlsxwriter import Workbook

from answers.matrix.row_sheet import RowSheet
from answers.matrix.rows import Value

MAX_ROWS = 1_048_576
MAX_CELL = 32_767  # in UTF-16 units, of which a character takes one or two
PART = 16_000
LONG_TEXTS = "Long texts"
RUNS_ON = f" [runs on in the sheet {LONG_TEXTS}, no. {{}}]"
RUNS_ON_PATTERN = re.compile(re.escape(RUNS_ON).replace(r"\{\}", r"(\d+)"))
NAVY, GREEN, RED, CREAM = FILLS = "1F3864", "375623", "C00000", "FFFBEB"
A4 = 9


class Headings(tuple[str, ...]):
    """A row that heads those below it."""


class Alarm(Headings):
    """The same, in red."""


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
    ) -> list[RowSheet]:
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
                sheets[-1].put(number, self._shortened(row))
            number += 1
        sheets[-1].autofilter(top, 0, number - 1, len(headings) - 1)
        return sheets

    def hide(self, name: str, lines: list[str]) -> None:
        sheet = self.workbook.add_worksheet(name)
        sheet.hide()
        for number, line in enumerate(lines):
            sheet.write_string(number, 0, line)

    def _sheet(self, name: str, widths: Sequence[int], inputs: Collection[int]) -> RowSheet:
        sheet: RowSheet = self.workbook.add_worksheet(name, RowSheet)
        sheet.lay_out(widths, [self.input if column in inputs else self.plain for column in range(len(widths))])
        sheet.set_landscape()
        sheet.set_paper(A4)
        sheet.fit_to_pages(1, 0)
        sheet.set_margins(left=0.4, right=0.4)
        sheet.set_header(f"&L{self.title}&R&A")
        sheet.set_footer("&R&P / &N")
        return sheet

    def _head(self, sheet: RowSheet, number: int, headings: Headings, inputs: Collection[int]) -> None:
        fill = RED if isinstance(headings, Alarm) else NAVY
        styles = [self.headings[GREEN if column in inputs else fill] for column in range(len(headings))]
        sheet.put(number, self._shortened(headings), styles)
        if number == 0:
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)

    def _shortened(self, row: Sequence[Value]) -> list[Value]:
        return [self._cut(value) if isinstance(value, str) and len(value) > PART else value for value in row]

    def _cut(self, text: str) -> str:
        if len(text.encode("utf-16-le")) <= 2 * MAX_CELL:
            return text
        key = self.long_texts[-1][0] + 1 if self.long_texts else 1
        self.long_texts += [(key, part) for part in sliced(text[PART:], PART)]
        return text[:PART] + RUNS_ON.format(key)


@contextmanager
def open_book(stream: IO[bytes], title: str) -> Iterator[Book]:
    """`title` heads each printed page."""
    with Workbook(stream, {"constant_memory": True, "use_zip64": True}) as workbook:
        yield Book(workbook, "".join(filter(str.isprintable, title[:100])).replace("&", "&&"))
