"""The texts that speak for a clause."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from schemas.papers import Clause


class Weights(NamedTuple):
    own: float
    lead_in: float
    heading: float
    outer_heading: float


def tally(clause: Clause, weights: Weights, scores_of: Callable[[str], Mapping[str, float]]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for text, weight in _voices(clause, weights):
        for label, score in scores_of(text).items():
            total[label] += score * weight
    return total


def _voices(clause: Clause, weights: Weights) -> Iterator[tuple[str, float]]:
    yield clause.text, weights.own
    if clause.lead_in:
        yield clause.lead_in, weights.lead_in
    if clause.cell and clause.cell.heading and clause.cell.heading != clause.lead_in:
        yield clause.cell.heading, weights.outer_heading
    for depth, heading in enumerate(reversed(clause.section)):
        yield heading, weights.outer_heading if depth else weights.heading
