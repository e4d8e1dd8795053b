"""A paragraph as a word processor or a cell holds it, which may have several lines, typed markers and a bold face."""

from collections.abc import Iterator
from typing import NamedTuple

from jobs.reading.blocks import Block
from jobs.reading.markers import is_bullet, split_marker, starts_item
from jobs.reading.outline import level_by_looks
from jobs.reading.words import continues, could_be_title, cuts_a_figure, is_open
from schemas.papers import Cell


class Paragraph(NamedTuple):
    """`text` is as it will be stored, and `marker` is automatic. The levels are those of `Block`."""

    text: str
    marker: str | None = None
    heading: int = 0
    item: int = 0
    bold: bool = False
    page: int | None = None

    def blocks(self, cell: Cell | None = None, *, titles: bool = True) -> Iterator[Block]:
        """One for each line. With `titles`, a short bold line is a heading."""
        for position, line in enumerate(_lines(self.text) or [""]):
            marker, text = (self.marker, line) if self.marker and not position else split_marker(line)
            heading = self._level(marker, text, position) if titles else 0
            if heading and not marker:
                marker, text = _split_chapter(text)
                heading = self._level(marker, text, position)
            item = 0 if heading else self.item or int(starts_item(marker))
            if text or marker:
                yield Block(text, marker, heading, item, self.page, cell)

    def _level(self, marker: str | None, text: str, position: int) -> int:
        if self.heading and (not position or could_be_title(text)):
            return self.heading
        is_title = self.bold and could_be_title(text) and not (marker and is_bullet(marker))
        return level_by_looks(marker) if is_title else 0


def _lines(text: str) -> list[str]:
    """A line break in the middle of a sentence is only layout."""
    lines: list[list[str]] = []
    for line in filter(None, text.split("\n")):
        if lines and _goes_on(lines[-1], line):
            lines[-1].append(line)
        else:
            lines.append([line])
    return [" ".join(parts) for parts in lines]


def _goes_on(parts: list[str], line: str) -> bool:
    if split_marker(line)[0]:
        return cuts_a_figure(parts[-1], line)
    return continues(parts[0], parts[-1], line) or (line.startswith("(") and is_open(parts[-1]))


def _split_chapter(text: str) -> tuple[str | None, str]:
    """Only in a heading is a bare number known to be a marker."""
    number, _, title = text.partition(" ")
    return (number, title.lstrip()) if len(number) <= 2 and number.isdecimal() and title else (None, text)
