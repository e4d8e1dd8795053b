"""Reads the layout: items under a binding lead-in, rows of requirement tables, and what a form asks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from more_itertools import map_reduce

from jobs.tenders.builtin.statements import Statement
from jobs.tenders.builtin.wording import binds
from schemas.papers import Form
from schemas.tenders import FileType

LONGEST_COLUMN_HEADING = 8
FEWEST_ROWS = 3
BINDING_SHARE = 0.25


def read(statements: Sequence[Statement], type: FileType) -> Iterator[Statement]:
    yield from filter(_inherits_force, statements)
    yield from _prompts(statements)
    for table, cells in map_reduce(statements, lambda each: each.clause.cell and each.clause.cell.table).items():
        if table:
            yield from _requirement_cells(cells, type)


def _inherits_force(statement: Statement) -> bool:
    lead_in = statement.lead_in
    if statement.clause.form is not Form.ITEM or not statement.may_bind:
        return False
    if lead_in.length and (binds(lead_in) or lead_in.is_buyers):
        return binds(lead_in)
    return lead_in.has("lead") or bool(statement.section_binds)


def _prompts(statements: Sequence[Statement]) -> Iterator[Statement]:
    """A question, the words before an answer field, and those after a label such as "Krav 3"."""
    for statement in statements:
        asks = statement.clause.text.endswith("?") and not statement.is_heading
        if (statement.before_field or asks) and statement.words.length > 2:
            yield statement
    for label, statement in pairwise(statements):
        if label.words.has("label") and not statement.words.has("label"):
            yield label if label.words.length > 5 else statement


def _requirement_cells(cells: Sequence[Statement], type: FileType) -> Iterator[Statement]:
    """A table of requirements has them in the columns headed so, or else in the one with the most words."""
    columns = map_reduce(cells, lambda each: each.clause.cell.column)
    sizes = Counter({number: sum(each.words.length for each in column) for number, column in columns.items()})
    main = columns[sizes.most_common(1)[0][0]]
    for column in columns.values():
        for heading, run in groupby(column, lambda each: each.column):
            body = [each for each in run if each.words is not heading and not each.is_heading]
            if heading.has("side_column") and heading.length <= LONGEST_COLUMN_HEADING:
                continue
            if (heading.has("requirement_column") and not heading.is_buyers) or binds(heading):
                yield from (each for each in body if each.words.length > 1 or column is main)
            elif column is main and _lists_requirements(body, cells, type):
                yield from body


def _lists_requirements(body: Sequence[Statement], cells: Sequence[Statement], type: FileType) -> bool:
    if len(body) < FEWEST_ROWS:
        return False
    first = body[0]
    binding = sum(binds(each.words) or each.before_field for each in body) / len(body)
    return binding >= BINDING_SHARE or binds(first.lead_in) or (type is FileType.SPECIFICATION and first.section_binds is not False)
