"""A leaf is one page's words, rules and pictures. Lengths are points, from the top left of the upright page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median_high
from typing import NamedTuple

from schemas.papers import Box

FEW_WORDS = 60
FEW_LINES = 7

Edges = tuple[float, float, float, float]


@dataclass(slots=True, eq=False)
class Area:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def edges(self) -> Edges:
        return self.left, self.top, self.right, self.bottom

    def holds(self, other: "Area") -> bool:
        return self.left <= other.centre <= self.right and self.top <= (other.top + other.bottom) / 2 <= self.bottom


def around(areas: Iterable[Area]) -> Edges:
    lefts, tops, rights, bottoms = zip(*(area.edges for area in areas), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


@dataclass(slots=True, eq=False)
class Token(Area):
    """A word or a piece of one. `level` is the middle of its small letters. `spaced`: the file puts a space before it.

    A `turned` token is a whole run of words that does not follow the page's lines.
    """

    text: str
    level: float
    size: float
    box: Box
    bold: bool = False
    spaced: bool = True
    turned: bool = False


def usual_size(tokens: Iterable[Token]) -> float:
    return median_high([token.size for token in tokens] or [10.0])


def are_few(tokens: list[Token]) -> bool:
    """No more than a header, a stamp or a caption."""
    return len(tokens) < FEW_WORDS or len({round(token.level) for token in tokens}) < FEW_LINES


class Picture(NamedTuple):
    """`identity` is equal where a logo or a background comes again."""

    area: Area
    identity: tuple[int, ...]


class Frame:
    """Between the page's own coordinates and upright ones, for text that runs at `angle` radians anticlockwise."""

    def __init__(self, page: int, crop: Edges, angle: float) -> None:
        self.page, self.crop, self.angle = page, crop, angle
        self.cos, self.sin = math.cos(angle), math.sin(angle)
        self.x, self.y, right, bottom = self._mirrored(*crop)
        self.width, self.height = right - self.x, bottom - self.y

    def upright(self, left: float, bottom: float, right: float, top: float) -> Edges:
        left, top, right, bottom = self._mirrored(left, bottom, right, top)
        return left - self.x, top - self.y, right - self.x, bottom - self.y

    def depth(self, x: float, y: float) -> float:
        return x * self.sin - y * self.cos - self.y

    def box(self, left: float, top: float, right: float, bottom: float) -> Box:
        return Box(self.page, *self._mirrored(left + self.x, top + self.y, right + self.x, bottom + self.y))

    def share(self, areas: Iterable[Area]) -> float:
        return sum(area.width * area.height for area in areas) / max(self.width * self.height, 1)

    def _mirrored(self, x0: float, y0: float, x1: float, y1: float) -> Edges:
        """A turn and a flip, which together are their own inverse."""
        x, y, half_x, half_y = (x0 + x1) / 2, (y0 + y1) / 2, abs(x1 - x0) / 2, abs(y1 - y0) / 2
        cos, sin = self.cos, self.sin
        x, y = x * cos + y * sin, x * sin - y * cos
        half_x, half_y = half_x * abs(cos) + half_y * abs(sin), half_x * abs(sin) + half_y * abs(cos)
        return x - half_x, y - half_y, x + half_x, y + half_y


@dataclass(slots=True)
class Leaf:
    """`rules` are the straight lines drawn on it, and `faults` say what could not be read."""

    frame: Frame
    tokens: list[Token] = field(default_factory=list)
    rules: list[Area] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    scanned: bool = False
