"""Which calculation a question asks for, and with what arguments."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile
from operator import eq

from answers.builtin.periods import Days, read_period
from answers.builtin.question import named_packs, named_parties
from answers.builtin.wording import WORD, Wording, whole, wording_for
from answers.calculations import Calculation
from jobs.terms.words import UNSPACED, fold

SHORTEST_STEM, LONGEST_ENDING = 4, 4


@dataclass
class Request:
    """`rest` is what neither the arguments nor the calculation's own words account for."""

    calculation: Calculation
    rest: str
    weight: int = 0
    arguments: dict[str, object] = field(default_factory=dict)
    not_applied: list[str] = field(default_factory=list)

    @property
    def missing(self) -> list[str]:
        needed = [name for name, parameter in self.calculation.parameters.items() if parameter.required]
        missing = [name for name in needed if name not in self.arguments]
        lacks_period = self.calculation.period == "required" and not {"since", "until"} <= self.arguments.keys()
        return ["period", *missing] if lacks_period else missing


def requests(
    asked: str, wording: Wording, calculations: Iterable[Calculation], packs: list[str], today: date
) -> list[Request]:
    """For the calculations that the question has most words in common with."""
    days, undated = read_period(asked, wording, today)
    negated = [found[0] for found in whole(wording.lists["negation"]).finditer(undated)]
    plain = whole(wording.lists["negation"]).sub(" ", undated)
    found = [Request(calculation, plain, not_applied=[*negated]) for calculation in calculations]
    for request in found:
        _take_period(request, days, _difference(asked, undated), today)
        _take_conventional(request, wording, packs)
        _take_declared(request)
        _take_own_words(request, wording)
    most = max((request.weight for request in found), default=0)
    best = [request for request in found if most and request.weight == most]
    return sorted(best, key=lambda request: (len(request.missing), len(request.arguments)))


def take(text: str, phrase: str) -> str | None:
    """The text without the phrase, if it has each of its words in some form."""
    for wanted in (words := WORD.findall(phrase)):
        if UNSPACED.match(wanted) and wanted in text:
            text = text.replace(wanted, " ")
        elif forms := {word for word in WORD.findall(text) if _is_form(word, wanted)}:
            text = whole("|".join(f"(?-i:{re.escape(form)})" for form in forms)).sub(" ", text)
        else:
            return None
    return text if words else None


def _is_form(word: str, of: str) -> bool:
    """A code of a letter or two must have its case: "what's" does not name the party S."""
    if len(of) < SHORTEST_STEM or not of.isalpha():
        return word == of or (len(of) > 2 and fold(word) == fold(of))
    shorter, longer = sorted((fold(word), fold(of)), key=len)
    stem = _shared_start(shorter, longer)
    return stem >= max(SHORTEST_STEM, len(shorter) - 1, len(longer) - LONGEST_ENDING)


def _take_period(request: Request, days: Days | None, written: str, today: date) -> None:
    if days and request.calculation.period:
        until = days.until or (today if request.calculation.period == "required" else None)
        request.arguments |= {name: day for name, day in (("since", days.since), ("until", until)) if day}
    elif days:
        request.not_applied.append(written)


def _difference(text: str, shortened: str) -> str:
    return text[_shared_start(text, shortened) : len(text) - _shared_start(text[::-1], shortened[::-1])]


def _shared_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def _take_conventional(request: Request, wording: Wording, packs: list[str]) -> None:
    """The parameters that the shipped calculations have: `about`, `party` and `pack`."""
    free = {name for name, parameter in request.calculation.parameters.items() if not parameter.choices}
    if "about" in free and (found := whole(wording.lists["about"]).search(request.rest)):
        request.arguments["about"] = " ".join(wording.telling(found["words"])) or found["words"]
        request.rest = request.rest.replace(found[0], " ")
    parties, rest = named_parties(request.rest, wording, list(wording.lists["parties"]))
    if "party" in free and len(parties) == 1:
        request.arguments["party"], request.rest = parties[0], rest
    elif parties:
        request.rest = " ".join([rest, *parties])
    named, patterns = named_packs(request.rest, packs, is_of_tenders=True)
    if "pack" in free and len(named) == 1:
        request.arguments["pack"], request.rest = named[0], whole("|".join(patterns)).sub(" ", request.rest)


def _take_declared(request: Request) -> None:
    """One of a parameter's choices, or a name or a number that follows the parameter's own name."""
    for name, parameter in request.calculation.parameters.items():
        named = {choice: rest for choice in parameter.choices if (rest := take(request.rest, str(choice))) is not None}
        stated = whole(rf"{re.escape(name).replace('_', '[_ ]')}[ =:]+(?P<value>(?-i:[A-ZÅÄÖ\d][\w.-]*\b ?)+)")
        if len(named) == 1:
            [(request.arguments[name], request.rest)] = named.items()
        elif not parameter.choices and name not in request.arguments and (found := stated.search(request.rest)):
            with suppress(ValueError):
                request.arguments[name] = parameter.read(found["value"].strip())
                request.rest = request.rest.replace(found[0], " ")


def _take_own_words(request: Request, wording: Wording) -> None:
    """What it counts weighs double. Its description and columns explain a word, but do not call for it."""
    calculation, empty = request.calculation, wording.words("filler", "counting") | wording_for("en").words("filler")
    title = [word for word in WORD.findall(calculation.title) if word.lower() not in empty]
    kinds = [wording.lists["kinds"][kind] for kind in calculation.kinds]
    is_of_its_kind = len(kinds) == 1 and bool(whole(kinds[0]).search(request.rest))
    request.weight += is_of_its_kind or any(take(request.rest, subject) is not None for subject in title[:1])
    has_persons = any(name == "speaker" or column.private for name, column in calculation.columns.items())
    request.weight += bool(request.weight and has_persons and whole(wording.lists["who"]).search(request.rest))
    for phrase in sorted([*calculation.keywords, *title], key=len, reverse=True):
        if (rest := take(request.rest, phrase)) is not None:
            request.rest, request.weight = rest, request.weight + 1
    titles = (column.title or name for name, column in calculation.columns.items())
    for word in WORD.findall(" ".join([calculation.description.partition(",")[0], *titles])):
        request.rest = take(request.rest, word) or request.rest
    for kind in kinds:
        request.rest = whole(kind).sub(" ", request.rest)
