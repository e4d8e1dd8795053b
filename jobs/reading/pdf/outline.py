"""What each paragraph is: a heading, a list item or a cell, and at what level."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from jobs.reading import tables
from jobs.reading.blocks import Block
from jobs.reading.markers import is_bullet, numbers, starts_item
from jobs.reading.paragraphs import Paragraph as Typed
from jobs.reading.pdf.paragraphs import Paragraph, Piece, Row, Table
from jobs.reading.pdf.spelling import Speller
from jobs.reading.words import FIGURE, could_be_title, holds
from schemas.papers import Cell

BARE_NUMBER = re.compile(r"^\d{1,2}(?= [A-ZÅÄÖÆØ])")
ABBREVIATION = re.compile(r"(?:\w\.\w|\s(?:mm|mv|etc))\.$")
LONGEST_HEADING = 20
LONGEST_BOLD_HEADING = 12
LONGEST_PLAIN_HEADING = 6


class Look(NamedTuple):
    """How a heading is set."""

    size: float
    number: tuple[int, ...]
    emphasis: int
    page: int

    def outranks(self, other: "Look") -> bool:
        if self.number and len(other.number) > 1:
            return len(self.number) < len(other.number) and self.number == other.number[: len(self.number)]
        if self.page == 1 and other.number and not self.number:  # the title is no section
            return False
        if abs(self.size - other.size) > 0.6:
            return self.size > other.size
        if self.number or other.number:
            return not other.number
        return self.emphasis > other.emphasis


class Body(NamedTuple):
    """The type of the running text."""

    size: float
    bold: bool


@dataclass
class OpenTable:
    table: Table
    number: int
    headings: dict[int, str] = field(default_factory=dict)
    rows: int = 0
    is_new: bool = True  # no row has had two cells yet


class Outline:
    def __init__(self, speller: Speller) -> None:
        self.speller = speller
        self.headings: list[Look] = []
        self.indents: list[float] = []
        self.open: OpenTable | None = None

    def blocks(self, piece: Piece, body: Body) -> Iterator[Block]:
        if isinstance(piece, Row):
            yield from self._row(piece)
        else:
            yield from self._paragraph(piece, body, None)

    def _paragraph(self, paragraph: Paragraph, body: Body | None, cell: Cell | None) -> Iterator[Block]:
        marker, text, words = self.speller.spell(paragraph.lines)
        first, heading, item = paragraph.lines[0], 0, 0
        if body and _is_heading(paragraph, text, body):
            number = numbers(marker or "".join(BARE_NUMBER.findall(text)))
            heading = self._heading_level(Look(first.size, number, first.bold + text.isupper(), first.page))
        if starts_item(marker) and not heading and not paragraph.is_contents_entry:
            item = self._item_level(first.left)
        elif heading or not (paragraph.aside or (self.indents and first.left > self.indents[0] + 4)):
            self.indents.clear()
        if text or marker:
            yield Block(text, marker, heading, item, first.page, cell, words=words)

    def _heading_level(self, look: Look) -> int:
        while self.headings and not self.headings[-1].outranks(look):
            self.headings.pop()
        self.headings.append(look)
        return len(self.headings)

    def _item_level(self, left: float) -> int:
        if self.indents and left > self.indents[-1] + 100:  # the list goes on in the next column
            self.indents = [indent + left - self.indents[-1] for indent in self.indents]
        self.indents = [indent for indent in self.indents if indent < left - 7] + [left]
        return len(self.indents)

    def _row(self, row: Row) -> Iterator[Block]:
        if not self.open or self.open.table is not row.table:
            self.open = OpenTable(row.table, self.open.number + 1 if self.open else 1)
        table = self.open
        table.rows += 1
        cells = {row.table.column_at(left) + 1: cell for left, cell in sorted(row.cells.items())}
        slots = [tables.Slot(column, [self._typed(cell)]) for column, cell in cells.items()]
        is_header = not table.headings and tables.is_header(tables.Row(table.rows, slots), table.is_new)
        for left, paragraphs in sorted(row.cells.items()):
            column = row.table.column_at(left) + 1
            place = Cell(table.number, table.rows, column, table.headings.get(column))
            for paragraph in paragraphs:
                yield from self._paragraph(paragraph, None, place)
            self.indents.clear()
        if is_header:
            table.headings = {slot.column: slot.text for slot in slots}
        table.is_new &= len(slots) < 2

    def _typed(self, cell: list[Paragraph]) -> Typed:
        lines = [line for paragraph in cell for line in paragraph.lines]
        marker, text, _ = self.speller.spell(lines)
        return Typed(f"{marker} {text}" if marker else text, bold=all(line.bold for line in lines))


def _is_heading(paragraph: Paragraph, text: str, body: Body) -> bool:
    """A requirement that is taken for a heading may be missed, so whatever reads like a sentence is not one."""
    first, length = paragraph.lines[0], len(text.split())
    if paragraph.aside or paragraph.is_contents_entry or (first.marker and is_bullet(first.marker)):
        return False
    if length > LONGEST_HEADING or sum(map(str.isalpha, text)) < 2 or text[0].islower():
        return False
    has_stop = text.endswith((".", ",", ";", "!")) and not ABBREVIATION.search(text)
    depth, is_large = len(numbers(first.marker)), first.size > 1.12 * body.size
    if length > 2 and (has_stop or (holds("duties", text) and not (is_large and depth))):
        return False
    if is_large:
        return True
    if first.size < (0.8 if depth else 0.9) * body.size:
        return False
    if not depth and (has_stop or text.endswith(":") or FIGURE.search(text)):
        return False
    if (not body.bold and all(line.bold for line in paragraph.lines)) or (text.isupper() and len(text) > 5):
        return length <= LONGEST_BOLD_HEADING
    return depth > 1 and length <= LONGEST_PLAIN_HEADING and could_be_title(text)
