"""Sums, percentages and periods. A number is an amount only with a unit, which keeps out all that merely names."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from jobs.numbers.grammar import Grammar
from jobs.numbers.tokens import fold
from jobs.tenders.traits.vocabulary import NEAR, PATTERNS, WORDS, names_a_part, number_words
from schemas.tenders import Amount

CURRENCIES = WORDS.patterns("currencies")
UNITS = CURRENCIES | WORDS.patterns("units")
CROWNS = {"sv": "SEK", "no": "NOK", "da": "DKK"}
SCALES = {"m": 1_000_000, "k": 1000, "t": 1000}  # as in MSEK, kSEK and tkr
MOST_DIGITS = 15


def _named(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{name}>{pattern})" for name, pattern in patterns.items())


UNIT_AFTER = re.compile(rf"{PATTERNS['before_unit']}*?(?:{_named(UNITS)})(?![^\W\d])")
CURRENCY_BEFORE = re.compile(rf"(?<![^\W\d])(?P<scale>[mkt](?=sek|nok|dkk|eur|usd|kr))?(?:{_named(CURRENCIES)})\.? ?\Z")
WORTH_READING = re.compile(rf"\d|{PATTERNS['spelled_unit']}")
RANGE = re.compile(rf" ?{PATTERNS['range']} ?")
NO_AMOUNT = re.compile(PATTERNS["no_amount"])


class Stated(NamedTuple):
    start: int
    end: int
    value: Decimal
    unit: str | None = None


def amounts_in(text: str, code: str) -> tuple[Amount, ...]:
    folded = fold(text)
    if not WORTH_READING.search(folded):
        return ()
    stated = list(_with_units(list(_once(_numbers(folded, code), folded)), folded))
    return tuple(
        Amount(text[start:end], f"{value.normalize():f}", _unit_name(unit, code))
        for start, end, value, unit in _once(_with_ranges(stated, folded), folded)
        if unit and not NO_AMOUNT.fullmatch(text, start, end)
    )


def _numbers(folded: str, code: str) -> Iterator[Stated]:
    for number in Grammar(folded, number_words(code)).numbers():
        if number.value.adjusted() < MOST_DIGITS:
            yield Stated(number.tokens[0].start, number.tokens[-1].end, number.value)


def _once(stated: Iterator[Stated], folded: str) -> Iterator[Stated]:
    """Joins what is said again in brackets: "fem (5)", "ten percent (10%)"."""
    last = next(stated, None)
    if last is None:
        return
    for one in stated:
        is_same = (last.value, last.unit) == (one.value, one.unit)
        if is_same and folded[last.end : one.start].strip() == "(" and folded.startswith(")", one.end):
            last = last._replace(end=one.end + 1)
        else:
            yield last
            last = one
    yield last


def _with_units(numbers: list[Stated], folded: str) -> Iterator[Stated]:
    taken = 0
    for start, end, value, _ in numbers:
        before = CURRENCY_BEFORE.search(folded, max(start - NEAR, taken), start)
        after = UNIT_AFTER.match(folded, end)
        if before and not (after and after.lastgroup in CURRENCIES and before.lastgroup == "kr"):
            scale = SCALES.get(before["scale"], 1)
            yield Stated(before.start(), taken := end, value * scale, before.lastgroup)
        elif after and not names_a_part(folded, start):
            yield Stated(start, taken := after.end(), value, after.lastgroup)
        else:
            yield Stated(start, end, value)


def _with_ranges(stated: list[Stated], folded: str) -> Iterator[Stated]:
    """The 3 of "3–5 miljoner kronor" takes the scale and the unit of the 5."""
    for low, high in pairwise(stated):
        is_range = high.unit and not low.unit and RANGE.fullmatch(folded, low.end, high.start)
        if is_range and 0 < low.value < high.value and not names_a_part(folded, low.start):
            scale = 1_000_000 if low.value < 1000 and high.value > low.value * 1_000_000 else 1
            yield Stated(low.start, high.end, low.value * scale, high.unit)
        else:
            yield low
    yield from stated[-1:]


def _unit_name(unit: str, code: str) -> str:
    return CROWNS.get(code, unit) if unit == "kr" else unit.replace("_", " ")
