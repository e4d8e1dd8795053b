"""A file's clauses as the readers get them: without the contents list, legends, answer fields and bidders' questions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise, takewhile

from jobs.tenders.builtin.phrases import Phrase, Phrasing
from schemas.papers import Clause, Form
from schemas.tenders import FileType

CONTENTS_LINE = re.compile(r"(?:\.{4}|…{2}|\t|(?:\. ){4}) ?\d{1,3}$")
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
    def may_bind(self) -> bool:
        """False for what explains, labels or is the buyer's affair, which only plain words of duty can overrule."""
        words = self.words
        is_label = self.is_heading or words is self.column or words.line.endswith(" : END ")
        return not (is_label or words.is_buyers or words.has("background", "definition"))


def statements_of(clauses: Sequence[Clause], language: str, type: FileType) -> list[Statement]:
    phrase = Phrasing((clause.text for clause in clauses), language)
    asked = set(_bidders_questions(clauses, phrase)) if type in ANSWERING else set()
    topics = {section: _topic(section, phrase) for section in {clause.section for clause in clauses}}
    statements: list[Statement] = []
    for position, clause in enumerate(clauses):
        words = phrase(clause.text)
        if position in asked or not words.length or words.has("legend") or CONTENTS_LINE.search(clause.text[-16:]):
            continue
        if words.length <= LONGEST_FIELD and words.has("answer_field"):
            _mark_last_paragraph(statements)
            continue
        lead_in, column = phrase(clause.lead_in or ""), phrase((clause.cell and clause.cell.heading) or "")
        statements.append(Statement(position, clause, words, lead_in, column, topics[clause.section]))
    return statements


def _topic(section: Sequence[str], phrase: Phrasing) -> Topic:
    """The nearest heading that tells anything decides. A whole chapter of requirements also has other things in it."""
    for distance, heading in enumerate(map(phrase, reversed(section))):
        if heading.has("requirements_heading") and not heading.has("idle_heading"):
            return Topic.WORK if distance else Topic.REQUIREMENTS
        if heading.has("idle_heading", "work_heading"):
            return Topic.BACKGROUND if heading.has("idle_heading") else Topic.WORK
    return Topic.UNKNOWN


def _mark_last_paragraph(statements: Sequence[Statement]) -> None:
    for statement in takewhile(lambda each: not each.before_field, reversed(statements)):
        if statement.clause.paragraph != statements[-1].clause.paragraph:
            break
        statement.before_field = True


def _bidders_questions(clauses: Sequence[Clause], phrase: Phrasing) -> Iterator[int]:
    """They quote requirements and propose others. One that has no answer may be the buyer's own, and stays."""
    turns = [(at, turn) for at, clause in enumerate(clauses) if (turn := _turn(clause, phrase))]
    start = None
    for (at, turn), (end, next_turn) in pairwise(turns):
        if turn == "question":
            start = at if start is None else start
            if next_turn == "answer":
                yield from range(start, end)
                start = None


def _turn(clause: Clause, phrase: Phrasing) -> str | None:
    labels = clause.cell and clause.cell.heading, clause.text, clause.number
    return next((turn for label in labels if label for turn in ("answer", "question") if phrase(label).has(turn)), None)
