"""Pairs the bidders' questions with the buyer's answers. An amendment's words are an answer to no question."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from jobs.tenders.file_types import REVISING
from jobs.tenders.synthesis.marks import Piece, cut_at_marks
from jobs.tenders.synthesis.vocabulary import WORDS
from schemas.tenders import FileType, PackClause

COLUMNS = WORDS.lexicon("columns")
ROLES = list(WORDS.lists("columns"))
LONGEST_HEADING = 40


@dataclass(slots=True)
class Side:
    """`pieces` are the clauses' words, less the marks."""

    clauses: list[PackClause] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    def add(self, clause: PackClause, text: str) -> None:
        self.clauses.append(clause)
        self.pieces.append(text)

    @property
    def text(self) -> str:
        return " ".join(self.pieces)


@dataclass(slots=True)
class Exchange:
    """`reference` is what a column or a heading says that it is about, and `stamps` who wrote it and when."""

    number: str | None = None
    question: Side = field(default_factory=Side)
    answer: Side = field(default_factory=Side)
    reference: str = ""
    stamps: list[PackClause] = field(default_factory=list)


def find_exchanges(clauses: Sequence[PackClause], types: Mapping[str, FileType]) -> list[Exchange]:
    """Forms in the other types of file have questions too, but those are the buyer's."""
    exchanges: list[Exchange] = []
    for file, of_file in groupby(clauses, attrgetter("file")):
        if (type := types.get(file)) in (*REVISING, FileType.OTHER):
            exchanges += _of_file(list(of_file), type)
    return exchanges


def _of_file(clauses: list[PackClause], type: FileType | None) -> list[Exchange]:
    in_tables, rest = _from_tables(clauses)
    pieces = list(cut_at_marks(rest))
    marks_answers = type == FileType.OTHER or any(piece.opens == "answer" for piece in pieces)
    marked = _Marked(pieces, marks_answers)
    found = in_tables + marked.exchanges
    if type == FileType.OTHER:
        return [exchange for exchange in found if "?" in exchange.question.text and exchange.answer.text]
    return found + list(_from_paragraphs(marked.rest, asks=not found))


def _from_tables(clauses: list[PackClause]) -> tuple[list[Exchange], list[PackClause]]:
    """Those in tables with a column for each side, and the clauses that are left."""
    exchanges, rest = [], []
    roles: dict[int, dict[int, str]] = {}
    for place, cells in groupby(clauses, lambda clause: clause.cell and clause.cell.row_id):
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
        clause.cell.column: next(role for role in ROLES if role in named)
        for clause, heading in zip(row, headings, strict=True)
        if clause.cell and heading and len(heading) <= LONGEST_HEADING and not heading.endswith(("?", "."))
        if (named := COLUMNS.labels(heading))
    }
    return roles if {"question", "answer"} <= set(roles.values()) else {}


def _from_row(row: list[PackClause], roles: Mapping[int, str]) -> Exchange:
    exchange = Exchange(row[0].number)
    for clause in row:
        cell = clause.cell
        match cell and roles.get(cell.column):
            case "question":
                exchange.question.add(clause, clause.text)
            case "answer":
                exchange.answer.add(clause, clause.text)
            case "number":
                exchange.number = clause.text.rstrip(".")
            case "reference":  # under "Clause" the heading is a part of it, and under "Refers to" not
                exchange.reference += f"{(cell and cell.heading) or '§'} {clause.text}\n{clause.text}\n"
            case _:
                exchange.stamps.append(clause)
    return exchange


class _Marked:
    """The exchanges in text where words such as "Question 4:" open them, and the clauses outside those."""

    def __init__(self, pieces: list[Piece], marks_answers: bool) -> None:
        """Without `marks_answers`, an answer is the paragraph after a question mark."""
        self.exchanges: list[Exchange] = []
        self.rest: list[PackClause] = []
        self._numbered: dict[str, Exchange] = {}
        self._side: Side | None = None
        self._heading = ""
        self._marks_answers = marks_answers
        for piece in pieces:
            self._turn(piece)
            if self._side is None:
                self.rest.append(piece.clause)
            elif piece.text:
                self._side.add(piece.clause, piece.text)
            else:
                self.exchanges[-1].stamps.append(piece.clause)

    def _turn(self, piece: Piece) -> None:
        """To the side that this piece belongs to."""
        last = self.exchanges[-1] if self.exchanges else None
        is_asking = last is not None and self._side is last.question
        if last and piece.opens == "answer":
            self._side = self._numbered.get(piece.number or "", last).answer
        elif piece.opens and (piece.number or not is_asking or piece.opens == "notice"):
            self._open(piece)
        elif last and is_asking:
            if not self._marks_answers and _follows_a_question(last.question, piece.clause):
                self._side = last.answer
        elif piece.clause.is_heading and (self._side is None or (piece.clause.number and self._side.pieces)):
            self._side, self._heading = None, piece.text

    def _open(self, piece: Piece) -> None:
        exchange = Exchange(piece.number or (piece.clause.number or "").rstrip(".") or None, reference=self._heading)
        self.exchanges.append(exchange)
        if exchange.number:
            self._numbered[exchange.number] = exchange
        self._side = exchange.question if piece.opens == "question" else exchange.answer


def _follows_a_question(question: Side, clause: PackClause) -> bool:
    is_asked = question.pieces and question.pieces[-1].endswith("?")
    return bool(is_asked) and clause.paragraph != question.clauses[-1].paragraph and not clause.text.endswith("?")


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
            number, heading = (first.number or "").rstrip("."), first.section.rpartition(" > ")[2]
            yield (exchange := Exchange((is_question and number) or None, reference=f"{heading}\n({number})"))
        for clause in paragraph:
            (exchange.question if is_question else exchange.answer).add(clause, clause.text)


def _goes_on(exchange: Exchange, first: PackClause, is_question: bool) -> bool:
    if is_question:
        return not exchange.answer.clauses and not first.number
    return bool(exchange.question.clauses or first.lead_in) or exchange.answer.pieces[-1].endswith(":")
