"""Places where two files give different figures for one thing: a known subject, or what they say in the same words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from textwrap import shorten
from typing import NamedTuple

from more_itertools import map_reduce

from jobs.tenders.file_types import REVISING
from jobs.tenders.synthesis.alike import group_alike, wording_of
from jobs.tenders.synthesis.statements import DAY_LENGTH, Mention, Statement, figures_of, names_a_day, note
from jobs.tenders.synthesis.subjects import lots_of, subject_of
from jobs.tenders.traits.dates import dates_in
from jobs.tenders.traits.figures import without
from schemas.tenders import Conflict, FileType, PackClause

LONGEST_SUBJECT = 80


class Place(NamedTuple):
    clause: PackClause
    mention: Mention

    @property
    def size(self) -> Decimal | str | None:
        return self.mention.value.size

    def read_as(self, size: str | None) -> "Place":
        return Place(self.clause, self.mention._replace(value=self.mention.value._replace(size=size)))


def find_conflicts(statements: Sequence[Statement], types: Mapping[str, FileType]) -> list[Conflict]:
    conflicts = []
    reported: set[tuple[str, str]] = set()
    for subject, places in (*_by_subject(statements), *_by_wording(statements)):
        for scale in map_reduce(places, lambda place: place.mention.value.scale).values():
            differing = _differing(_as_days(scale) if scale[0].mention.value.measure == "date" else scale, types)
            if not reported.issuperset(keys := {(clause.id, mention.value.scale) for clause, mention in differing}):
                reported |= keys
                notes = (note(mention.figure.text, clause) for clause, mention in differing)
                conflicts.append(Conflict(subject, list(dict.fromkeys(notes))))
    return conflicts


def _by_subject(statements: Sequence[Statement]) -> Iterator[tuple[str, list[Place]]]:
    places = defaultdict(list)
    for statement in statements:
        for mention in statement.mentions:
            if subject := subject_of(mention, statement):
                places[subject].append(Place(statement.clause, mention))
    yield from places.items()


def _by_wording(statements: Sequence[Statement]) -> Iterator[tuple[str, list[Place]]]:
    """One clause may have a few words more. A word in another's place is often why the figure differs."""
    wordings = [wording_of(statement.clause, with_figures=False) for statement in statements]
    for group in group_alike(wordings):
        words, first = wordings[group[0]].words, statements[group[0]].clause
        alike = [statements[at] for at in group if words <= wordings[at].words or words >= wordings[at].words]
        if first.file != alike[-1].clause.file:
            subject = shorten(without(first.text, figures_of(first)), LONGEST_SUBJECT, placeholder="…")
            for of_lot in map_reduce(alike, lambda statement: lots_of(statement.clause)).values():
                yield subject, [Place(one.clause, mention) for one in of_lot for mention in one.mentions]


def _as_days(places: list[Place]) -> list[Place]:
    """A date that gives no year or no time agrees with the others in that. A week or a month agrees with any."""
    year = next((int(str(place.size)[:4]) for place in places if place.size), None)
    dated = [place if place.size else _in_year(place, year) for place in places]
    days = [place for place in dated if names_a_day(place.mention.value)]
    timed = [(place.clause.file, str(place.size)) for place in days if "T" in str(place.size)]
    times = {(within, size[:DAY_LENGTH]): size for file, size in timed for within in (file, "")}
    return [
        place.read_as(times.get((place.clause.file, size)) or times.get(("", size), size))
        for place in days
        if (size := str(place.size))
    ]


def _in_year(place: Place, year: int | None) -> Place:
    """Read as English, a date whose day and month may change places stays open."""
    return place.read_as(next((date.value for date in dates_in(place.mention.figure.text, "en", year)), None))


def _differing(places: list[Place], types: Mapping[str, FileType]) -> list[Place]:
    """Empty if the files agree. One may give only some of another's figures, but an amendment may add no new one."""
    by_file = map_reduce(places, lambda place: place.clause.file, lambda place: place.size, set)
    originals = [stated for file, stated in by_file.items() if types.get(file) not in REVISING]
    fullest = max(originals or by_file.values(), key=len, default=set())
    if all(stated <= fullest for stated in by_file.values()):
        return []
    agreed = set.intersection(*by_file.values())
    unsettled = {file: stated - agreed or stated for file, stated in by_file.items()}
    return [place for place in places if place.size in unsettled[place.clause.file]]
