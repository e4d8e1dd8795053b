"""Running headers, footers and page numbers: lines near the edge that nearby pages have in the same place."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jobs.reading.markers import DIGITS
from jobs.reading.pdf.grids import Grid
from jobs.reading.pdf.leaves import Leaf, Token
from jobs.reading.pdf.lines import SMALL_TYPE, Line
from jobs.reading.words import WORD, holds

MARGIN = 68.0  # just inside the usual 2.5 cm
EDGE_SHARE = 0.18
MOST_LINES = 7
MOST_PAGES = 0.7
ROMAN = re.compile(r"[ivx]{1,5}")
PAGE_WORDS = frozenset({"sida", "sid", "side", "sivu", "seite", "page", "s", "p", "av", "af", "of", "von"})


class EdgeLine(NamedTuple):
    """A line as other pages may have it. `depth` is from the top, or negative from the bottom."""

    page: int
    depth: float
    words: tuple[str, ...]
    numbers: tuple[int, ...]

    @classmethod
    def of(cls, text: str, page: int, depth: float) -> "EdgeLine":
        words = () if ROMAN.fullmatch(text) else tuple(sorted(WORD.findall(text.casefold())))
        return cls(page, depth, words, tuple(map(int, DIGITS.findall(text))))

    def is_copy_of(self, other: "EdgeLine") -> bool:
        return (self.words, self.numbers) == (other.words, other.numbers)

    def repeats(self, other: "EdgeLine", slack: float) -> bool:
        """Numbers may differ only as the pages do."""
        if self.words != other.words or abs(self.depth - other.depth) > slack:
            return False
        allowed = {*other.numbers, *(number + self.page - other.page for number in other.numbers)}
        return len(self.numbers) == len(other.numbers) and allowed.issuperset(self.numbers)


class PageEdges:
    """The lines near the top and the bottom of a page, and the stamps that run along its sides."""

    def __init__(self, leaf: Leaf, lines: list[Line], grids: list[Grid]) -> None:
        self.page, self.height, self.lines = leaf.frame.page, leaf.frame.height, lines
        self.slack = 14.0 if leaf.scanned else 3.0
        reach = EDGE_SHARE * self.height
        tables = [grid for grid in grids if grid.bottom > reach and grid.top < self.height - reach]
        near = [line for line in lines if abs(self._depth(line)) < reach and not any(t.holds(line) for t in tables)]
        turned = [token for token in leaf.tokens if token.turned and not any(t.holds(token) for t in tables)]
        self.near = {line: EdgeLine.of(line.text, self.page, self._depth(line)) for line in near}
        self.turned = {token: EdgeLine.of(token.text, self.page, token.left) for token in turned}
        self.texts = Counter(line.text for line in lines)
        self.edge_lines = [*self.near.values(), *self.turned.values()]

    def furniture(self, others: Sequence["PageEdges"], body_size: float) -> Iterator[Token]:
        """A duty that is all the text of its page is no header."""
        lines: set[Line] = set()
        for inward in (self.lines, self.lines[::-1]):
            outer = [line for line in inward[:MOST_LINES] if line in self.near]
            running = [line for line in outer if self._runs(line, others, body_size)]
            lines.update(_set_off(running, inward, body_size))
        for line in lines:
            if len(lines) < len(self.lines) or not _is_a_duty(line, body_size):
                yield from line.tokens
        yield from (token for token, found in self.turned.items() if self._count(found, others))

    def _depth(self, line: Line) -> float:
        return line.level if line.level < self.height / 2 else line.level - self.height

    def _count(self, found: EdgeLine, others: Sequence["PageEdges"]) -> int:
        return sum(any(found.repeats(seen, self.slack) for seen in other.edge_lines) for other in others)

    def _runs(self, line: Line, others: Sequence["PageEdges"], body_size: float) -> bool:
        """The more a line looks like body text, the more pages must have it."""
        found = self.near[line]
        count, in_margin = self._count(found, others), abs(found.depth) < MARGIN
        elsewhere = sum(page.texts[line.text] for page in (self, *others)) - count - 1
        if elsewhere > (count if count >= MOST_PAGES * len(others) else 0):
            return False
        if PAGE_WORDS.issuperset(found.words) or line.size < SMALL_TYPE * body_size:
            return count > 0 and (in_margin or 2 * count >= len(others))
        is_sentence = line.is_finished and len(found.words) > 3
        is_title = line.size > 1.1 * body_size and not any(
            found.is_copy_of(seen) for o in others for seen in o.edge_lines
        )
        if is_title or (is_sentence and not in_margin):
            return False
        if in_margin and not is_sentence:
            return count > 0
        return count >= max(2 if holds("duties", line.text) and not in_margin else 1, MOST_PAGES * len(others))


def _set_off(running: list[Line], inward: list[Line], body_size: float) -> list[Line]:
    """Those that white space parts from the body. One small line that changes by page may stand among them."""
    kept: list[Line] = []
    changing = 0
    for index, line in enumerate(inward[:MOST_LINES]):
        changing += line not in running
        if changing > 1 or (changing and line.size >= body_size):
            break
        if index + 1 == len(inward) or _is_apart(line, inward[index + 1]):
            kept = [line for line in inward[: index + 1] if line in running]
    return kept


def _is_apart(line: Line, body: Line) -> bool:
    """The heading row of a table without rules is not, since the rows below line up with it."""
    starts = [phrase.left for phrase in line.phrases(numbers_apart=True)]
    shared = [phrase for phrase in body.phrases(numbers_apart=True) if any(abs(phrase.left - x) < 2 for x in starts)]
    distance = abs(line.level - body.level)
    if line.size < SMALL_TYPE * body.size:
        least = 1.3
    else:
        least = 2.4 if _is_a_duty(line, body.size) and line.is_finished else 1.7
    return distance > least * body.size and (len(shared) < 2 or distance > 3 * body.size)


def _is_a_duty(line: Line, body_size: float) -> bool:
    return line.size >= SMALL_TYPE * body_size and holds("duties", line.text)
