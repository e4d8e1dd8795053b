"""A bar chart of a table, as SVG that needs nothing beside it. Each bar states its value, so there is no scale."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from html import escape

from rich.cells import cell_len, set_cell_size

from answers.tables.text import facts, heading, is_amount, is_numeric, shown
from schemas.tables import Cell, Table

NO_CHART = "This table makes no chart, which takes two rows or more, and a column of numbers after the first."
MOST_BARS = 40
WIDTH, MARGIN, LINE, BAR, TOP = 800, 16, 24, 16, 64
LETTER = 7.5  # about the width of one at the chart's size
LONGEST_LABEL, LONGEST_VALUE, LONGEST_LINE = 36, 24, 100
INK, FAINT, ABOVE, BELOW = "#1a1a1a", "#595959", "#1F3864", "#C00000"


@dataclass(frozen=True)
class Plot:
    """The places of the column that is drawn, and of those that name its bars."""

    measure: int
    labels: range


def plot_of(table: Table) -> Plot | None:
    """The first amount is drawn, or else the last number. None where there is nothing to compare."""
    numeric = [place for place in range(1, len(table.columns)) if is_numeric(table, place)]
    if not numeric or len(table.rows) < 2:
        return None
    measure = next((place for place in numeric if is_amount(table, place)), numeric[-1])
    return Plot(measure, range(min(measure, numeric[0])))


def as_svg(table: Table) -> str | None:
    if not (plot := plot_of(table)):
        return None
    rows = table.rows[:MOST_BARS]
    labels = [_cut(" · ".join(filter(None, (shown(row[at]) for at in plot.labels))), LONGEST_LABEL) for row in rows]
    notes, bottom = _notes(table), TOP + LINE * len(rows)
    height = bottom + 18 * len(notes) + MARGIN + 6
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
        f' role="img" font-family="sans-serif" font-size="13" fill="{INK}">',
        f'<title>{escape(shown(table.title))}</title><rect width="100%" height="100%" fill="#fff"/>',
        _text(MARGIN, 28, _cut(shown(table.title), 76), 'font-size="17" font-weight="bold"'),
        _text(MARGIN, 48, _cut(heading(table.columns[plot.measure]), LONGEST_LINE), f'fill="{FAINT}"'),
        *_bars(labels, [row[plot.measure] for row in rows]),
        *(_text(MARGIN, bottom + 22 + 18 * n, note, f'fill="{FAINT}"') for n, note in enumerate(notes)),
    ]
    return "\n".join([*parts, "</svg>\n"])


def _bars(labels: list[str], cells: list[Cell]) -> Iterator[str]:
    """Labels stand in a column on the left and values in one on the right, so no bar runs into either."""
    values = [Decimal(str(cell or 0)) for cell in cells]
    written = [_cut(shown(cell, grouped=True), LONGEST_VALUE) or "–" for cell in cells]
    left = 2 * MARGIN + LETTER * max(map(cell_len, labels))
    room = WIDTH - left - 2 * MARGIN - LETTER * max(map(len, written))
    lowest, highest = min(Decimal(0), *values), max(Decimal(0), *values)

    def across(value: Decimal | int) -> float:
        return left + room * float((value - lowest) / (highest - lowest or 1))

    for number, (label, value, words) in enumerate(zip(labels, values, written, strict=True)):
        top = TOP + LINE * number
        start, end = sorted((across(0), across(value)))
        if number % 2 == 0:
            yield f'<rect x="{MARGIN // 2}" y="{top}" width="{WIDTH - MARGIN}" height="{LINE}" fill="#f4f5f7"/>'
        if value:
            size = f'width="{max(1, end - start):.1f}" height="{BAR}"'
            yield f'<rect x="{start:.1f}" y="{top + 4}" {size} fill="{BELOW if value < 0 else ABOVE}"/>'
        yield _text(MARGIN, top + 17, label)
        yield _text(WIDTH - MARGIN, top + 17, words, 'text-anchor="end"')
    yield f'<path d="M{across(0):.1f} {TOP}v{LINE * len(labels)}" stroke="{FAINT}"/>'


def _notes(table: Table) -> list[str]:
    notes = [shown(f"{label}: {words}") for label, words in facts(table).items()]
    if len(table.rows) > MOST_BARS:
        notes.insert(0, f"The first {MOST_BARS} of {len(table.rows):,} rows are drawn.")
    return [line for note in notes for line in textwrap.wrap(note, LONGEST_LINE, max_lines=4, placeholder=" …")]


def _text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def _cut(words: str, most: int) -> str:
    return words if cell_len(words) <= most else set_cell_size(words, most - 1).rstrip() + "…"
