"""The workbook that a bid team works in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from more_itertools import peekable, prepend
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from answers.matrix import baseline as hidden
from answers.matrix.baseline import Baseline, fold
from answers.matrix.book import LONG_TEXTS, MAX_ROWS, RED, Alarm, Book, Headings, open_book
from answers.matrix.rows import (
    BACK,
    CHANGED,
    DISMISSED,
    FLAG,
    FRONT,
    STATUSES,
    Row,
    Value,
    columns,
    removed_rows,
    requirement_rows,
)
from answers.matrix.sheets import Sheet, reports, table
from schemas.edits import OWNER, STATUS
from schemas.tenders import Matrix

A3 = 8
FLAG_AT, OWNER_AT, STATUS_AT = map(list(FRONT).index, (FLAG, OWNER, STATUS))


def write_workbook(matrix: Matrix, stream: IO[bytes]) -> None:
    baseline = Baseline(pack=matrix.pack)
    with open_book(stream, matrix.pack if matrix.complete else f"INCOMPLETE: {matrix.pack}") as book:
        _add_matrix(book, "Requirements", matrix, map(baseline.note, requirement_rows(matrix)))
        if removed := peekable(map(baseline.note, removed_rows(matrix))):
            _add_matrix(book, "Removed", matrix, removed)
        for sheet in reports(matrix):
            _add_report(book, sheet, baseline)
        if book.long_texts:
            _add_report(book, table(LONG_TEXTS, {"No.": 6, "Text": 200}, book.long_texts), baseline)
        book.hide(hidden.SHEET, baseline.lines())


def _add_matrix(book: Book, name: str, matrix: Matrix, rows: Iterable[Row]) -> None:
    widths = columns(matrix)
    cells = ([row.get(heading) for heading in widths] for row in rows)
    inputs = range(OWNER_AT, len(widths) - len(BACK))
    for sheet in book.add(name, list(widths.values()), prepend(_headings(matrix, widths), cells), inputs):
        _equip(book, sheet, len(widths))
        sheet.print_area(0, 0, sheet.dim_rowmax, inputs[-1])
        if not matrix.complete:
            sheet.set_tab_color(f"#{RED}")


def _headings(matrix: Matrix, headings: Iterable[str]) -> Headings:
    """The warning stands in the frozen row, where no filter or scrolling takes it out of sight."""
    if matrix.complete:
        return Headings(headings)
    warning = f"{FLAG}\nINCOMPLETE PACK:\n{len(matrix.unread)} unread, see Overview"
    return Alarm(warning if heading == FLAG else heading for heading in headings)


def _equip(book: Book, sheet: Worksheet, width: int) -> None:
    """The colours follow the cells, so they change as the team types."""
    last = MAX_ROWS - 1
    sheet.freeze_panes(1, 1)
    sheet.set_zoom(90)
    sheet.set_paper(A3)
    sheet.data_validation(
        1, STATUS_AT, last, STATUS_AT, {"validate": "list", "source": [*STATUSES], "show_error": False}
    )
    flag, status = (xl_rowcol_to_cell(1, column, col_abs=True) for column in (FLAG_AT, STATUS_AT))
    for formula, style in (
        (f'=LEFT({flag},{len(CHANGED)})="{CHANGED}"', {"bg_color": "#FFD9A0"}),
        (f'={status}="{DISMISSED}"', {"font_color": "#8C8C8C"}),
    ):
        rule = {"type": "formula", "criteria": formula, "format": book.workbook.add_format(style)}
        sheet.conditional_format(1, 0, last, width - 1, rule)


def _add_report(book: Book, sheet: Sheet, baseline: Baseline) -> None:
    def noted() -> Iterator[Sequence[Value]]:
        digest = ""
        for row in sheet.rows:
            digest = fold(digest, row)
            yield row
        baseline.sheets.add(digest)

    book.add(sheet.name, sheet.widths, noted())
