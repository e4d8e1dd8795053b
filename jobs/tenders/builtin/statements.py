"""A file's clauses as the readers get them: without the contents list, legends, answer fields and bidders' questions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from jobs.tenders.builtin.phrases import Phrase, Phrasing
from schemas.papers import Clause, Form
from schemas.tenders import FileType

CONTENTS_LINE = re.compile(r"(?:\.{4}|…{2}|\t|(?:\. ){4}) ?\d{1,3}$")
LONGEST_FIELD = 9
ANSWERING = {FileType.QUESTIONS_AND_ANSWERS, FileType.AMENDMENT}


@dataclass(slots=True)
class Statement:
    """`headings` are those above it, the nearest first. `before_field` says that the bidder answers right after it."""

    position: int
    clause: Clause
    words: Phrase
    lead_in: Phrase
    column: Phrase
    headings: list[Phrase]
    before_field: bool = False

    @property
    def is_heading(self) -> bool:
        return self.clause.form is Form.HEADING

    @property
    def may_bind(self) -> bool:
        """False for what only its own wording could make a requirement."""
        return not (self.is_heading or self.words.is_buyers or self.words.has("definition"))

    @property
    def section_binds(self) -> bool | None:
        """What the nearest heading that tells anything says."""
        for heading in self.headings:
            if heading.has("idle_heading", "binding_heading"):
                return not heading.has("idle_heading")
        return None


def statements_of(clauses: Sequence[Clause], language: str, type: FileType) -> list[Statement]:
    phrase = Phrasing((clause.text for clause in clauses), language)
    asked = set(_bidders_questions(clauses, phrase)) if type in ANSWERING else set()
    statements: list[Statement] = []
    for position, clause in enumerate(clauses):
        words = phrase(clause.text)
        if position in asked or not words.length or words.has("legend") or CONTENTS_LINE.search(clause.text[-16:]):
            continue
        if words.length <= LONGEST_FIELD and words.has("answer_field"):
            for statement in statements[-1:]:
                statement.before_field = True
            continue
        lead_in, column = phrase(clause.lead_in or ""), phrase((clause.cell and clause.cell.heading) or "")
        statements.append(Statement(position, clause, words, lead_in, column, [*map(phrase, reversed(clause.section))]))
    return statements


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
