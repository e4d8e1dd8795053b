"""The guards, for a text that was written elsewhere."""

import re
from decimal import Decimal

from jobs.numbers import Evidence, read_figures
from schemas.calls import MisstepKind
from schemas.sources import Source
from schemas.verify import Number, Original, Submitted, Verified

BRACKETS = re.compile(r"(?<=\[)[^\[\]]++(?=\])")
MOST_DIGITS = 1000  # Python refuses to print a much longer integer


def verify(item: Submitted) -> Verified:
    if item.sources is not None:
        return _against_sources(item.text, item.sources)
    language = item.language or ""
    missing = set(Evidence.from_values(item.values or [], language).unsupported(item.text))
    figures = read_figures(item.text, language)
    numbers = [Number(text=one.text, value=_exactly(one.value), supported=one not in missing) for one in figures]
    return Verified(ok=not missing, numbers=numbers)


def _against_sources(text: str, originals: list[Original]) -> Verified:
    """A caller's ids stay out of the register, where an id such as 7 would make a citation of every 7."""
    # These are slow to import, and a check of values needs none of them.
    from answers.guards.drafts import check
    from answers.guards.register import Register

    register = Register()
    numbers = {}
    for place, original in enumerate(originals):
        source = Source(id=f"submitted:{place}#0", document_id=f"submitted:{place}", text=original.text)
        numbers[original.id] = str(register.show(source))
    numbered = BRACKETS.sub(lambda cited: ",".join(numbers.get(id, id) for id in re.split(", ?", cited[0])), text)
    verdict = check(numbered, register, "", None)
    faults = [one.detail for one in verdict.missteps if one.kind != MisstepKind.UNSUPPORTED_SENTENCE]
    doubted = [verdict.text[start:end] for start, end in verdict.unsupported]
    return Verified(ok=not faults, faults=faults, unsupported=doubted)


def _exactly(value: Decimal) -> int | float | str:
    if value == value.to_integral_value() and value.adjusted() < MOST_DIGITS:
        return int(value)
    return float(value) if Decimal(str(float(value))) == value else f"{value:f}"
