"""What each paragraph is: a heading, a list item or a cell, and at what level."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from jobs.reading.blocks import Block
from jobs.reading.markers import is_bullet
from jobs.reading.pdf.layout import Piece
from jobs.reading.pdf.paragraphs import Paragraph, Row, Table
from jobs.reading.pdf.spelling import Speller
from schemas.papers import Cell

SECTION_NUMBER = re.compile(r"(?:§ ?|[A-Z]\.?)?\d+(?:\.\d+)*\.?(?: ?§)?")
BARE_NUMBER = re.compile(r"\d{1,2}(?= [A-ZÅÄÖÆØ])")
LONGEST_HEADING = 20
LONGEST_BOLD_HEADING = 12
LONGEST_PLAIN_HEADING = 6
LONGEST_COLUMN_HEADING = 12


class Look(NamedTuple):
    """How a heading is set. `depth` is the number of parts in its number."""

    size: float
    depth: int
    emphasis: int
    page: int

    def outranks(self, other: "Look") -> bool:
        if self.page == 1 and other.depth and not self.depth:  # the title is no section
            return False
        if 0 < self.depth < other.depth or abs(self.size - other.size) > 0.6:
            return 0 < self.depth < other.depth or self.size > other.size
        if self.depth or other.depth:
            return not other.depth
        return self.emphasis > other.emphasis


class Body(NamedTuple):
    """The type of the running text."""

    size: float
    bold: bool


@dataclass
class OpenTable:
    table: Table
    number: int
    headings: dict[int, str]
    rows: int = 0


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
        heading = item = 0
        if body and _is_heading(paragraph, marker, text, body):
            heading = self._heading_level(paragraph, marker or "", text)
        if marker and not heading and not paragraph.is_contents_entry and not _depth(marker) > 1:
            item = self._item_level(paragraph.lines[0].left)
        elif heading or not (paragraph.aside or (self.indents and paragraph.lines[0].left > self.indents[0] + 4)):
            self.indents.clear()
        if text:
            yield Block(text, marker, heading, item, words[0].box.page, cell, words=words)

    def _heading_level(self, paragraph: Paragraph, marker: str, text: str) -> int:
        line = paragraph.lines[0]
        look = Look(line.size, _depth(marker) or bool(BARE_NUMBER.match(text)), line.bold + text.isupper(), line.page)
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
            self.open = OpenTable(row.table, self.open.number + 1 if self.open else 1, {})
        self.open.rows += 1
        cells = [(row.table.column_at(left), cell) for left, cell in sorted(row.cells.items())]
        for column, paragraphs in cells:
            cell = Cell(self.open.number, self.open.rows, column + 1, self.open.headings.get(column))
            self.indents.clear()
            for paragraph in paragraphs:
                yield from self._paragraph(paragraph, None, cell)
        if not self.open.headings and _names_columns(row, self.open.rows):
            self.open.headings = {
                column: " ".join(self.speller.spell(paragraph.lines)[1] for paragraph in paragraphs)
                for column, paragraphs in cells
            }
        self.indents.clear()


def _depth(marker: str) -> int:
    return len(re.findall(r"\d+", marker)) if SECTION_NUMBER.fullmatch(marker) else 0


def _is_heading(paragraph: Paragraph, marker: str | None, text: str, body: Body) -> bool:
    """A requirement that is taken for a heading may be missed, so whatever ends like a sentence is not one."""
    line, length = paragraph.lines[0], len(text.split())
    if paragraph.aside or paragraph.is_contents_entry or (marker and is_bullet(marker)):
        return False
    if sum(map(str.isalpha, text)) < 2 or text[0].islower() or (text.endswith((".", ",", ";", "!")) and length > 3):
        return False
    if line.size > 1.12 * body.size:
        return length <= LONGEST_HEADING
    depth = _depth(marker or "")
    if line.size < 0.9 * body.size or (text.endswith((".", ",", ";", ":")) and not depth):
        return False
    if (not body.bold and all(line.bold for line in paragraph.lines)) or (text.isupper() and len(text) > 5):
        return length <= LONGEST_BOLD_HEADING
    return depth > 1 and length <= LONGEST_PLAIN_HEADING and not paragraph.lines[-1].is_finished


def _names_columns(row: Row, number: int) -> bool:
    """Short labels, in bold or, in the first row of a wider table, without figures. A title may come above them."""
    texts = row.texts
    if number > 2 or len(texts) < 2 or any(len(text.split()) > LONGEST_COLUMN_HEADING for text in texts):
        return False
    if all(line.bold for line in row.lines):
        return True
    are_labels = all(len(text.split()) <= 4 and not text[0].isdigit() and not text.endswith(":") for text in texts)
    return number == 1 and len(texts) > 2 and are_labels
