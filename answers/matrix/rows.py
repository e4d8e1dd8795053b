"""The matrix as rows of cells under headings, which the workbook and the CSV file share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from schemas.edits import ANSWER, COMMENT, OWNER, REQUIREMENT, STATUS, cells_of
from schemas.tenders import BuyersAnswer, Decision, Matrix, PackClause

Value = str | int | None
Row = Mapping[str, Value]

ID, FLAG, PACK = "ID", "Flag", "Pack"
TEAM = (OWNER, ANSWER, STATUS, COMMENT)
# Widths in characters. A laptop's screen holds all up to Answer, and a printed page all up to Comment.
FRONT = {
    ID: 14, "File": 20, "Page": 7, "Number": 10, "Lead-in": 20, REQUIREMENT: 54, "Strength": 11, FLAG: 24,
    OWNER: 12, ANSWER: 40, STATUS: 12, COMMENT: 26,
}  # fmt: skip
BACK = {
    "Buyer's answers": 60, "Category": 14, "Binds": 10, "Section": 60, "Amounts": 18, "Dates": 18, "Repeats": 60,
    "Found by": 50, PACK: 16,
}  # fmt: skip
ADDED_WIDTH = 20
DESCRIBING = tuple(heading for heading in FRONT | BACK if heading not in (ID, FLAG, PACK, *TEAM))

DISMISSED, DONE, IN_PROGRESS = "dismissed", "done", "in progress"
STATUSES = (IN_PROGRESS, "question", "deviation", DONE, DISMISSED)
CHANGED = "CHANGED since it was answered. It read:"
REMOVED = "REMOVED from the pack."
OWN = "Added by the team."
REPEATS_SHOWN = 3
HEADING_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,3})*(?=\.? )")


def columns(matrix: Matrix) -> dict[str, int]:
    """Headings and widths, with those that the team has added after its other columns."""
    added = {heading for decision in matrix.decisions.values() for heading in decision.columns} - {*FRONT, *BACK}
    return FRONT | dict.fromkeys(sorted(added), ADDED_WIDTH) | BACK


def requirement_rows(matrix: Matrix) -> Iterator[Row]:
    """The pack's requirements, and then the team's own rows."""
    clauses = {clause.id: clause for clause in matrix.requirements}
    groups = repeat_groups(matrix)
    answers = _buyers_answers(matrix.synthesis.answers)
    for clause in matrix.requirements:
        row = _described(clause)
        row["Buyer's answers"] = "\n\n".join(answers.get(clause.id, ()))
        row["Repeats"] = _repeats(clause, groups.get(clause.id, []), clauses)
        if decision := matrix.decisions.get(clause.id):
            row = {**cells_of(decision), **row, FLAG: _flag(decision, clause)}
        yield row
    for decision in own_rows(matrix):
        yield {ID: decision.id, FLAG: OWN, PACK: matrix.pack, **cells_of(decision)}


def removed_rows(matrix: Matrix) -> Iterator[Row]:
    last = {change.id: change for change in matrix.changes}
    for decision in orphans(matrix):
        change = last.get(decision.id)
        file, text = (change.file, change.after or change.before) if change else (None, decision.answered_text)
        flag = f"{REMOVED} It once read: {decision.answered_text}" if decision.is_outdated(text or "") else REMOVED
        yield {ID: decision.id, "File": file, REQUIREMENT: text, FLAG: flag, PACK: matrix.pack, **cells_of(decision)}


def own_rows(matrix: Matrix) -> list[Decision]:
    return [decision for decision in _without_clause(matrix) if decision.own_text is not None]


def orphans(matrix: Matrix) -> list[Decision]:
    """Decisions whose requirement has been removed."""
    return [decision for decision in _without_clause(matrix) if decision.own_text is None]


def repeat_groups(matrix: Matrix) -> dict[str, list[str]]:
    return {id: group for group in matrix.synthesis.repeats for id in group}


def others(id: str, group: list[str], most: int) -> list[str]:
    """Only so many, or a sentence that stands in a thousand places would give a million links."""
    return list(islice((other for other in group if other != id), most))


def place(file: str, page: int | None) -> str:
    return f"{file}, page {page}" if page else file


def _without_clause(matrix: Matrix) -> Iterator[Decision]:
    ids = {clause.id for clause in matrix.requirements}
    return (decision for decision in matrix.decisions.values() if decision.id not in ids)


def _described(clause: PackClause) -> dict[str, Value]:
    return {
        ID: clause.id,
        "File": clause.file,
        "Page": clause.page,
        "Number": number_of(clause),
        "Lead-in": clause.lead_in,
        REQUIREMENT: clause.text,
        "Strength": clause.strength,
        "Category": clause.category,
        "Binds": clause.phase,
        "Section": clause.section,
        "Amounts": "; ".join(amount.text for amount in clause.amounts),
        "Dates": "; ".join(date.text for date in clause.dates),
        "Found by": ", ".join(clause.found_by),
        PACK: clause.pack,
    }


def number_of(clause: PackClause) -> str | None:
    """Its own, or its cell's, or its heading's: the section is too far to the right to be seen or printed."""
    heading = HEADING_NUMBER.match(clause.section.rpartition(" > ")[2])
    return clause.number or (clause.cell.address if clause.cell else None) or (heading[0] if heading else None)


def _flag(decision: Decision, clause: PackClause) -> str | None:
    return f"{CHANGED} {decision.answered_text}" if decision.is_outdated(clause.text) else None


def _repeats(clause: PackClause, group: list[str], clauses: dict[str, PackClause]) -> str:
    shown = [clauses[id] for id in others(clause.id, group, REPEATS_SHOWN) if id in clauses]
    lines = [f"{other.id} ({place(other.file, other.page)})" for other in shown]
    more = len(group) - 1 - len(shown)
    return "\n".join([*lines, f"and {more} more"] if more > 0 else lines)


def _buyers_answers(answers: Iterable[BuyersAnswer]) -> dict[str, list[str]]:
    by_id = defaultdict(list)
    for answer in answers:
        label = f"Question {answer.number}" if answer.number else "Question"
        text = f"{label}: {answer.question}\nAnswer: {answer.answer}"
        for id in answer.about:
            by_id[id].append(text)
    return by_id
