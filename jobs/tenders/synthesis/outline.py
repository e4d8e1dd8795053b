"""The pack's requirements by the numbers and titles that they stand under."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter

from jobs.tenders.synthesis.references import PART, Reference, annex_of, plain_number
from jobs.tenders.synthesis.vocabulary import PATTERNS, WORDS, stems
from jobs.tenders.traits.lexicon import spaced
from schemas.tenders import FileType, PackClause

FILES = WORDS.lexicon("files")
NUMBERED = re.compile(
    rf"(?:(?P<row>{PATTERNS['row']})\.? ?(?:nr\.? )?|{PATTERNS['part']}\.? ?)?(?P<number>{PART}|(?-i:[A-Z])(?=[.):]| [-–]))[.):]?",
    re.IGNORECASE,
)
CLAUSES_COMPARED = 50
MOST_FILES = 30


class Bearer(IntEnum):
    """What has a number. "Section 7" means the earliest of these that exists, and "requirement 7" the last."""

    HEADING = auto()
    PARAGRAPH = auto()
    ROW = auto()


@dataclass
class Part:
    file: str
    bearer: Bearer
    clauses: list[PackClause] = field(default_factory=list)

    @cached_property
    def requirements(self) -> list[str]:
        return [clause.id for clause in self.clauses if clause.found_by]

    @cached_property
    def words(self) -> frozenset[str]:
        return stems(" ".join([self.clauses[0].section, *(clause.text for clause in self.clauses[:CLAUSES_COMPARED])]))

    @cached_property
    def annexes(self) -> set[str | None]:
        """An annex is a file of its own, or a part of a larger one."""
        return set(map(annex_of, [self.file.rpartition("/")[2], *self.clauses[0].section.split(" > ")]))


class Outline:
    def __init__(self, clauses: Sequence[PackClause], types: Mapping[str, FileType]) -> None:
        self._types = types
        self._parts: dict[str, dict[tuple[str, Bearer, str | None], Part]] = defaultdict(dict)
        self._name_words = cache(lambda file: stems(file.rpartition(".")[0]))
        self._titles: dict[str, str | None] = {}
        for (file, section), under in groupby(clauses, attrgetter("file", "section")):
            self._add(file, section.split(" > "), list(under))

    def titled(self, title: str) -> list[str]:
        parts = self._parts.get(spaced(title), {})
        return [id for part in parts.values() for id in part.requirements] if len(parts) == 1 else []

    def numbered(self, reference: Reference, words: frozenset[str]) -> list[str]:
        """Of several parts with the number, the one in the file that is named, or else the one most like `words`."""
        parts = list(self._parts.get(reference.number, {}).values())
        if reference.annex and any(reference.annex in part.annexes for part in parts):
            parts = [part for part in parts if reference.annex in part.annexes]
        elif reference.annex:
            parts = [part for part in parts if self._titles[part.file] == reference.annex] or [
                part for part in parts if part.annexes == {None} and not self._titles[part.file]
            ]
        types, near = FILES.labels(reference.near), stems(reference.near)

        def fit(part: Part) -> tuple[object, ...]:
            type = self._types.get(part.file)
            is_named = type in types or bool(near & self._name_words(part.file) & self._telling)
            is_kind = (
                part.bearer == Bearer.ROW
                if reference.is_row
                else part.bearer == Bearer.HEADING or "." in reference.number
            )
            shared = len(words & part.words) / len(part.words | {""}) ** 0.25
            return is_named, is_kind, shared, type == FileType.TENDER_DOCUMENT, len(part.clauses)

        return max(parts[:MOST_FILES], key=fit).requirements if parts else []

    @cached_property
    def _telling(self) -> set[str]:
        """The long words that only one file has in its name."""
        words = [word for file in self._titles for word in self._name_words(file) if len(word) > 7]
        return {word for word, same in groupby(sorted(words)) if len(list(same)) == 1}

    def _add(self, file: str, headings: list[str], clauses: list[PackClause]) -> None:
        if file not in self._titles:
            self._titles[file] = annex_of(clauses[0].text[:40])
        annex = next(filter(None, map(annex_of, headings)), None)
        above = dict(name for heading in headings for name in _names_of_heading(heading))
        for _, sentences in groupby(clauses, lambda clause: clause.cell[:2] if clause.cell else clause.paragraph):
            unit = list(sentences)
            own = {} if unit[0].is_heading else dict(_names_of_unit(unit))
            for name, bearer in (own | above).items():
                self._parts[name].setdefault((file, bearer, annex), Part(file, bearer)).clauses.extend(unit)


def _names_of_heading(heading: str) -> Iterator[tuple[str, Bearer]]:
    match = NUMBERED.match(heading)
    if match:
        yield from _with_parents(plain_number(match["number"]), Bearer.ROW if match["row"] else Bearer.HEADING)
    yield spaced(heading[match.end() if match else 0 :]), Bearer.HEADING


def _names_of_unit(unit: list[PackClause]) -> Iterator[tuple[str, Bearer]]:
    """A row's or a paragraph's own number, also where it is typed as in "Requirement 12:"."""
    first = unit[0]
    match = NUMBERED.match(first.number or "") or NUMBERED.match(first.text)
    if match and (first.number or match["row"] or match.end() == len(first.text)):
        yield from _with_parents(
            plain_number(match["number"]), Bearer.ROW if match["row"] or first.cell else Bearer.PARAGRAPH
        )


def _with_parents(number: str, bearer: Bearer) -> Iterator[tuple[str, Bearer]]:
    yield number, bearer
    while number := number.rpartition(".")[0]:
        yield number, Bearer.HEADING
