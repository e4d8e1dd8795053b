"""Tables without rules, and labels with their values: white space alone parts the columns and the rows."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from more_itertools import split_when

from jobs.reading.pdf.lines import WIDE, Line, lines_of
from jobs.reading.pdf.paragraphs import Piece, Row, Table, is_full, paragraphs, runs_on

ROW_GAP = 1.7  # times the type size

Cells = dict[int, list[Line]]


def unruled(lines: list[Line], gutter: float, limit: float) -> Iterator[Piece]:
    """A row with nothing to the right of `gutter` is running text."""
    lefts, rights = _columns(lines)
    table = Table(lefts, ruled=False)
    for row in _rows(lines, lefts, rights):
        if all(line.right <= gutter for cell in row.values() for line in cell):
            yield from paragraphs(lines_of(t for cell in row.values() for line in cell for t in line.tokens), limit)
        else:
            yield Row(table, {lefts[column]: paragraphs(cell, rights[column]) for column, cell in row.items()})


def _columns(lines: list[Line]) -> tuple[list[float], list[float]]:
    lefts: list[float] = []
    rights: list[float] = []
    for phrase in sorted((p for line in lines for p in line.phrases(numbers_apart=True)), key=lambda p: p.left):
        if rights and phrase.left < rights[-1] + WIDE * phrase.height:
            rights[-1] = max(rights[-1], phrase.right)
        else:
            lefts.append(phrase.left)
            rights.append(phrase.right)
    return lefts, rights


def _rows(lines: list[Line], lefts: list[float], rights: list[float]) -> list[Cells]:
    rows: list[Cells] = []
    for band in split_when(lines, lambda last, line: line.level - last.level > ROW_GAP * line.size):
        split = [_parts(line, lefts) for line in band]
        is_apart = not rows or _begins_after_gap(split, rows[-1], rights)
        for index, parts in enumerate(split):
            if _begins_row(parts, rows[-1], rights) if index else is_apart:
                rows.append({})
            for column, part in parts.items():
                rows[-1].setdefault(column, []).append(part)
    return rows


def _parts(line: Line, lefts: list[float]) -> dict[int, Line]:
    by_column = groupby(line.tokens, lambda token: bisect_right(lefts, token.left) - 1)
    return {column: Line(list(tokens)) for column, tokens in by_column}


def _begins_after_gap(band: list[dict[int, Line]], row: Cells, rights: list[float]) -> bool:
    """Text in one later column is a further paragraph of its cell, unless the row above is the heading."""
    columns = {column for parts in band for column in parts}
    is_heading = len(row) > 1 and all(line.bold for cell in row.values() for line in cell)
    return is_heading or ((0 in columns or len(columns) > 1) and not _wraps(band[0], row, rights))


def _begins_row(parts: dict[int, Line], row: Cells, rights: list[float]) -> bool:
    """Where rows are as close as lines, one begins in the first column, but not in the middle of a sentence."""
    if 0 not in parts or 0 not in row or _wraps(parts, row, rights):
        return False
    label, above = parts[0], row[0][-1]
    is_centred = above.level - min(cell[0].level for cell in row.values()) > above.size / 3 and len(row[0]) == 1
    is_wrapped = (len(parts) == 1 or is_centred) and is_full(above, label, rights[0])
    return not (is_wrapped and label.size == above.size and not label.marker)


def _wraps(parts: dict[int, Line], row: Cells, rights: list[float]) -> bool:
    cells = ((row[column], line, rights[column]) for column, line in parts.items() if column in row)
    return any(
        runs_on(cell[-1], line) and not cell[0].starts_small and is_full(cell[-1], line, right)
        for cell, line, right in cells
    )
