"""Rows of any format: which of them name the columns, and which are headings between the others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from jobs.reading.blocks import Block
from jobs.reading.markers import ROW_NUMBER, numbers, split_marker
from jobs.reading.outline import TABLE_LEVEL
from jobs.reading.paragraphs import Paragraph
from jobs.reading.words import WORD, WORDS, could_be_title, last_mark
from schemas.papers import Cell, Gap

MAX_COLUMN_HEADING_LENGTH = 200
MAX_SPAN = 256
VALUE = re.compile(r"\W*+\d[\d\W]*+(?:kr|SEK|NOK|DKK)?")

Part = Paragraph | Block | Gap  # the blocks are those of an inner table


class Slot(NamedTuple):
    """A cell and what it holds. `is_merged_up` marks the lower rows of a cell that spans several."""

    column: int
    parts: Sequence[Part]
    span: int = 1
    address: str | None = None
    is_merged_up: bool = False

    @property
    def text(self) -> str:
        return " ".join(part.text or part.marker or "" for part in self.parts if not isinstance(part, Gap)).strip()

    @property
    def is_bold(self) -> bool:
        first = next((part for part in self.parts if isinstance(part, Paragraph) and part.text), None)
        return first is not None and (first.bold or first.heading > 0)


class Row(NamedTuple):
    """`is_declared_header` is the file's own word for it."""

    number: int
    slots: list[Slot]
    is_declared_header: bool = False


def flow(parts: Iterable[Part], cell: Cell | None = None, *, titles: bool = True) -> Iterator[Block | Gap]:
    for part in parts:
        if isinstance(part, Paragraph):
            yield from part.blocks(cell, titles=titles)
        else:
            yield part


def read_table(table: int, rows: Sequence[Row]) -> Iterator[Block | Gap]:
    headings: dict[int, str] = {}
    first_above: Slot | None = None
    is_first = True
    bold_means_heading = 2 * sum(_is_subheading(row.slots) for row in rows) <= len(rows)
    for row in rows:
        slots = row.slots
        if slots and slots[0].is_merged_up and first_above and ROW_NUMBER.fullmatch(first_above.text):
            slots = [first_above, *slots[1:]]
        first_above = slots[0] if slots else None
        if is_header(row, is_first):
            headings |= _column_headings(slots)
            yield from _row_blocks(table, row.number, slots, {})
        elif bold_means_heading and _is_subheading(slots):
            yield from _as_heading(slots, _row_blocks(table, row.number, slots, {}))
        else:
            yield from _row_blocks(table, row.number, slots, headings)
        is_first &= len(slots) < 2


def read_drawn_table(table: int, rows: Sequence[Row]) -> Iterator[Block | Gap]:
    """A table of one column is only a frame around running text."""
    if all(len(row.slots) < 2 for row in rows):
        return flow(part for row in rows for slot in row.slots for part in slot.parts)
    return read_table(table, rows)


def is_header(row: Row, is_first: bool) -> bool:
    filled = [(slot, text) for slot in row.slots if (text := slot.text)]
    if not filled or any(len(text) > MAX_COLUMN_HEADING_LENGTH for _, text in filled):
        return False
    if ROW_NUMBER.fullmatch(filled[0][1]) or len(row.slots) < 2:
        return False
    if row.is_declared_header and is_first:
        return True
    if len(filled) < 2:
        return is_first and filled[0][0].is_bold and filled[0][0] is not row.slots[0]
    values = sum(bool(VALUE.fullmatch(text)) for _, text in filled)
    if all(slot.is_bold for slot, _ in filled) and (is_first or not values):
        return True
    names = [text for _, text in filled if last_mark(text) != "." or len(text) < 12]
    known = sum("".join(WORD.findall(text.lower())[:1]) in WORDS["columns"] for text in names if len(text) < 40)
    if values or len(names) < len(filled):
        return False
    return known >= 2 or (is_first and len(filled) > 2 and all(last_mark(text) != ":" for text in names))


def _column_headings(slots: list[Slot]) -> dict[int, str]:
    return {
        column: " ".join(slot.text.split())
        for slot in slots
        if slot.text
        for column in range(slot.column, slot.column + min(slot.span, MAX_SPAN))
    }


def _is_subheading(slots: list[Slot]) -> bool:
    titles = slots[1:] if len(slots) == 2 and ROW_NUMBER.fullmatch(slots[0].text) else slots
    return len(titles) == 1 and titles[0].is_bold and could_be_title(split_marker(titles[0].text)[1])


def _as_heading(slots: list[Slot], blocks: Iterable[Block | Gap]) -> Iterator[Block | Gap]:
    number = slots[0].text if len(slots) == 2 else split_marker(slots[0].text)[0]
    level = TABLE_LEVEL + (len(numbers(number)) or 10)
    return (replace(block, heading=level, item=0) if isinstance(block, Block) else block for block in blocks)


def _row_blocks(table: int, row: int, slots: list[Slot], headings: dict[int, str]) -> Iterator[Block | Gap]:
    for slot in slots:
        cell = Cell(table, row, slot.column, headings.get(slot.column), slot.address)
        yield from flow(slot.parts, cell, titles=False)
