"""Blocks of any format become clauses, each with its section, number and lead-in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from more_itertools import stagger

from jobs.reading.blocks import Block
from jobs.reading.boxes import line_boxes
from jobs.reading.markers import ROW_NUMBER, is_bullet, numbers, starts_item
from jobs.reading.outline import RUN_IN_LEVEL, TABLE_LEVEL, Headings, LeadIns, level_by_looks
from jobs.reading.pieces import Piece, cut
from jobs.reading.words import could_be_title, holds, is_open, last_mark
from schemas.papers import Cell, Clause, Form
from schemas.results import Span

MAX_HEADING_LENGTH = 200


class Placed(NamedTuple):
    """A block, and where its text starts in the paper's."""

    start: int
    block: Block


def find_clauses(text: str, placed: Iterable[Placed]) -> list[Clause]:
    reader = _Reader(text)
    edge = Placed(0, Block(""))
    return [
        clause
        for (_, before), (start, block), (_, after) in stagger(placed, (-1, 0, 1), longest=True, fillvalue=edge)
        for clause in reader.read(start, _with_true_level(before, block, after))
    ]


def _with_true_level(before: Block, block: Block, after: Block) -> Block:
    """Contracts set whole paragraphs in heading styles, and some headings have nothing but their number."""
    if block.heading:
        says_something = last_mark(block.text) == "." and (holds("duties", block.text) or ". " in block.text)
        return replace(block, heading=0) if says_something or len(block.text) > MAX_HEADING_LENGTH else block
    number = numbers(block.marker)
    if not number or block.cell or not could_be_title(block.text):
        return block
    is_listed = len(numbers(before.marker)) == len(number) and not before.heading and is_open(before.text)
    has_body = bool(after.text) and not (after.heading or numbers(after.marker))
    if numbers(after.marker)[:-1] == number or (has_body and not is_listed and last_mark(before.text) != ":"):
        return replace(block, heading=level_by_looks(block.marker))
    return block


class _Table(NamedTuple):
    lead_in: str | None
    row: int = 0
    number: str | None = None


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._previous = Block("")
        self._headings = Headings()
        self._lead_ins = LeadIns()
        self._tables: dict[int, _Table] = {}
        self._paragraph = -1
        self._number: str | None = None
        self._lead_in: str | None = None
        self._form = Form.SENTENCE

    def read(self, start: int, block: Block) -> Iterator[Clause]:
        is_row_number = self._move_to(block)
        self._previous = block
        if is_row_number or not block.text:
            return
        row_number = self._tables[block.cell.table].number if block.cell else None
        whole = [Piece(Span(0, len(block.text)), is_title=True)]
        for position, piece in enumerate(whole if block.heading else cut(block.text, bool(block.marker))):
            words = piece.span.of(block.text)
            if piece.marker or not position:
                self._begin(block, piece, words, row_number)
            if any(map(str.isalnum, words)):
                yield self._clause(start, block, piece, row_number)
                self._lead_ins.last = "" if piece.is_title and last_mark(words) != ":" else " ".join(words.split())

    def _move_to(self, block: Block) -> bool:
        """Says whether the block is only the number of its row."""
        cell, before = block.cell, self._previous.cell
        if block.sheet != self._previous.sheet:
            self._headings, self._lead_ins = Headings(block.sheet), LeadIns()
        if before and not cell:
            self._headings.close(TABLE_LEVEL)
            self._lead_ins = LeadIns()
        if not cell or cell == before:
            return False
        if cell.table not in self._tables:
            self._headings.close(TABLE_LEVEL if block.sheet else RUN_IN_LEVEL)
            self._tables[cell.table] = _Table(self._lead_ins.last or None)
        if not (before and _is_running_text(before, cell)):
            is_value = before and before[:2] == cell[:2] and last_mark(self._lead_ins.last) == ":"
            self._lead_ins = LeadIns(self._lead_ins.last if is_value else self._tables[cell.table].lead_in)
        return self._enter_row(block, cell)

    def _enter_row(self, block: Block, cell: Cell) -> bool:
        table = self._tables[cell.table]
        if table.row == cell.row:
            return False
        number = block.text if ROW_NUMBER.fullmatch(block.text) else None if block.text else block.marker
        self._tables[cell.table] = _Table(table.lead_in, cell.row, _name(number))
        return number is not None

    def _begin(self, block: Block, piece: Piece, words: str, row_number: str | None) -> None:
        """A paragraph starts with each block, and at each marker inside one."""
        marker = piece.marker or block.marker
        self._paragraph += not piece.inline
        self._number = _name(marker)
        if marker and not piece.inline:
            self._headings.close(RUN_IN_LEVEL)
        if block.heading:
            self._headings.open(block.heading, marker or row_number, words)
            self._lead_ins = LeadIns()
        elif piece.is_title:
            level = level_by_looks(marker) if numbers(marker) and not block.cell else RUN_IN_LEVEL
            self._headings.open(level, marker, words.removesuffix("."))
        elif len(numbers(marker)) > 1 and not block.cell:
            self._headings.pass_number(numbers(marker))
        is_item = starts_item(marker) if marker else block.item > 0
        if is_item and not (piece.is_title and numbers(marker)):
            self._form, self._lead_in = Form.ITEM, self._lead_ins.of_item(words, marker, block.item or 1)
        else:
            self._form, self._lead_in = Form.SENTENCE, self._lead_ins.of_paragraph(words)

    def _clause(self, start: int, block: Block, piece: Piece, row_number: str | None) -> Clause:
        span = Span(start + piece.span.start, start + piece.span.end)
        boxes = line_boxes(block.words, piece.span) if block.words else ()
        return Clause(
            span,
            span.of(self._text),
            Form.HEADING if piece.is_title else self._form,
            self._paragraph,
            page=boxes[0].page if boxes else block.page,
            section=self._headings.path[:-1] if piece.is_title else self._headings.path,
            number=" ".join(filter(None, (row_number, self._number))) or None,
            lead_in=None if piece.is_title else self._lead_in,
            cell=block.cell,
            boxes=boxes,
        )


def _is_running_text(before: Cell, cell: Cell) -> bool:
    """Cells that stand alone, one below another, are read as paragraphs."""
    return before.table == cell.table and before.column == cell.column


def _name(marker: str | None) -> str | None:
    return marker.rstrip(".:") if marker and not is_bullet(marker) else None
