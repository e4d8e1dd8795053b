"""Paragraphs and table rows that go on in the next column or on the next page."""

from collections.abc import Iterator

from jobs.reading.pdf.lines import Line
from jobs.reading.pdf.paragraphs import Paragraph, Piece, Row, Table, runs_on
from jobs.reading.words import holds

SLACK = 6.0


class Joiner:
    """Holds back the last piece, and the footnotes after it, until the next piece shows whether it is whole."""

    def __init__(self) -> None:
        self.held: Piece | None = None
        self.asides: list[Paragraph] = []
        self.first_row: list[str] = []
        self.continued: Table | None = None
        self.page = 0

    def add(self, piece: Piece, page: int) -> Iterator[Piece]:
        if page > self.page + 1:
            yield from self.release()
        if isinstance(piece, Paragraph) and piece.aside:
            self.asides.append(piece)
            return
        if isinstance(piece, Row) and self._repeats_heading(piece, page):
            return
        if not self._absorbs(piece, turned=page > self.page):
            yield from self.release()
            self.held = piece
        if type(piece) is type(self.held):  # the rest of a cell can come before the rest of its table
            self.page = page

    def release(self) -> Iterator[Piece]:
        if self.held:
            yield self.held
        yield from self.asides
        self.held, self.asides = None, []

    def _repeats_heading(self, row: Row, page: int) -> bool:
        """Also makes the row part of the table before it, if it is."""
        above = self.held.table if isinstance(self.held, Row) else None
        if above and (row.table is self.continued or (page > self.page and _line_up(above, row.table))):
            is_first, self.continued, row.table = row.table is not self.continued, row.table, above
            return is_first and len(row.cells) > 1 and row.texts == self.first_row
        if row.table is not above:
            self.first_row = row.texts
        return False

    def _absorbs(self, piece: Piece, turned: bool) -> bool:
        held = self.held
        if isinstance(held, Paragraph) and isinstance(piece, Paragraph):
            moved_up = piece.lines[0].level < held.lines[-1].level
            return (turned or (piece.opens and moved_up)) and _join(held, piece)
        if not (turned and isinstance(held, Row)):
            return False
        if isinstance(piece, Row):
            return piece.table is held.table and _join_rows(held, piece)
        above = [
            cell for left, cell in held.cells.items() if abs(cell[-1].lines[-1].left - piece.lines[0].left) < SLACK
        ]
        return bool(above) and piece.lines[0].starts_small and _join(above[0][-1], piece)


def _line_up(table: Table, rest: Table) -> bool:
    slack = SLACK if table.ruled else 2 * SLACK
    return table.ruled == rest.ruled and all(
        abs(table.columns[table.column_at(left)] - left) < slack for left in rest.columns
    )


def _join(paragraph: Paragraph, rest: Paragraph) -> bool:
    last, line = paragraph.lines[-1], rest.lines[0]
    is_cut = runs_on(last, line) or paragraph.breaks_off_before(line) or _ends_a_duty(last, rest)
    if last.is_finished and not (line.starts_small or is_cut):
        return False
    if not paragraph.goes_on_with(line, is_cut or paragraph.is_wrapped_before(line, paragraph.limit)):
        return False
    paragraph.lines += rest.lines
    paragraph.limit = rest.limit
    return True


def _ends_a_duty(last: Line, rest: Paragraph) -> bool:
    """An unfinished sentence has its verb, and goes on with a figure or an acronym to a full stop without another."""
    ending, stop, _ = f"{rest.text} ".partition(". ")
    if last.is_finished or rest.lines[0].marker or (ending[:1].isalpha() and not ending[:2].isupper()):
        return False
    return bool(stop) and holds("duties", last.text) and not holds("duties", ending)


def _goes_on(cell: list[Paragraph], line: Line) -> bool:
    """A column of words such as "ja", or of links, has small letters in every row."""
    is_word = line.text.split()[0].rstrip(".,;:)").replace("-", "").isalpha()
    return is_word and runs_on(cell[-1].lines[-1], line) and not cell[0].lines[0].starts_small


def _join_rows(row: Row, rest: Row) -> bool:
    """A row goes on if its first cell is now empty, or if a cell's sentence does."""
    column_at = row.table.column_at
    above = {column_at(left): cell for left, cell in row.cells.items()}
    below = {column_at(left): cell for left, cell in rest.cells.items()}
    shared = above.keys() & below.keys()
    going_on = any(_goes_on(above[column], below[column][0].lines[0]) for column in shared)
    first = min(above)
    if not (min(below) > first or going_on) or (first in below and below[first][0].text[0].isdigit()):
        return False
    for left, cell in rest.cells.items():
        if column_at(left) not in shared:
            row.cells[left] = cell
        else:
            upper = above[column_at(left)]
            upper += cell[1:] if _join(upper[-1], cell[0]) else cell
    return True
