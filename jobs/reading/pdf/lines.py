"""Words into lines, and lines into the phrases that wide gaps set apart."""

import re
from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter
from statistics import median_low

from jobs.reading.markers import is_bullet, split_marker
from jobs.reading.pdf.leaves import Area, Token

# Gaps, as shares of the type size.
TOUCHING = 0.12
TAB = 0.55
WIDE = 0.75

SMALL_TYPE = 0.92  # of the body text's size: footnotes and headers are set in less
LEFT_OPEN = re.compile(r"(?:[,/(&]|\w-|\s[a-zåäöæø]{1,3})$")
SENTENCE_END = re.compile(r"[.!?:;][\"”’»)\]]?$")


class Line(Area):
    """Tokens at one level, from the left. In `text` and `gaps` a wide space is a tab."""

    __slots__ = ("bold", "gaps", "level", "marker", "size", "text", "tokens")

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.left, self.right = tokens[0].left, max([token.right for token in tokens])
        self.size = median_low([token.size for token in tokens[-9:]]) if len(tokens) > 2 else _longest(tokens).size
        self.level = median_low([token.level for token in tokens])
        self.top, self.bottom = self.level - self.size / 2, self.level + self.size / 2
        self.bold = all(token.bold or not token.text[:1].isalpha() for token in tokens) and _longest(tokens).bold
        self.gaps = [""] + [_gap(before, after) for before, after in pairwise(tokens)]
        self.text = "".join([gap + token.text for gap, token in zip(self.gaps, tokens, strict=True)])
        self.marker = split_marker(self.text)[0]

    @property
    def page(self) -> int:
        return self.tokens[0].box.page

    @property
    def is_finished(self) -> bool:
        return bool(SENTENCE_END.search(self.text[-2:]))

    @property
    def is_left_open(self) -> bool:
        """Whether it ends as no sentence or title does: in a comma, a hyphen or a small word."""
        return bool(LEFT_OPEN.search(self.text[-5:]))

    @property
    def starts_small(self) -> bool:
        return self.text.lstrip('("“” ')[:1].islower() and not self.marker

    def phrases(self, numbers_apart: bool = False) -> list[Area]:
        """A bullet belongs to the phrase after it, and so does a number unless `numbers_apart`."""
        phrases: list[Area] = []
        lone = None
        for token in self.tokens:
            gap = token.left - phrases[-1].right if phrases else float("inf")
            if gap < WIDE * token.size or (lone and gap < 4 * token.size and _marks(lone, numbers_apart)):
                phrases[-1].right, lone = max(phrases[-1].right, token.right), None
            else:
                phrases.append(Area(token.left, self.top, token.right, self.bottom))
                lone = token.text
        return phrases


def lines_of(tokens: Iterable[Token]) -> list[Line]:
    rows: list[list[Token]] = []
    level = size = 0.0
    for token in sorted(tokens, key=attrgetter("level")):
        if not rows or token.level - level > 0.5 * min(size, token.size):
            rows.append([])
            size = 0.0
        if token.size > size:  # raised and lowered characters are measured from the text that they belong to
            level, size = token.level, token.size
        rows[-1].append(token)
    return [Line(_once(sorted(row, key=attrgetter("left")))) for row in rows]


def _once(row: list[Token]) -> list[Token]:
    """Bold type is sometimes made by printing the words twice."""
    return row[:1] + [
        token
        for before, token in pairwise(row)
        if (token.text, token.size) != (before.text, before.size) or token.left - before.left > 0.3 * before.width
    ]


def _longest(tokens: list[Token]) -> Token:
    return max(tokens, key=lambda token: len(token.text))


def _gap(before: Token, after: Token) -> str:
    gap = (after.left - before.right) / max(before.size, after.size)
    if gap > TAB:
        return "\t"
    is_footnote = after.size < before.size and (before.text[-1:] + after.text[:1]).isdecimal()
    return " " if after.spaced or is_footnote or not -0.5 < gap < TOUCHING else ""


def _marks(text: str, only_bullets: bool) -> bool:
    marker = split_marker(text + "\tA")[0]
    return marker is not None and (is_bullet(marker) or not only_bullets)
