"""Whether a claim gives each of a table's figures to its own row and column."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from answers.guards.figures.facts import TOTAL, Facts, Place
from answers.guards.figures.words import PATTERNS, precedes
from jobs.numbers import Figure
from schemas.results import Span

LONGEST_UNIT = 12


class Label(NamedTuple):
    """A mention of the rows that have some value in a column."""

    span: Span
    column: int
    rows: frozenset[int]


class Found(NamedTuple):
    figure: Figure
    places: frozenset[Place]

    @property
    def columns(self) -> set[int]:
        return {place.column for place in self.places}

    def within(self, rows: frozenset[int]) -> "Found":
        return self._replace(places=frozenset(place for place in self.places if place.row in rows))


class Attribution:
    """A figure belongs to the labels of its clause, in their order if they are as many, or else to a neighbour's."""

    def __init__(self, written: str, text: str, facts: Facts, labels: list[Label], found: list[Found]) -> None:
        self._text, self._facts, self._labels, self._found = text, facts, sorted(labels), found
        self._headings = [
            (span, set(columns))
            for span, columns in facts.headings.find(written)
            if not any(label.span.overlaps(span) for label in labels)
        ]
        self._breaks = list(self._clause_breaks())
        self._totals = {self._clause(Span(*word.span())) for word in PATTERNS["total"].finditer(text)}

    def misplaced(self) -> Iterator[Figure]:
        for found in self._found:
            if not (self._in_its_row(found) and self._in_its_column(found)):
                yield found.figure

    def _in_its_row(self, found: Found) -> bool:
        if not self._labels:
            has_total = any(self._facts.has_total(column) for column in found.columns)
            said_total = self._clause(found.figure.span) in self._totals and len(self._peers(found)) == 1
            return not (has_total and said_total) or bool(found.within(frozenset({TOTAL})).places)
        narrowed = found
        for column in {label.column for label in self._labels}:
            if (rows := self._rows_for(found, [label for label in self._labels if label.column == column])) is not None:
                narrowed = narrowed.within(rows)
        return bool(narrowed.places)

    def _rows_for(self, found: Found, labels: list[Label]) -> frozenset[int] | None:
        """The rows that one column's labels allow a figure, or None if they say nothing of it."""
        clause, peers = self._clause(found.figure.span), self._peers(found)
        if not (own := [label for label in labels if self._clause(label.span) == clause]):
            return self._rows_nearby(found, labels)
        if len(own) == len(peers) > 1:
            return self._rows([own[peers.index(found)]])
        if len(peers) > len(own) and all(any(peer.within(one.rows).places for peer in peers) for one in own):
            return None
        return self._rows(own) | ({TOTAL} if precedes("part_of", self._text, found.figure.span.start) else set())

    def _rows_nearby(self, found: Found, labels: list[Label]) -> frozenset[int] | None:
        """For a clause that names none: "North, ahead of South, sold 5", and "With 5, North was best"."""
        clause, peers = self._clause(found.figure.span), self._peers(found)
        before = [label for label in labels if self._clause(label.span) < clause]
        is_bare = all(self._clause(label.span) != clause for label in self._labels)
        if is_bare and before and self._has_own_figure(before[-1], found):
            return None
        if is_bare and not before and self._is_spoken_for(labels[0], found):
            return None
        waiting = [label for label in before if not self._has_own_figure(label, found)]
        if is_bare and len(waiting) == len(peers) > 1:
            return self._rows([waiting[peers.index(found)]])
        near = {self._clause(label.span) for label in (*waiting, *before[-1:], *labels[len(before) :][:1])}
        rows = self._rows([label for label in labels if self._clause(label.span) in near])
        return rows | ({TOTAL} if clause in self._totals or not before else set())

    def _is_spoken_for(self, label: Label, found: Found) -> bool:
        """Then the figure's own row goes by another name: "The best region sold 5, and South 4"."""
        beside = (other for other in self._found if self._clause(other.figure.span) == self._clause(label.span))
        has_figure = any(other.within(label.rows).columns & found.columns for other in beside)
        return has_figure or precedes("compared", self._text, label.span.start)

    def _has_own_figure(self, label: Label, found: Found) -> bool:
        """If it has, a later one may be a comparison, as in "February sold 5, up from 4"."""
        return any(
            other.within(label.rows).columns & found.columns
            for other in self._found
            if self._clause(label.span) <= self._clause(other.figure.span) < self._clause(found.figure.span)
        )

    def _rows(self, labels: Sequence[Label]) -> frozenset[int]:
        rows = frozenset[int]().union(*(label.rows for label in labels))
        return rows | {TOTAL} if len(rows) == len(self._facts.table.rows) else rows

    def _peers(self, found: Found) -> list[Found]:
        return [other for other in self._beside(found) if other.columns & found.columns]

    def _beside(self, found: Found) -> list[Found]:
        clause = self._clause(found.figure.span)
        return [other for other in self._found if self._clause(other.figure.span) == clause]

    def _in_its_column(self, found: Found) -> bool:
        clause, beside = self._clause(found.figure.span), self._beside(found)
        named = [columns for span, columns in self._headings if self._clause(span) == clause]
        if len(named) == len(beside):
            named = named[beside.index(found) :][:1]
        elif len(named) < len(beside) and all(any(one.columns & columns for one in beside) for columns in named):
            return True
        if not named or any(columns & found.columns for columns in named):
            return True
        # A unit that no named column has shows what is meant: "the orders were worth 100 kronor".
        units = {self._facts.table.columns[column].unit for columns in named for column in columns}
        return bool(found.figure.unit) and all(self._facts.table.columns[c].unit not in units for c in found.columns)

    def _clause(self, span: Span) -> int:
        return bisect_right(self._breaks, span.start)

    def _clause_breaks(self) -> Iterator[int]:
        """None lies inside a label or a figure, or in a list of either: "North and South sold 5 and 4"."""
        labels, figures = [label.span for label in self._labels], [found.figure.span for found in self._found]
        headings = [span for span, _ in self._headings]
        whole = [*labels, *figures, *self._lists(labels), *self._lists(headings), *self._lists(figures, LONGEST_UNIT)]
        for found in PATTERNS["clause_break"].finditer(self._text):
            if not any(span.overlaps(Span(*found.span())) for span in whole):
                yield found.end()

    def _lists(self, spans: list[Span], unit: int = 0) -> Iterator[Span]:
        named = [*(label.span for label in self._labels), *(span for span, _ in self._headings)] if unit else []
        for first, second in pairwise(spans):
            gap = Span(first.end, second.start)
            starts = range(gap.start, min(gap.start + unit, gap.end) + 1)
            is_list = any(PATTERNS["listing"].fullmatch(self._text, start, gap.end) for start in starts)
            if is_list and not any(map(gap.overlaps, named)):
                yield gap
