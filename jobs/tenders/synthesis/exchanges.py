"""Pairs the bidders' questions with the buyer's answers. What an amendment says unasked is an answer with no question."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from more_itertools import map_reduce

from jobs.tenders.synthesis.vocabulary import PATTERNS, REVISING, WORDS
from schemas.tenders import FileType, PackClause

COLUMNS = WORDS.lexicon("columns")
NUMBER = r"(?:nr\.? ?|no\.? ?|#)?(?P<number>\d{1,4}(?:\.\d{1,2})?)"
MARK = re.compile(
    rf"""(?:(?P<first>\d{{1,4}})[.)]?\ )?\b
    (?:(?P<answer>{PATTERNS["answer"].replace(" ", "[ ]")})|(?P<notice>{PATTERNS["notice"].replace(" ", "[ ]")})
      |{PATTERNS["question"].replace(" ", "[ ]")})
    \ ?(?:{NUMBER.replace(" ", "[ ]").replace("#", "[#]")})?(?:\ \([^()]{{1,40}}\))?
    (?P<stop>\ ?:|[.)](?!\w)|\ [-–]\ |\Z|(?(number)\ (?-i:(?=[A-ZÅÄÖÆØ]))|\ (?=\d{{4}}-|\d\d\.\d\d\.)))\s*""",
    re.IGNORECASE | re.VERBOSE,
)
STAMP = re.compile(rf"(?:{PATTERNS['stamp']}\s*)++", re.IGNORECASE)
LONGEST_HEADING = 40
LONGEST_SIGNATURE = 60
OFTEN = 3


@dataclass(slots=True)
class Part:
    clauses: list[PackClause] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    _text: str | None = None

    def add(self, clause: PackClause, text: str) -> None:
        self.clauses.append(clause)
        self.pieces.append(text)

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = " ".join(filter(None, self.pieces))
        return self._text


@dataclass(slots=True)
class Exchange:
    """`reference` is what a column or a heading beside it says that it is about."""

    number: str | None = None
    question: Part = field(default_factory=Part)
    answer: Part = field(default_factory=Part)
    reference: str = ""


def find_exchanges(clauses: Sequence[PackClause], types: Mapping[str, FileType]) -> list[Exchange]:
    """Forms in the other types of file have questions too, but those are the buyer's."""
    exchanges: list[Exchange] = []
    for file, of_file in groupby(clauses, attrgetter("file")):
        if (type := types.get(file)) in (*REVISING, FileType.OTHER):
            exchanges += _of_file(list(of_file), type)
    return exchanges


def _of_file(clauses: list[PackClause], type: FileType | None) -> list[Exchange]:
    in_tables, rest = _from_tables(clauses)
    marked, rest = _from_marks(rest)
    found = in_tables + marked
    if type == FileType.OTHER:
        return [exchange for exchange in found if "?" in exchange.question.text and exchange.answer.text]
    return found + list(_from_paragraphs(rest, asks=not found))


def _from_tables(clauses: list[PackClause]) -> tuple[list[Exchange], list[PackClause]]:
    """Those in tables with a column for each side, and the clauses that are left."""
    exchanges, rest = [], []
    roles: dict[int, dict[int, str]] = {}
    for place, cells in groupby(clauses, lambda clause: clause.cell and clause.cell[:2]):
        row = list(cells)
        if place and (own := _roles(row, [clause.text for clause in row])):
            roles[place[0]] = own
        elif place and (known := roles.get(place[0]) or _roles(row, [c.cell and c.cell.heading for c in row])):
            roles[place[0]] = known
            exchanges.append(_from_row(row, known))
        else:
            rest += row
    return exchanges, rest


def _roles(row: list[PackClause], headings: list[str | None]) -> dict[int, str]:
    """By column, if the headings name both sides."""
    roles = {
        clause.cell.column: next(role for role in WORDS.tables["common"]["columns"] if role in named)
        for clause, heading in zip(row, headings, strict=True)
        if clause.cell and heading and len(heading) <= LONGEST_HEADING and not heading.endswith(("?", "."))
        if (named := COLUMNS.labels(heading))
    }
    return roles if {"question", "answer"} <= set(roles.values()) else {}


