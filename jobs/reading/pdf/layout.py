"""The order of a page: running text, columns and tables. White space that runs down through the lines decides."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from more_itertools import partition

from jobs.reading.pdf.grids import Grid
from jobs.reading.pdf.gutters import longest_gutter
from jobs.reading.pdf.leaves import Token
from jobs.reading.pdf.lines import Line, lines_of
from jobs.reading.pdf.paragraphs import Paragraph, Piece, Row, Table, paragraphs, runs_on
from jobs.reading.pdf.unruled import unruled

CELL_PADDING = 6.0


class Layout:
    """Among the lines, a ruled table is one token without text."""

    def __init__(self) -> None:
        self.tables: dict[Token, list[Row]] = {}

    def page(self, lines: list[Line], turned: list[Token], grids: list[Grid], width: float) -> Iterator[Piece]:
        if grids:
            tokens = [token for line in lines for token in line.tokens] + turned
            for grid in grids:
                tokens = self._without(grid, tokens)
            upright, sideways = partition(lambda token: token.turned, tokens)
            lines, turned = lines_of(upright), list(sideways)
        yield from self._region(lines, _right_margin(lines, width))
        yield from (Paragraph([Line([token])], token.right, aside=True) for token in turned)

    def _without(self, grid: Grid, tokens: list[Token]) -> list[Token]:
        outside, inside = map(list, partition(lambda token: bool(token.text) and grid.holds(token), tokens))
        table = Table(grid.columns, ruled=True)
        rows = [
            Row(table, {left: _cell(lines_of(cell), left, right) for (left, right), cell in cells.items()})
            for _, cells in sorted(grid.cells(inside).items())
        ]
        is_frame = any(not token.text and grid.holds(token) for token in outside)
        if is_frame or not inside:
            return tokens
        stand_in = Token(*grid.edges, "", grid.top + 1, 1.0, inside[0].box)
        self.tables[stand_in] = rows
        return [*outside, stand_in]

    def _region(self, lines: list[Line], limit: float) -> Iterator[Piece]:
        gutter = longest_gutter(lines)
        if not gutter:
            yield from self._flow(lines, limit)
            return
        in_columns = gutter.parts_running_text()
        start, end = gutter.span_of_columns() if in_columns else gutter.span_of_table()
        yield from self._region(lines[:start], limit)
        if in_columns or any(not token.text for line in lines[start:end] for token in line.tokens):
            for column in filter(None, gutter.sides(start, end)):
                yield from self._region(column, max(line.right for line in column))
        else:
            yield from unruled(lines[start:end], gutter.left, limit)
        yield from self._region(lines[end:], limit)

    def _flow(self, lines: list[Line], limit: float) -> Iterator[Piece]:
        for has_table, run in groupby(lines, lambda line: not all(token.text for token in line.tokens)):
            if not has_table:
                yield from paragraphs(list(run), limit)
                continue
            for token in (token for line in run for token in line.tokens):
                yield from self.tables.get(token) or paragraphs([Line([token])], limit)


def _right_margin(lines: list[Line], width: float) -> float:
    """Where no line is seen to wrap, the longest one may be short of the margin, which is then taken from the left."""
    right = max((line.right for line in lines if line.right <= width), default=0.0)
    if any(runs_on(last, line) for last, line in pairwise(lines)):
        return right
    return max(right, width - 1.3 * min((line.left for line in lines), default=0.0))


def _cell(lines: list[Line], left: float, right: float) -> list[Paragraph]:
    """A centred line has room on both sides."""
    indent = min(line.left for line in lines) - left
    return paragraphs(lines, right - max(CELL_PADDING, min(indent, (right - left) / 4)))
