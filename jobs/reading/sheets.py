"""Finds the tables, titles and notes in a sheet or a CSV file, where only empty rows set them apart."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import StringIO
from itertools import count

from jobs.cleaning.characters import plain_lines
from jobs.reading.blocks import Block, Content
from jobs.reading.limits import MAX_CELLS, MAX_CHARACTERS, refuse_above
from jobs.reading.paragraphs import Paragraph
from jobs.reading.tables import Row, Slot, flow, is_header, read_table
from schemas.papers import Cell, Gap

SEPARATORS = ";\t,|"
SAMPLE_LENGTH = 100_000


def read_sheet(name: str | None, rows: Iterable[Row], tables: Iterator[int]) -> Content:
    """`rows` hold only filled cells. `tables` numbers the tables of the whole file."""
    for is_table, group in _regions(rows):
        for part in (read_table if is_table else _notes)(next(tables), group):
            yield replace(part, sheet=name) if isinstance(part, Block) else part


def _regions(rows: Iterable[Row]) -> Iterator[tuple[bool, list[Row]]]:
    """A table ends at a new header, or where a lone cell at its left edge follows an empty row."""
    group: list[Row] = []
    is_table = has_body = False
    for row in rows:
        is_apart = not group or row.number > group[-1].number + 1
        if len(row.slots) > 1:
            names_columns = is_header(row, is_first=not is_table)
            is_new = not is_table or (has_body and names_columns)
            has_body = not names_columns
        else:
            is_new = is_table and is_apart and row.slots[0].column <= group[0].slots[0].column
        if is_new:
            if group:
                yield is_table, group
            is_table, group = len(row.slots) > 1, []
        group.append(row)
    yield is_table, group


def _notes(table: int, rows: list[Row]) -> Iterator[Block | Gap]:
    for row in rows:
        for slot in row.slots:
            yield from flow(slot.parts, Cell(table, row.number, slot.column, address=slot.address))


def address(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"


def read_csv(text: str) -> Content:
    csv.field_size_limit(MAX_CHARACTERS)
    if text.startswith("sep="):  # Excel's own hint
        separator, text = text[4:5], text.partition("\n")[2]
    else:
        separator = _separator(text[:SAMPLE_LENGTH])
    return read_sheet(None, _csv_rows(text, separator), count(1))


def _records(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _separator(sample: str) -> str:
    """A comma before a space is prose, unless nothing else divides the lines."""
    tight = sample.replace(", ", " ")
    return max(SEPARATORS, key=lambda sign: (_regularity(tight, sign, 0.5), _regularity(sample, sign, 4)))


def _regularity(sample: str, separator: str, times_undivided: float) -> int:
    """How many records have the usual number of fields, if they outnumber the undivided ones so many times."""
    widths = Counter(len(record) for record in _records(sample, separator) if record)
    undivided = widths.pop(1, 0)
    usual = max(widths.values(), default=0)
    return usual if usual > undivided * times_undivided else 0


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    filled = sum(bool(field.strip()) for record in _records(text, separator) for field in record)
    refuse_above(MAX_CELLS, filled, "filled cells")
    for number, record in enumerate(_records(text, separator), 1):
        texts = ((column, plain_lines(field)) for column, field in enumerate(record, 1))
        slots = [Slot(column, [Paragraph(words)], address=address(number, column)) for column, words in texts if words]
        if slots:
            yield Row(number, slots)
