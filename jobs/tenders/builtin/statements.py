"""A file's clauses as the readers get them: without contents, legends, answer fields and bidders' questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache, partial
from string import digits

from jobs.tenders.builtin.phrases import Phrase, Phrasing
from jobs.tenders.file_types import REVISING
from schemas.papers import Clause, Form
from schemas.tenders import FileType

LEADERS = ("....", "……", ". . .")
LONGEST_LABEL, LONGEST_FIELD = 4, 9


class Topic(IntEnum):
    """What a section is about, by its headings."""

    BACKGROUND = auto()
    UNKNOWN = auto()
    WORK = auto()
    REQUIREMENTS = auto()


@dataclass(slots=True)
class Statement:
    """`column` is its column's heading. `before_field` says that the bidder answers right after its paragraph."""

    position: int
    clause: Clause
    words: Phrase
    lead_in: Phrase
    column: Phrase
    topic: Topic
    heads_a_column: bool
    before_field: bool = False

    @property
    def is_heading(self) -> bool:
        return self.clause.form is Form.HEADING

    @property
    def may_bind(self) -> bool:
        """False for what labels, explains or is the buyer's affair. Only plain words of duty overrule that."""
        is_label = self.is_heading or self.heads_a_column or self.words.is_label
        return not (is_label or self.words.is_buyers or self.words.has("background"))


def statements_of(clauses: Sequence[Clause], language: str, type: FileType) -> list[Statement]:
    phrase = Phrasing((clause.text for clause in clauses), language)
    aside = {*_contents(clauses), *(_bidders_questions(clauses, phrase) if type in REVISING else ())}
    statements: list[Statement] = []
    for statement in _in_their_places(clauses, phrase):
        words = statement.words
        if statement.position in aside or not words.length or words.has("legend"):
            continue
        if words.length <= LONGEST_FIELD and words.has("answer_field"):
            _mark_last_paragraph(statements)
        else:
            statements.append(statement)
    return statements


def _in_their_places(clauses: Sequence[Clause], phrase: Phrasing) -> Iterator[Statement]:
    """A short first cell is a heading to the rest of its row."""
    topic = cache(partial(_topic, phrase=phrase))
    firsts = {clause.cell.row_id: clause for clause in reversed(clauses) if clause.cell}
    header_rows = _header_rows(clauses)
    for position, clause in enumerate(clauses):
        cell = clause.cell
        first = firsts[cell.row_id] if cell else clause
        label = (first.text,) if first.cell != cell and phrase(first.text).length <= LONGEST_LABEL else ()
        words, lead_in, column = (phrase(text or "") for text in (clause.text, clause.lead_in, cell and cell.heading))
        heads_a_column = cell is not None and cell.row_id in header_rows
        yield Statement(position, clause, words, lead_in, column, topic(clause.section + label), heads_a_column)


def _header_rows(clauses: Sequence[Clause]) -> set[tuple[int, int]]:
    cells = [(clause.cell, clause.text) for clause in clauses if clause.cell]
    headings = {(cell.table, cell.column, cell.heading) for cell, _ in cells}
    return {cell.row_id for cell, text in cells if (cell.table, cell.column, text) in headings}


def _topic(section: Sequence[str], phrase: Phrasing) -> Topic:
    """The nearest heading that tells anything decides. One further up says less, since a chapter holds many things."""
    for distance, heading in enumerate(map(phrase, reversed(section))):
        binding = heading.has("requirements_heading", "work_heading")
        if heading.has("idle_heading"):
            return Topic.UNKNOWN if distance or binding else Topic.BACKGROUND
        if binding:
            return Topic.REQUIREMENTS if heading.has("requirements_heading") and not distance else Topic.WORK
    return Topic.UNKNOWN


def _mark_last_paragraph(statements: Sequence[Statement]) -> None:
    for statement in reversed(statements):
        if statement.before_field or statement.clause.paragraph != statements[-1].clause.paragraph:
            break
        statement.before_field = True


def _contents(clauses: Sequence[Clause]) -> Iterator[int]:
    """A line of a table of contents has a page number after leaders, or after the words of a heading."""
    headings = {clause.text for clause in clauses if clause.form is Form.HEADING}
    for at, clause in enumerate(clauses):
        title = clause.text.rstrip(digits).rstrip()
        if title != clause.text and (title.endswith(LEADERS) or title in headings):
            yield at


def _bidders_questions(clauses: Sequence[Clause], phrase: Phrasing) -> Iterator[int]:
    """They quote requirements and propose others. One that has no answer may be the buyer's own, and stays.

    This only sets clauses aside, before any is stored. `synthesis.exchanges` later pairs questions with answers.
    """
    asked: list[int] = []
    turn = None
    for at, clause in enumerate(clauses):
        before, turn, words = turn, _turn(clause, phrase) or turn, phrase(clause.text)
        if turn == "question":
            if before == "answer":
                asked = []
            asked.append(at)
        elif asked and clause.form is not Form.HEADING and words.says_more_than("answer") and not words.has("legend"):
            yield from asked
            asked = []


def _turn(clause: Clause, phrase: Phrasing) -> str | None:
    labels = clause.cell and clause.cell.heading, clause.text, clause.number
    return next((turn for label in labels if label for turn in ("answer", "question") if phrase(label).has(turn)), None)
