"""The rectangles that a clause covers on its PDF pages, one for each line."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from jobs.reading.blocks import Word
from schemas.papers import Box
from schemas.results import Span


def line_boxes(words: tuple[Word, ...], span: Span) -> tuple[Box, ...]:
    first = bisect_right(words, span.start, key=attrgetter("end"))
    last = bisect_left(words, span.end, key=attrgetter("start"))
    lines: list[Box] = []
    for _, _, box in words[first:last]:
        if lines and _share_line(lines[-1], box):
            lines[-1] = _around(lines[-1], box)
        else:
            lines.append(box)
    return tuple(lines)


def _share_line(line: Box, word: Box) -> bool:
    overlap = min(line.top, word.top) - max(line.bottom, word.bottom)
    lower = min(line.top - line.bottom, word.top - word.bottom)
    return line.page == word.page and word.left >= line.left and overlap >= lower / 2


def _around(a: Box, b: Box) -> Box:
    return Box(a.page, min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top))