def _from_row(row: list[PackClause], roles: Mapping[int, str]) -> Exchange:
    cells = map_reduce(row, lambda clause: roles.get(clause.cell.column) if clause.cell else None)
    question, answer, number, reference = (
        _whole(cells.get(role, [])) for role in ("question", "answer", "number", "reference")
    )
    named = " ".join(f"{clause.cell and clause.cell.heading or ''} {clause.text}" for clause in reference.clauses)
    return Exchange(number.text or row[0].number, question, answer, named)


def _whole(clauses: list[PackClause]) -> Part:
    return Part(clauses, [clause.text for clause in clauses])


def _from_marks(clauses: list[PackClause]) -> tuple[list[Exchange], list[PackClause]]:
    """Those in text where words such as "Question 4:" and "Answer:" open the parts, and the clauses outside them."""
    exchanges: list[Exchange] = []
    numbered: dict[str | None, Exchange] = {}
    rest, part = [], None
    for clause, mark, text in _pieces(clauses):
        number = mark and (mark["number"] or mark["first"])
        if mark and mark["answer"] and exchanges:
            part = (numbered.get(number, exchanges[-1]) if number else exchanges[-1]).answer
        elif mark and (number or not exchanges or part is not exchanges[-1].question):
            exchanges.append(Exchange(number or clause.number, reference=clause.section.rpartition(" > ")[2]))
            numbered[number] = exchanges[-1]
            part = exchanges[-1].answer if mark["answer"] or mark["notice"] else exchanges[-1].question
        elif clause.is_heading and clause.number and not mark:
            part = None
        if part is None:
            rest.append(clause)
        else:
            part.add(clause, text)
    return exchanges, rest


def _pieces(clauses: list[PackClause]) -> Iterator[tuple[PackClause, re.Match[str] | None, str]]:
    """Each clause cut at its marks, less the sender and time that a portal prints around every message."""
    counts = Counter(clause.text for clause in clauses)
    for clause in clauses:
        text = clause.text
        is_signature = counts[text] >= OFTEN and " " in text and len(text) <= LONGEST_SIGNATURE and text[-1].isupper()
        marks = [mark for mark in MARK.finditer(text) if _opens_a_part(mark)]
        ends = [*(mark.start() for mark in marks), len(text)]
        if ends[0]:
            yield clause, None, "" if is_signature else _unstamped(text[: ends[0]])
        for mark, end in zip(marks, ends[1:], strict=True):
            yield clause, mark, _unstamped(text[mark.end() : end])


def _opens_a_part(mark: re.Match[str]) -> bool:
    return not _unstamped(mark.string[: mark.start()]) or (
        ":" in mark["stop"] and mark.string[mark.start() - 2] in ".?!"
    )


def _unstamped(text: str) -> str:
    stamp = STAMP.match(text)
    return text[stamp.end() if stamp else 0 :].strip()


def _from_paragraphs(clauses: list[PackClause], asks: bool) -> Iterator[Exchange]:
    """With no marks, a paragraph that ends in a question mark is a question, and what follows it is its answer."""
    exchange = None
    for _, sentences in groupby(clauses, attrgetter("paragraph")):
        paragraph = list(sentences)
        first, is_question = paragraph[0], asks and paragraph[-1].text.endswith("?")
        if first.is_heading and not is_question:
            exchange = None
            continue
        if exchange is None or not _goes_on(exchange, first, is_question):
            number = first.number if is_question else None
            yield (exchange := Exchange(number, reference=first.section.rpartition(" > ")[2]))
        for clause in paragraph:
            (exchange.question if is_question else exchange.answer).add(clause, clause.text)


def _goes_on(exchange: Exchange, first: PackClause, is_question: bool) -> bool:
    if is_question:
        return not exchange.answer.clauses and not first.number
    return bool(exchange.question.clauses or first.lead_in) or exchange.answer.pieces[-1].endswith(":")
