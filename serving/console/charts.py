"""The measures of a column chart, in percent of its plot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

LABEL_ROOM = 42  # characters that fit under a chart on a phone
WIDEST_BAR, LOWEST_BAR = 12, 1.2


@dataclass(frozen=True)
class Segment:
    series: int
    value: float
    top: float
    height: float


@dataclass(frozen=True)
class Column:
    label: str
    left: float
    width: float
    is_named: bool
    segments: list[Segment]


@dataclass(frozen=True)
class Chart:
    """`scale` has the labels of the top, the middle and the bottom. `bar` is the width of what a column shows."""

    scale: list[str]
    bar: float
    columns: list[Column]


def columns(labels: Sequence[str], series: Mapping[str, Sequence[float]]) -> Chart:
    """The series are stacked, on a scale that ends at a round number."""
    stacks = list(zip(*series.values(), strict=True))
    highest = _round_up(max(map(sum, stacks), default=0))
    width = 100 / max(1, len(labels))
    every = math.ceil(len(labels) * (max(map(len, labels), default=0) + 2) / LABEL_ROOM)
    return Chart(
        [_short(highest), _short(highest // 2), "0"],
        min(0.76 * width, WIDEST_BAR),
        [
            Column(label, n * width, width, n % every == every // 2, _segments(stack, highest))
            for n, (label, stack) in enumerate(zip(labels, stacks, strict=True))
        ],
    )


def _segments(stack: Sequence[float], highest: int) -> list[Segment]:
    """A small value beside a large one still shows."""
    heights = [max(LOWEST_BAR, 100 * value / highest) if value else 0 for value in stack]
    return [Segment(n, value, 100 - sum(heights[: n + 1]), heights[n]) for n, value in enumerate(stack) if value]


def _short(value: int) -> str:
    size, unit = next((pair for pair in ((10**9, "G"), (10**6, "M"), (10**3, "k")) if value >= pair[0]), (1, ""))
    return f"{value / size:g}{unit}"


def _round_up(value: float) -> int:
    power = 10 ** math.floor(math.log10(max(value, 1)))
    return int(next(step * power for step in (2, 4, 6, 8, 10) if step * power >= value))
