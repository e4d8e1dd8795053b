"""Scores labels, such as categories, by the listed words in a clause, its lead-in and its headings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from jobs.tenders.traits.lexicon import REMEMBERED_TEXTS, Lexicon
from schemas.papers import Clause

NAME, HINT = 3, 1


class Weights(NamedTuple):
    own: float
    lead_in: float
    heading: float
    outer_heading: float


class Tally:
    """In each text, the first word to name a label counts as NAME, and each other word for it as HINT."""

    def __init__(self, naming: Sequence[Lexicon], hinting: Sequence[Lexicon], weights: Weights) -> None:
        self._naming, self._hinting, self._weights = naming, hinting, weights
        self._scores = lru_cache(REMEMBERED_TEXTS)(self._scores_in)

    def of(self, clause: Clause) -> defaultdict[str, float]:
        total: defaultdict[str, float] = defaultdict(float)
        for text, weight in self._texts(clause):
            for label, score in self._scores(text):
                total[label] += score * weight
        return total

    def _scores_in(self, text: str) -> list[tuple[str, int]]:
        named = [label for lexicon in self._naming for label in lexicon.find(text)]
        hinted = [label for lexicon in self._hinting for label in lexicon.find(text)]
        return [(label, HINT) for label in named + hinted] + [(label, NAME - HINT) for label in dict.fromkeys(named)]

    def _texts(self, clause: Clause) -> Iterator[tuple[str, float]]:
        yield clause.text, self._weights.own
        if clause.lead_in:
            yield clause.lead_in, self._weights.lead_in
        if clause.cell and clause.cell.heading and clause.cell.heading != clause.lead_in:
            yield clause.cell.heading, self._weights.outer_heading
        for depth, heading in enumerate(reversed(clause.section)):
            yield heading, self._weights.outer_heading if depth else self._weights.heading
