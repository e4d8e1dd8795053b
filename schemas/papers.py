"""A tender file once it is read: its text, and the clauses in it. Offsets count code points in `Paper.text`."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from schemas.results import Span

MAX_FILE_BYTES = 256 * 2**20


class Box(NamedTuple):
    """A rectangle on a PDF page, in that page's own coordinates, as an annotation takes them. Pages count from 1."""

    page: int
    left: float
    bottom: float
    right: float
    top: float


class Cell(NamedTuple):
    """A place in a table. Tables count from 1 within the file. `heading` is the column's, and `address` as in B7."""

    table: int
    row: int
    column: int
    heading: str | None = None
    address: str | None = None

    @property
    def row_id(self) -> tuple[int, int]:
        """Equal for the cells of one row."""
        return self.table, self.row


class Form(StrEnum):
    HEADING = auto()
    SENTENCE = auto()
    ITEM = auto()


@dataclass(frozen=True, slots=True)
class Clause:
    """A sentence, a list item or a heading, also inside a table's cell. `text` is exactly `span.of(paper.text)`.

    `paragraph` is equal for the clauses of one paragraph. `section` is the path of headings above it, each with its
    number. `number` is what its paragraph or row is called in the file, such as 7.3 or b). `lead_in` is the words that
    a list item or a cell continues.
    """

    span: Span
    text: str
    form: Form
    paragraph: int
    page: int | None = None
    section: tuple[str, ...] = ()
    number: str | None = None
    lead_in: str | None = None
    cell: Cell | None = None
    boxes: tuple[Box, ...] = ()


class Gap(NamedTuple):
    """A part of a file that was not read, such as a picture."""

    page: int | None
    reason: str


@dataclass(frozen=True, slots=True)
class Paper:
    """`pages` is None for a format without pages. `scanned` lists the pages whose text comes from OCR."""

    text: str
    clauses: list[Clause]
    pages: int | None = None
    scanned: tuple[int, ...] = ()
    gaps: tuple[Gap, ...] = ()
