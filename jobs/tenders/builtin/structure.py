"""Reads the layout: items under a binding lead-in, rows of requirement tables, and what a form asks."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from more_itertools import map_reduce

from jobs.tenders.builtin.phrases import Phrase
from jobs.tenders.builtin.statements import Statement, Topic
from jobs.tenders.builtin.wording import binds
from schemas.papers import Form
from schemas.tenders import FileType

LONGEST_LABEL = 4
LONGEST_COLUMN_HEADING = 8
FEWEST_ROWS = 3
BINDING_SHARE = 0.25


def read(statements: Sequence[Statement], type: FileType) -> Iterator[Statement]:
    yield from filter(_inherits_force, statements)
    if type is not FileType.QUESTIONS_AND_ANSWERS:
        yield from _prompts(statements)
    cells = [(statement.clause.cell, statement) for statement in statements if statement.clause.cell]
    for table in map_reduce(cells, lambda pair: pair[0].table).values():
        columns = map_reduce(table, lambda pair: pair[0].column, lambda pair: pair[1])
        yield from _requirement_cells(list(columns.values()), type)


def _inherits_force(statement: Statement) -> bool:
    lead_in, is_item = statement.lead_in, statement.clause.form is Form.ITEM
    if statement.is_heading or statement.words.is_buyers or (statement.clause.cell and not is_item):
        return False
    if _introduces_requirements(lead_in) or (is_item and statement.topic is Topic.REQUIREMENTS):
        return is_item or statement.words.length > 1
    if not statement.may_bind or lead_in.is_buyers or lead_in.has("background", "liberty"):
        return False
    return lead_in.has("lead") or (is_item and statement.topic >= Topic.WORK)


def _introduces_requirements(words: Phrase) -> bool:
    return binds(words) or (words.has("term", "task", "suppliers_act") and not words.has("liberty", "background"))


def _prompts(statements: Sequence[Statement]) -> Iterator[Statement]:
    """A question, the words before an answer field, and those after a label such as "Krav 3"."""
    for statement in statements:
        asks = statement.clause.text.endswith("?") and not statement.is_heading
        if (asks or statement.before_field) and statement.words.length > 1 and not statement.words.is_buyers:
            yield statement
    for label, statement in pairwise(statements):
        if label.words.has("label") and statement.words.length > 1 and not statement.words.has("label"):
            yield label if label.words.length > LONGEST_LABEL and not label.is_heading else statement


def _requirement_cells(columns: Sequence[Sequence[Statement]], type: FileType) -> Iterator[Statement]:
    """They are in the columns headed so, or else in the one with the most words. A sheet may hold several tables."""
    widest = max(columns, key=lambda column: sum(cell.words.length for cell in column))
    for column in columns:
        for heading, run in groupby(column, lambda cell: cell.column):
            cells = [cell for cell in run if not (cell.words is heading or cell.is_heading or _is_label(cell.words))]
            if heading.length <= LONGEST_COLUMN_HEADING and heading.has("side_column"):
                continue
            if binds(heading) or (heading.has("requirement_column") and not heading.is_buyers):
                yield from (cell for cell in cells if cell.words.length > 1 or column is widest)
            elif column is widest and len(cells) >= FEWEST_ROWS and _are_requirements(cells, type):
                yield from cells


def _is_label(words: Phrase) -> bool:
    return words.length <= LONGEST_LABEL and words.line.endswith(" : END ")


def _are_requirements(cells: Sequence[Statement], type: FileType) -> bool:
    first, needed = cells[0], Topic.UNKNOWN if type is FileType.SPECIFICATION else Topic.REQUIREMENTS
    binding = sum(cell.before_field or _introduces_requirements(cell.words) for cell in cells)
    return first.topic >= needed or binds(first.lead_in) or binding >= BINDING_SHARE * len(cells)
