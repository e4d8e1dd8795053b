"""The measures of a column chart, in percent of its plot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

MOST_LABELS = 7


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
    highest: int
    columns: list[Column]


def columns(labels: Sequence[str], series: Mapping[str, Sequence[float]]) -> Chart:
    """The series are stacked, on a scale that ends at a round number."""
    stacks = list(zip(*series.values(), strict=True))
    highest = _round_up(max(map(sum, stacks), default=0))
    width, every = 100 / max(1, len(labels)), math.ceil(len(labels) / MOST_LABELS)
    if max(map(len, labels), default=0) * len(labels) <= 40:
        every = 1
    return Chart(
        highest,
        [
            Column(label, n * width, width, n % every == every // 2, _segments(stack, highest))
            for n, (label, stack) in enumerate(zip(labels, stacks, strict=True))
        ],
    )


def _segments(stack: Sequence[float], highest: int) -> list[Segment]:
    return [
        Segment(n, value, 100 - 100 * sum(stack[: n + 1]) / highest, 100 * value / highest)
        for n, value in enumerate(stack)
        if value
    ]


def _round_up(value: float) -> int:
    power = 10 ** math.floor(math.log10(max(value, 1)))
    return int(next(step * power for step in (2, 4, 6, 8, 10) if step * power >= value))
