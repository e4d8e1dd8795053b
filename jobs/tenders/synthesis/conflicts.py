"""Places where two files give different figures for one thing: a known subject, or what they say in the same words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from textwrap import shorten
from typing import NamedTuple

from more_itertools import map_reduce

from jobs.tenders.synthesis.alike import group_alike, wording_of
from jobs.tenders.synthesis.statements import Mention, Statement, note
from jobs.tenders.synthesis.subjects import lots_of, subjects_of
from jobs.tenders.synthesis.vocabulary import REVISING
from jobs.tenders.traits.figures import without
from schemas.tenders import Conflict, FileType, PackClause

LONGEST_SUBJECT = 80
DAY_LENGTH = len("2027-01-15")


class Place(NamedTuple):
    clause: PackClause
    mention: Mention


def find_conflicts(statements: Sequence[Statement], types: Mapping[str, FileType]) -> list[Conflict]:
    conflicts, reported = [], set()
    for subject, places in (*_by_subject(statements), *_by_wording(statements)):
        for scale in map_reduce(places, lambda place: place.mention.value.scale).values():
            differing = _differing([place for place in scale if _is_certain(place)], types)
            if not reported.issuperset(keys := {(clause.id, mention.value.scale) for clause, mention in differing}):
                reported |= keys
                notes = (note(mention.figure.text, clause) for clause, mention in differing)
                conflicts.append(Conflict(subject, list(dict.fromkeys(notes))))
    return conflicts


def _by_subject(statements: Sequence[Statement]) -> Iterator[tuple[str, list[Place]]]:
    places = defaultdict(list)
    for statement in statements:
        for mention, subject in subjects_of(statement):
            places[subject].append(Place(statement.clause, mention))
    yield from places.items()


def _by_wording(statements: Sequence[Statement]) -> Iterator[tuple[str, list[Place]]]:
    for group in group_alike([wording_of(statement.clause, with_figures=False) for statement in statements]):
        first = statements[group[0]].clause
        if first.file != statements[group[-1]].clause.file:
            subject = shorten(without(first.text, (*first.amounts, *first.dates)), LONGEST_SUBJECT, placeholder="…")
            for alike in map_reduce((statements[index] for index in group), lambda one: tuple(lots_of(one))).values():
                yield subject, [Place(one.clause, mention) for one in alike for mention in one.mentions]


def _is_certain(place: Place) -> bool:
    """A week, a month or a day with no year may well agree with any day."""
    measure, _, size = place.mention.value
    return measure != "date" or len(str(size)) >= DAY_LENGTH


def _differing(places: list[Place], types: Mapping[str, FileType]) -> list[Place]:
    """None if the files agree. One may give only some of another's figures, but an amendment may add no new one."""
    times = {
        str(size)[:DAY_LENGTH]: size for size in (place.mention.value.size for place in places) if "T" in str(size)
    }
    sizes = [times.get(str(place.mention.value.size), place.mention.value.size) for place in places]
    by_file = map_reduce(zip(places, sizes, strict=True), lambda pair: pair[0].clause.file, lambda pair: pair[1], set)
    originals = [stated for file, stated in by_file.items() if types.get(file) not in REVISING]
    fullest = max(originals or by_file.values(), key=len, default=set())
    if all(stated <= fullest for stated in by_file.values()):
        return []
    agreed = set.intersection(*by_file.values())
    unsettled = {file: stated - agreed or stated for file, stated in by_file.items()}
    return [place for place, size in zip(places, sizes, strict=True) if size in unsettled[place.clause.file]]
