"""Lines into paragraphs. A line was wrapped if the next line's first word would not have fitted on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low

from more_itertools import split_when

from jobs.reading.markers import DASHES, is_bullet
from jobs.reading.pdf.lines import Line
from jobs.reading.words import continues, cuts_a_figure, holds

# Distances between lines, as shares of the type size.
USUAL_PITCH = 1.3
WIDEST_PITCH = 2.6

TICK_BOXES = "☐☑☒□"
CONTENTS_ENTRY = re.compile(r"(?:[.·…_] ?){4}\s?(?:\d{1,4}|[ivx]{1,5})$")


@dataclass(eq=False)
class Paragraph:
    """`limit` is how far right its last line could have gone. It `opens` a page or a column, or is an `aside` to it."""

    lines: list[Line]
    limit: float
    opens: bool = False
    aside: bool = False

    @property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines])

    @property
    def is_contents_entry(self) -> bool:
        return bool(CONTENTS_ENTRY.search(self.lines[-1].text[-14:]))

    def goes_on_with(self, line: Line, wrapped: bool) -> bool:
        """Whether the words and the type allow it, wherever `line` stands."""
        last = self.lines[-1]
        if abs(line.size - last.size) > 0.08 * last.size or self.is_contents_entry or line.text[0] in TICK_BOXES:
            return False
        if cuts_a_figure(last.text, line.text):
            return True
        if marker := line.marker:
            return wrapped and self._takes_as_text(marker, line)
        if line.starts_small:
            return wrapped
        if line.bold != last.bold and line.tokens[0].bold != last.tokens[-1].bold:
            return wrapped and last.is_left_open
        return wrapped and (last.is_left_open or not self._is_echoed_by(line))

    def breaks_off_before(self, line: Line) -> bool:
        """Whether a sentence plainly goes on there, however short its last line is."""
        goes_on = not line.marker and continues(self.lines[0].text, self.lines[-1].text, line.text)
        return goes_on and any(holds("duties", each.text) for each in self.lines[-3:])

    def is_wrapped_before(self, line: Line, limit: float) -> bool:
        last = self.lines[-1]
        slack = (0.8 if last.is_finished else 1.5) * last.size
        return last.right + line.tokens[0].width + slack > limit

    def _takes_as_text(self, marker: str, line: Line) -> bool:
        """A reference such as 7.3, or a dash, can happen to come first on a line."""
        own, last = self.lines[0].marker, self.lines[-1]
        is_sibling = own is not None and line.left < self.lines[0].left + line.size / 2
        looks_typed = line.text[len(marker) : len(marker) + 1] == " " and line.bold == last.bold
        if is_sibling or not looks_typed or last.is_finished or last.text.endswith(","):
            return False
        return marker in DASHES if is_bullet(marker) else not marker.endswith(")") or marker[1:-1].isdigit()

    def _is_echoed_by(self, line: Line) -> bool:
        """Requirements without a full stop often begin alike."""
        return self.lines[0].text.split()[:2] == line.text.split()[:2]


@dataclass(eq=False)
class Table:
    """`columns` are the left edges."""

    columns: list[float]
    ruled: bool

    def column_at(self, left: float) -> int:
        return min(range(len(self.columns)), key=lambda index: abs(self.columns[index] - left))


@dataclass(eq=False)
class Row:
    """`cells` are by their left edges."""

    table: Table
    cells: dict[float, list[Paragraph]] = field(default_factory=dict)

    @property
    def texts(self) -> list[str]:
        return [" ".join(paragraph.text for paragraph in cell) for _, cell in sorted(self.cells.items())]

    @property
    def lines(self) -> list[Line]:
        return [line for cell in self.cells.values() for paragraph in cell for line in paragraph.lines]


Piece = Paragraph | Row


def paragraphs(lines: list[Line], limit: float) -> list[Paragraph]:
    pitch = _pitch(lines)
    found = [
        paragraph
        for run in split_when(lines, lambda last, line: _are_apart(last, line, pitch, limit))
        for paragraph in _of_run(run, limit)
    ]
    if found:
        found[0].opens = True
    return found


def runs_on(last: Line, line: Line) -> bool:
    return not last.is_finished and line.starts_small


def is_full(last: Line, line: Line, right: float) -> bool:
    """Whether the first word of `line` would not have fitted on `last`."""
    return last.right + line.tokens[0].width + last.size > right


def _distance(last: Line, line: Line) -> float:
    return (line.level - last.level) / max(last.size, line.size)


def _pitch(lines: list[Line]) -> float:
    """The line spacing, measured where a sentence plainly goes on."""
    distances = [_distance(last, line) for last, line in pairwise(lines) if runs_on(last, line)]
    return median_low([distance for distance in distances if distance < WIDEST_PITCH] or [USUAL_PITCH])


def _are_apart(last: Line, line: Line, pitch: float, limit: float) -> bool:
    distance = _distance(last, line)
    if distance <= pitch + 0.22:
        return False
    is_wrapped = is_full(last, line, limit) and (runs_on(last, line) or last.is_left_open)
    is_cut = abs(line.left - last.left) < 1 and Paragraph([last], limit).breaks_off_before(line)
    return not ((is_cut or is_wrapped) and distance < WIDEST_PITCH)


def _of_run(run: list[Line], limit: float) -> Iterator[Paragraph]:
    """Text that is narrower than its page shows its own width, once a sentence in it is seen to wrap."""
    own = min(limit, max(line.right for line in run))
    is_narrow = any(runs_on(last, line) and last.right + line.tokens[0].width > own for last, line in pairwise(run))
    paragraph = Paragraph(run[:1], own if is_narrow else limit)
    for last, line in pairwise(run):
        is_open = line.starts_small or last.is_left_open
        wrapped = paragraph.is_wrapped_before(line, own - 2 * last.size if is_open else paragraph.limit)
        if paragraph.goes_on_with(line, wrapped or _hangs(paragraph, line)) and not _is_indented_anew(paragraph, line):
            paragraph.lines.append(line)
        else:
            yield paragraph
            paragraph = Paragraph([line], paragraph.limit)
    yield paragraph


def _hangs(paragraph: Paragraph, line: Line) -> bool:
    """A sentence that goes on after a long line, or right below its start, is whole, even if it was broken by hand."""
    last = paragraph.lines[-1]
    if abs(line.left - last.left) < 1 and paragraph.breaks_off_before(line):
        return True
    is_long = last.width > 0.6 * (paragraph.limit - last.left) and len(last.tokens) > 5
    return runs_on(last, line) and (is_long or paragraph.lines[0].marker is not None) and line.left > last.left - 1


def _is_indented_anew(paragraph: Paragraph, line: Line) -> bool:
    last = paragraph.lines[-1]
    if line.starts_small or last.is_left_open or abs(line.centre - last.centre) < 1:
        return False
    if len(paragraph.lines) > 1:
        return abs(line.left - last.left) > last.size
    return last.marker is not None and line.left < last.left - last.size / 2
