"""The pack's requirements by the numbers and titles that they stand under."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import chain, groupby, islice
from operator import attrgetter

from jobs.tenders.synthesis.references import PART, Reference, annex_of, plain_number
from jobs.tenders.synthesis.vocabulary import PATTERNS, WORDS, stems
from jobs.tenders.traits.lexicon import REMEMBERED_TEXTS, spaced
from schemas.tenders import FileType, PackClause

FILES = WORDS.lexicon("files")
NUMBERED = re.compile(
    rf"(?:(?:(?P<row>{PATTERNS['row']})|{PATTERNS['chapter']}|{PATTERNS['part']})\.? ?(?:nr\.? )?)?"
    rf"(?P<number>{PART}|(?-i:[A-Z])(?=[.):]| [-–]))[.):]?",
    re.IGNORECASE,
)
CLAUSES_COMPARED = 50
MOST_FILES = 100
TELLING_LENGTH = 9
LONGEST_TITLE = 20


class Bearer(Enum):
    """What has a number. "Section 7" most likely means a heading, and "requirement 7" a row."""

    HEADING = auto()
    PARAGRAPH = auto()
    ROW = auto()


@dataclass
class Part:
    file: str
    bearer: Bearer
    annexes: frozenset[str]
    clauses: list[PackClause] = field(default_factory=list)

    @cached_property
    def requirements(self) -> list[str]:
        return [clause.id for clause in self.clauses if clause.found_by]

    @cached_property
    def names(self) -> frozenset[str]:
        """The words of its file's name and of its chapter's title."""
        return stems(f"{self.file.rpartition('/')[2]} {self.clauses[0].section.partition(' > ')[0]}")

    def likeness(self, words: frozenset[str]) -> float:
        """A long part shares some words with anything."""
        return len(words & self._words) / math.log(len(self._words) + math.e)

    @cached_property
    def _words(self) -> frozenset[str]:
        return stems(" ".join([self.clauses[0].section, *(clause.text for clause in self.clauses[:CLAUSES_COMPARED])]))


class Outline:
    def __init__(self, clauses: Sequence[PackClause], types: Mapping[str, FileType]) -> None:
        self._types = types
        self._parts: dict[str, dict[tuple[str, Bearer, frozenset[str]], Part]] = defaultdict(dict)
        for file, of_file in groupby(clauses, attrgetter("file")):
            sections = [list(under) for _, under in groupby(of_file, attrgetter("section"))]
            annex = annex_of(file.rpartition("/")[2]) or annex_of(sections[0][0].text[:LONGEST_TITLE])
            for section in sections:
                self._add(section, annex)

    def titled(self, title: str) -> list[str]:
        parts = self._parts.get(spaced(title), {})
        return [id for part in parts.values() for id in part.requirements] if len(parts) == 1 else []

    def numbered(self, reference: Reference, words: frozenset[str]) -> list[str]:
        """Of several parts with the number, the one in the file that is named, or else the one most like `words`."""
        parts = list(islice(self._parts.get(reference.number, {}).values(), MOST_FILES))
        if reference.annex:
            parts = [part for part in parts if reference.annex in part.annexes] or [p for p in parts if not p.annexes]
        types = FILES.labels(reference.near)
        near = {word for word in stems(reference.near) if len(word) >= TELLING_LENGTH}
        meant = Bearer.ROW if reference.is_row else Bearer.HEADING

        def fit(part: Part) -> tuple[float, ...]:
            type = self._types.get(part.file)
            is_meant = part.bearer == meant or ("." in reference.number and not reference.is_row)
            named = len(near & part.names) + (type in types)
            return is_meant, named, part.likeness(words), type == FileType.TENDER_DOCUMENT, len(part.clauses)

        return max(parts, key=fit).requirements if parts else []

    def _add(self, section: list[PackClause], files_annex: str | None) -> None:
        """An annex is a file of its own, or a part of a larger one."""
        headings = section[0].section.split(" > ")
        annexes = frozenset(filter(None, [files_annex, *map(_annex_of_heading, headings)]))
        for name, bearer, clauses in _named_runs(headings, section):
            key = section[0].file, bearer, annexes
            self._parts[name].setdefault(key, Part(*key)).clauses += clauses


def _named_runs(headings: list[str], section: list[PackClause]) -> Iterator[tuple[str, Bearer, list[PackClause]]]:
    """The section under each name of its headings, and then its rows and paragraphs under their own."""
    above = dict.fromkeys(chain.from_iterable(map(_names_of_heading, headings)))
    yield from ((name, bearer, section) for name, bearer in above)
    for _, sentences in groupby(section, lambda clause: clause.cell.row_id if clause.cell else clause.paragraph):
        unit = list(sentences)
        yield from ((*named, unit) for named in _names_of_unit(unit[0]) if named not in above)


@lru_cache(REMEMBERED_TEXTS)
def _annex_of_heading(heading: str) -> str | None:
    return annex_of(heading[:LONGEST_TITLE])


@lru_cache(REMEMBERED_TEXTS)
def _names_of_heading(heading: str) -> list[tuple[str, Bearer]]:
    if not (match := NUMBERED.match(heading)):
        return [(spaced(heading), Bearer.HEADING)]
    return [*_with_parents(match, Bearer.HEADING), (spaced(heading[match.end() :]), Bearer.HEADING)]


def _names_of_unit(first: PackClause) -> list[tuple[str, Bearer]]:
    """A row's or a paragraph's own number, also where it is typed as in "Requirement 12:"."""
    typed = NUMBERED.match(first.text)
    is_typed = typed and (typed["row"] or typed.end() == len(first.text))
    match = typed if is_typed else NUMBERED.match(first.number or "")
    if not match or first.is_heading:
        return []
    return list(_with_parents(match, Bearer.ROW if first.cell else Bearer.PARAGRAPH))


def _with_parents(match: re.Match[str], bearer: Bearer) -> Iterator[tuple[str, Bearer]]:
    number = plain_number(match["number"])
    yield number, Bearer.ROW if match["row"] else bearer
    while number := number.rpartition(".")[0]:
        yield number, Bearer.HEADING
