"""Finds gutters: the white strips between columns of text, or between those of a table."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from jobs.reading.pdf.leaves import Area
from jobs.reading.pdf.lines import WIDE, Line, lines_of
from jobs.reading.pdf.paragraphs import runs_on

# As shares of the type size.
NARROWEST_COLUMN = 9
PARAGRAPH_GAP = 1.7
PLAIN_GUTTER = 1.5


@dataclass
class Gutter:
    """It passes through `lines[start:end]`."""

    lines: list[Line]
    start: int
    end: int
    left: float
    right: float

    @property
    def on_left(self) -> list[int]:
        return [index for index in range(self.start, self.end) if self.lines[index].left < self.left]

    @property
    def on_right(self) -> list[int]:
        return [index for index in range(self.start, self.end) if self.lines[index].right > self.right]

    @property
    def length(self) -> int:
        """Wide spaces in two lines can line up by chance, and text that only takes turns has no gutter."""
        left, right = self.on_left, self.on_right
        length, shared = min(len(left), len(right)), len(set(left) & set(right))
        is_plain = self.right - self.left > PLAIN_GUTTER * self.lines[self.start].size
        close = sum(
            (first in left) != (first + 1 in left) and below.level - above.level < above.size
            for first, (above, below) in enumerate(pairwise(self.lines[self.start : self.end]), self.start)
        )
        return length if shared + close >= (2 if is_plain else 3) else 0

    def sides(self, start: int, end: int) -> tuple[list[Line], list[Line]]:
        tokens = [token for line in self.lines[start:end] for token in line.tokens]
        return lines_of(t for t in tokens if t.left < self.left), lines_of(t for t in tokens if t.left >= self.left)

    def parts_running_text(self) -> bool:
        """Both sides are prose, and their paragraphs do not begin side by side as a table's cells do."""
        if all(map(_are_sentences, self.sides(*self.span_of_columns()))):
            return True
        left, right = self.sides(self.start, self.end)
        if _wraps(left) < max(2, len(left) / 5) or _wraps(right) < max(1, len(right) / 8):
            return False
        starts = [_starts(side, other[-1].level) for side, other in ((left, right), (right, left))]
        abreast = [(gap, other) for y, gap in starts[0] for other_y, other in starts[1] if abs(y - other_y) < 2]
        if len(abreast) < max(1, 0.7 * min(map(len, starts))):
            return True
        # In even columns they can do so by chance, but then neither side has left room for the other to finish.
        narrow, wide = sorted(max(line.width for line in side) for side in (left, right))
        is_even = any(abs(wide / narrow - ratio) < 0.2 * ratio for ratio in (1, 2.2))
        return is_even and (len(abreast) < 2 or all(abs(gap - other) < left[0].size for gap, other in abreast))

    def span_of_columns(self) -> tuple[int, int]:
        """Without a short title above the columns, or a heading of what comes below them."""
        lines, end = self.lines, self.end
        both = max(self.on_left[0], self.on_right[0])
        start = max([self.start, *(i for i in range(self.start + 1, both + 1) if self._gap(i) > PARAGRAPH_GAP)])
        if self.on_right[-1] < end - 1 and end < len(lines) and self._gap(end - 1) > max(self._gap(end), PARAGRAPH_GAP):
            end -= 1
        return start, end

    def span_of_table(self) -> tuple[int, int]:
        """From the first line that has both sides to the last, and on through the rest of its cells."""
        left, right = self.on_left, self.on_right
        start, end = max(left[0], right[0]), min(left[-1], right[-1]) + 1
        while start > self.start and (self._gap(start) < 1 or (start - 1 in right and self._gap(start) < 1.4)):
            start -= 1
        while end < self.end and (end in right or self.lines[end].starts_small or self.lines[end].left > self._margin):
            if self._gap(end) > (2.6 if end in right else PARAGRAPH_GAP):
                break
            end += 1
        return start, max(end, start + 1)

    @property
    def _margin(self) -> float:
        return min(line.left + line.size for line in self.lines[self.start : self.end])

    def _gap(self, index: int) -> float:
        return (self.lines[index].level - self.lines[index - 1].level) / self.lines[index].size


def longest_gutter(lines: list[Line]) -> Gutter | None:
    phrases = [line.phrases() for line in lines]
    found: list[Gutter] = []
    for index, left, right in _openings(lines, phrases):
        found_here = (gutter for gutter in reversed(found) if gutter.start <= index < gutter.end)
        if not any(gutter.left < right and left < gutter.right for gutter in found_here):
            found.append(_followed(Gutter(lines, index, index + 1, left, right), phrases))
    longest = max(found, key=lambda gutter: gutter.length, default=None)
    return longest if longest and longest.length > 1 else None


def _openings(lines: list[Line], phrases: list[list[Area]]) -> Iterator[tuple[int, float, float]]:
    """Within a line, and between two lines where columns do not keep step."""
    for index, line in enumerate(lines):
        yield from ((index, before.right, after.left) for before, after in pairwise(phrases[index]))
        if index and line.level - lines[index - 1].level < line.size:
            before, after = sorted(lines[index - 1 : index + 1], key=lambda line: line.left)
            if after.left - before.right > WIDE * line.size:
                yield index, before.right, after.left


def _followed(gutter: Gutter, phrases: list[list[Area]]) -> Gutter:
    narrowest = WIDE * gutter.lines[gutter.start].size
    while gutter.end < len(phrases) and _passes(gutter, phrases[gutter.end], narrowest):
        gutter.end += 1
    while gutter.start > 0 and _passes(gutter, phrases[gutter.start - 1], narrowest):
        gutter.start -= 1
    return gutter


def _passes(gutter: Gutter, phrases: list[Area], narrowest: float) -> bool:
    """Narrows the gutter to the widest part that the phrases leave free."""
    inside = [phrase for phrase in phrases if phrase.right > gutter.left and phrase.left < gutter.right]
    free = zip([gutter.left, *(p.right for p in inside)], [*(p.left for p in inside), gutter.right], strict=True)
    left, right = max(free, key=lambda part: part[1] - part[0])
    if right - left < narrowest:
        return False
    gutter.left, gutter.right = left, right
    return True


def _are_sentences(side: list[Line]) -> bool:
    """Evenly spaced, with no column heading above them and no further column beside them."""
    steps = [line.level - last.level for last, line in pairwise(side)]
    if not steps or max(steps) > 1.25 * min(steps) or any(len(line.phrases()) > 1 for line in side):
        return False
    are_whole = all(last.text.endswith(".") or runs_on(last, line) for last, line in pairwise(side))
    return are_whole and side[-1].text.endswith(".") and side[0].width > NARROWEST_COLUMN * side[0].size


def _wraps(side: list[Line]) -> int:
    """How many lines are filled by a sentence that goes on in the next."""
    return sum(
        runs_on(last, line) and max(phrase.width for phrase in last.phrases()) > NARROWEST_COLUMN * last.size
        for last, line in pairwise(side)
    )


def _starts(side: list[Line], lowest: float) -> list[tuple[float, float]]:
    """Where text begins after white space, as far down as the other side goes, and the distance to the line above."""
    pitch = min(line.level - last.level for last, line in pairwise(side) if runs_on(last, line))
    steps = [(line.level, line.level - last.level) for last, line in pairwise(side)]
    return [(level, step) for level, step in steps if step > 1.25 * pitch and level < lowest + 2]
