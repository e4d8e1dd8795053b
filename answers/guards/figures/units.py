"""What a column's numbers count, and whether a figure counts the same."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from answers.guards.figures.words import NEAR, PATTERNS, WORDS
from jobs.numbers import Figure, Unit, read_figures
from jobs.numbers.figure import ONE
from jobs.numbers.tokens import fold

CURRENCY = "(?<![a-zåäöа-я])(?:{})".format(
    "|".join(f"(?P<{code}>{words})" for code, words in WORDS["currencies"].items())
)
ANY_CURRENCY, CURRENCY_BEFORE = re.compile(CURRENCY), re.compile(rf"{CURRENCY} ?\Z")
CURRENCY_AFTER = re.compile(rf"\.? ?(?:us |swedish |svenska )?{CURRENCY}")


class Measure(NamedTuple):
    """`kinds` are those that a figure for it may state. None is a figure with no unit."""

    kinds: frozenset[Unit | None]
    scale: Decimal = ONE
    currency: str | None = None

    def fits(self, kind: Unit | None, currency: str | None) -> bool:
        return kind in self.kinds and (not currency or self.currency in (None, currency))


ANYTHING = Measure(frozenset({None, *Unit}))
COUNT = Measure(frozenset({None, Unit.MEASURE, Unit.TIME}))


@lru_cache(1000)
def measure_of(unit: str | None, heading: str) -> Measure:
    """From a unit as an operator writes it: %, tkr, SEK million, млн руб., 千円."""
    if not unit:
        return ANYTHING if PATTERNS["share_column"].search(fold(heading)) else Measure(COUNT.kinds | {Unit.MONEY})
    unit = fold(unit)
    ones = [
        read_figures(f"1{gap}{words}", language)[0]
        for language, gap in (("sv", " "), ("en", " "), ("ru", " "), ("ja", ""))
        for words in (unit, *unit.split())
        if not words[0].isdigit()
    ]
    lettered = [
        Decimal(scale) for name, scale in (("thousands", 10**3), ("millions", 10**6)) if PATTERNS[name].search(unit)
    ]
    scale = max([ONE, *lettered, *(one.value for one in ones)])
    if currency := ANY_CURRENCY.search(unit):
        return Measure(frozenset({None, Unit.MONEY}), scale, currency.lastgroup)
    kind = next((one.unit for one in ones if one.unit), None)
    return Measure(frozenset({None, kind}) if kind else COUNT.kinds, scale)


def currency_of(figure: Figure, text: str) -> str | None:
    start, end = figure.span
    found = (
        ANY_CURRENCY.search(text, start, end)
        or CURRENCY_BEFORE.search(text, max(start - NEAR, 0), start)
        or CURRENCY_AFTER.match(text, end)
    )
    return found.lastgroup if found else None
