"""A figure: a number in a text, with its precision, its unit and the other ways in which it may be read."""

from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from enum import StrEnum, auto
from typing import NamedTuple

from schemas.results import Span

# No sum or product is rounded or overflows here, however long its digits. A division must use another context.
EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
ONE = Decimal(1)


class Unit(StrEnum):
    """Kinds that never stand for each other, in the order in which they are looked for."""

    SHARE = auto()
    POINTS = auto()
    PERCENT = auto()
    PER_MILLE = auto()
    MONEY = auto()
    TIME = auto()
    MEASURE = auto()


class Reading(NamedTuple):
    value: Decimal
    precision: Decimal = ONE
    unit: Unit | None = None

    @property
    def bounds(self) -> tuple[Decimal, Decimal]:
        """Honest rounding is half a unit of the last digit stated."""
        half = EXACT.multiply(self.precision, Decimal("0.5"))
        return EXACT.subtract(self.value, half), EXACT.add(self.value, half)


class Figure(NamedTuple):
    """`precision` is one unit of the last digit stated. `also` holds other honest readings, as 25% for a quarter."""

    text: str
    span: Span
    value: Decimal
    precision: Decimal
    unit: Unit | None = None
    also: tuple[Reading, ...] = ()

    @property
    def readings(self) -> tuple[Reading, ...]:
        return (Reading(self.value, self.precision, self.unit), *self.also)

    def or_else(self, *readings: Reading) -> "Figure":
        return self._replace(also=self.also + readings)


def share(part: Decimal, whole: Decimal) -> tuple[Reading, Reading]:
    """As a fraction and in percent. People say "a third" of anything within a twentieth of it."""
    value = Context(prec=12, Emax=MAX_EMAX, Emin=MIN_EMIN).divide(part, whole)
    return Reading(value, abs(value).scaleb(-1), Unit.SHARE), Reading(value * 100, abs(value) * 10, Unit.PERCENT)
