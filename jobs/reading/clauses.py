"""Blocks of any format become clauses, each with its section, number and lead-in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from more_itertools import stagger

from jobs.reading.blocks import Block
from jobs.reading.boxes import line_boxes
from jobs.reading.markers import ROW_NUMBER, is_bullet, numbers, starts_item
from jobs.reading.outline import NUMBERED_LEVEL, RUN_IN_LEVEL, TABLE_LEVEL, Headings, LeadIns, level_by_looks
from jobs.reading.pieces import Piece, cut, is_run_in_title
from jobs.reading.words import MAX_TITLE_LENGTH, could_be_title, holds, is_open, last_mark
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
    if block.heading and _is_false_heading(before, block, after):
        return replace(block, heading=0)
    if not block.heading and not block.cell and _is_plain_heading(before, block, after):
        return replace(block, heading=level_by_looks(block.marker))
    return block


def _is_false_heading(before: Block, block: Block, after: Block) -> bool:
    """Contracts set whole paragraphs in heading styles, and a list may be bold."""
    says_something = last_mark(block.text) == "." and (holds("duties", block.text) or ". " in block.text)
    has_sibling = any(other.heading == block.heading and starts_item(other.marker) for other in (before, after))
    is_listed = block.heading >= NUMBERED_LEVEL and starts_item(block.marker) and has_sibling
    return says_something or is_listed or len(block.text) > MAX_HEADING_LENGTH


def _is_plain_heading(before: Block, block: Block, after: Block) -> bool:
    """Some headings have nothing to show but their number, and the text below them."""
    number = numbers(block.marker)
    if not number or not (could_be_title(block.text) or is_run_in_title(block.text)):
        return False
    follows_sibling = len(numbers(before.marker)) == len(number) and not before.heading
    is_listed = last_mark(before.text) == ":" or (follows_sibling and len(before.text) < MAX_TITLE_LENGTH)
    has_body = bool(after.text) and not (after.heading or numbers(after.marker))
    return numbers(after.marker)[:-1] == number or (has_body and not is_listed)


class _Table(NamedTuple):
    lead_in: str | None
    left_column: int
    row: int = 0
    number: str | None = None


class _Standing(NamedTuple):
    """What the sentences of one paragraph or item share."""

    form: Form
    number: str | None
    lead_in: str | None


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._previous = Block("")
        self._headings = Headings()
        self._lead_ins = LeadIns()
        self._tables: dict[int, _Table] = {}
        self._paragraph = -1

    def read(self, start: int, block: Block) -> Iterator[Clause]:
        is_row_number = self._move_to(block)
        self._previous = block
        if is_row_number or not block.text:
            return
        whole = [Piece(Span(0, len(block.text)), is_title=True)]
        standing = paragraph = _Standing(Form.SENTENCE, None, None)
        for position, piece in enumerate(whole if block.heading else cut(block.text, bool(block.marker))):
            words = piece.span.of(block.text)
            if piece.marker or not position:
                standing = self._begin(block, piece, words)
                paragraph = paragraph if piece.inline else standing
            elif not piece.inline:
                standing = paragraph
            if any(map(str.isalnum, words)):
                yield self._clause(start, block, piece, standing)
                self._lead_ins.follow(words, piece.is_title)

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
            is_introduced = not (before and before.heading) and not _is_filled_field(self._lead_ins.last)
            self._tables[cell.table] = _Table(self._lead_ins.last if is_introduced else None, cell.column)
        if not (before and _is_running_text(before, cell)):
            follows_label = before and before.row_id == cell.row_id and last_mark(self._lead_ins.last) == ":"
            is_value = follows_label and last_mark(block.text) != ":"
            self._lead_ins = LeadIns(self._lead_ins.last if is_value else self._tables[cell.table].lead_in)
        return self._enter_row(block, cell)

    def _enter_row(self, block: Block, cell: Cell) -> bool:
        table = self._tables[cell.table]
        if table.row == cell.row:
            return False
        is_only_a_number = not block.text or ROW_NUMBER.fullmatch(block.text)
        number = (block.text or block.marker) if is_only_a_number and cell.column <= table.left_column + 1 else None
        self._tables[cell.table] = table._replace(row=cell.row, number=_name(number))
        return number is not None

    def _begin(self, block: Block, piece: Piece, words: str) -> _Standing:
        """A paragraph starts with each block, and at each marker inside one."""
        marker = piece.marker or block.marker
        row_number = self._tables[block.cell.table].number if block.cell else None
        number = " ".join(filter(None, (row_number, _name(marker)))) or None
        if not piece.inline:
            self._paragraph += 1
            self._follow_outline(block, piece, marker or (row_number if block.heading else None), words)
        is_item = starts_item(marker) if marker else block.item > 0
        if is_item and not block.heading and not (piece.is_title and numbers(marker)):
            return _Standing(Form.ITEM, number, self._lead_ins.of_item(words, marker, block.item or 1))
        return _Standing(Form.SENTENCE, number, self._lead_ins.of_paragraph(words))

    def _follow_outline(self, block: Block, piece: Piece, marker: str | None, words: str) -> None:
        is_numbered = bool(numbers(marker)) and not block.cell
        if marker:
            self._headings.close(RUN_IN_LEVEL)
        if piece.is_title:
            level = block.heading or (level_by_looks(marker) if is_numbered else RUN_IN_LEVEL)
            self._headings.open(level, marker, words.removesuffix("."))
        elif is_numbered and not starts_item(marker):
            self._headings.pass_number(numbers(marker))

    def _clause(self, start: int, block: Block, piece: Piece, standing: _Standing) -> Clause:
        span = Span(start + piece.span.start, start + piece.span.end)
        boxes = line_boxes(block.words, piece.span) if block.words else ()
        return Clause(
            span,
            span.of(self._text),
            Form.HEADING if piece.is_title else standing.form,
            self._paragraph,
            page=boxes[0].page if boxes else block.page,
            section=self._headings.path[:-1] if piece.is_title else self._headings.path,
            number=standing.number,
            lead_in=None if piece.is_title else standing.lead_in or None,
            cell=block.cell,
            boxes=boxes,
        )


def _is_filled_field(text: str) -> bool:
    return ": " in text and is_open(text)


def _is_running_text(before: Cell, cell: Cell) -> bool:
    """Cells that stand alone, one below another, are read as paragraphs."""
    return before.table == cell.table and before.column == cell.column


def _name(marker: str | None) -> str | None:
    return marker.rstrip(".:") if marker and not is_bullet(marker) else None
