"""A file's clauses as the readers get them: without contents, legends, answer fields and bidders' questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import takewhile
from string import digits

from jobs.tenders.builtin.phrases import Phrase, Phrasing
from schemas.papers import Clause, Form
from schemas.tenders import FileType

LEADERS = ("....", "……", ". . .")
LONGEST_FIELD = 9
ANSWERING = {FileType.QUESTIONS_AND_ANSWERS, FileType.AMENDMENT}


class Topic(IntEnum):
    """What a section is about, by its headings."""

    BACKGROUND = auto()
    UNKNOWN = auto()
    WORK = auto()
    REQUIREMENTS = auto()


@dataclass(slots=True)
class Statement:
    """`before_field` says that the bidder answers right after it."""

    position: int
    clause: Clause
    words: Phrase
    lead_in: Phrase
    column: Phrase
    topic: Topic
    before_field: bool = False

    @property
    def is_heading(self) -> bool:
        return self.clause.form is Form.HEADING

    @property
    def heads_its_column(self) -> bool:
        return self.words.line == self.column.line

    @property
    def may_bind(self) -> bool:
        """False for what explains, labels or is the buyer's affair, which only plain words of duty can overrule."""
        is_label = self.is_heading or self.heads_its_column or self.words.is_label
        return not (is_label or self.words.is_buyers or self.words.has("background"))


def statements_of(clauses: Sequence[Clause], language: str, type: FileType) -> list[Statement]:
    phrase = Phrasing((clause.text for clause in clauses), language)
    aside = {*_contents(clauses), *(_bidders_questions(clauses, phrase) if type in ANSWERING else ())}
    topics = {section: _topic(section, phrase) for section in {clause.section for clause in clauses}}
    statements: list[Statement] = []
    for position, clause in enumerate(clauses):
        words = phrase(clause.text)
        if position in aside or not words.length or words.has("legend"):
            continue
        if words.length <= LONGEST_FIELD and words.has("answer_field"):
            _mark_last_paragraph(statements)
            continue
        lead_in, column = phrase(clause.lead_in or ""), phrase((clause.cell and clause.cell.heading) or "")
        statements.append(Statement(position, clause, words, lead_in, column, topics[clause.section]))
    return statements


def _topic(section: Sequence[str], phrase: Phrasing) -> Topic:
    """The nearest heading that tells anything decides. One further up says less, since a chapter holds many things."""
    for distance, heading in enumerate(map(phrase, reversed(section))):
        if heading.has("idle_heading"):
            return Topic.UNKNOWN if distance else Topic.BACKGROUND
        if heading.has("requirements_heading", "work_heading"):
            return Topic.REQUIREMENTS if heading.has("requirements_heading") and not distance else Topic.WORK
    return Topic.UNKNOWN


def _mark_last_paragraph(statements: Sequence[Statement]) -> None:
    for statement in takewhile(lambda each: not each.before_field, reversed(statements)):
        if statement.clause.paragraph != statements[-1].clause.paragraph:
            break
        statement.before_field = True


def _contents(clauses: Sequence[Clause]) -> Iterator[int]:
    """A line of a table of contents has a page number after leaders, or after the words of a heading."""
    headings = {clause.text.casefold() for clause in clauses if clause.form is Form.HEADING}
    for at, clause in enumerate(clauses):
        title = clause.text.rstrip(digits)
        if title != clause.text and (title.rstrip().endswith(LEADERS) or title.rstrip().casefold() in headings):
            yield at


def _bidders_questions(clauses: Sequence[Clause], phrase: Phrasing) -> Iterator[int]:
    """They quote requirements and propose others. One that has no answer may be the buyer's own, and stays."""
    asked: list[int] = []
    turn = None
    for at, clause in enumerate(clauses):
        before, turn = turn, _turn(clause, phrase) or turn
        if turn == "question":
            if before == "answer":
                asked = []
            asked.append(at)
        elif asked and clause.form is not Form.HEADING and _says_something(phrase(clause.text)):
            yield from asked
            asked = []


def _turn(clause: Clause, phrase: Phrasing) -> str | None:
    labels = clause.cell and clause.cell.heading, clause.text, clause.number
    return next((turn for label in labels if label for turn in ("answer", "question") if phrase(label).has(turn)), None)


def _says_something(answer: Phrase) -> bool:
    return not answer.has("legend") and any(map(str.islower, answer.replacing("answer", "").line))
