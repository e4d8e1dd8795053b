"""Checks a call. A refusal says how to correct it, and never repeats a value, which can be a private name."""

from collections.abc import Mapping
from datetime import date

from answers.calculations.declaration import ENDS, PERIOD, Calculation
from answers.calculations.periods import FORMS, days_of
from schemas.errors import BadInputError
from schemas.tables import Cell

NOTHING = ("", "null", "None")  # as models write that they leave something out


def checked(calculation: Calculation, arguments: Mapping[str, object]) -> dict[str, Cell]:
    """A value for each name in the SQL."""
    given = {name: text for name, value in arguments.items() if (text := _written(name, value)) not in NOTHING}
    taken = [*(PERIOD if calculation.period else ()), *calculation.parameters]
    faults = [f"There is no parameter {name[:40]!a}." for name in given if name not in taken][:5]
    values: dict[str, Cell] = {}
    for name, parameter in calculation.parameters.items():
        try:
            values[name] = parameter.read(given.get(name))
        except ValueError:
            faults.append(f"{name} must be {'' if name in given else 'given, as '}{parameter.expected}.")
    try:
        values |= _period(given, calculation.period == "required") if calculation.period else {}
    except ValueError as fault:
        faults.append(str(fault))
    if faults:
        raise BadInputError(f"{' '.join(faults)} {calculation.name} takes: {', '.join(taken) or 'nothing'}.")
    return values


def _written(name: str, value: object) -> str:
    if isinstance(value, list) and len(value) <= 1:
        value = value[0] if value else None
    if isinstance(value, list | dict):
        raise BadInputError(f"{name[:40]!a} must be one value. Run the calculation once for each.")
    return str(value).strip()


def _period(given: Mapping[str, str], required: bool) -> dict[str, Cell]:
    days = {name: _days(name, given[name]) for name in PERIOD if name in given}
    starts, ends = ({days[name][side] for name in ("period", end) if name in days} for side, end in enumerate(ENDS))
    if len(starts) > 1 or len(ends) > 1:
        raise ValueError("Give either period, or since and until.")
    since, until = min(starts, default=None), min(ends, default=None)
    if required and not (since and until):
        raise ValueError(f"Give period, or both since and until, as {FORMS}.")
    if since and until and since > until:
        raise ValueError("since must not be later than until.")
    return {"since": since, "until": until}


def _days(name: str, written: str) -> tuple[date, date]:
    try:
        return days_of(written)
    except ValueError:
        raise ValueError(f"{name} must be {FORMS}.") from None
