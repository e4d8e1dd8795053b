"""Reads the layout: items under a binding lead-in, rows of requirement tables, and what a form asks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from more_itertools import split_when

from jobs.tenders.builtin.phrases import Phrase
from jobs.tenders.builtin.statements import LONGEST_LABEL, Statement, Topic
from jobs.tenders.builtin.wording import binds
from schemas.papers import Form
from schemas.tenders import FileType

FEWEST_ROWS = 3
BINDING_SHARE = 0.25


def read(statements: Sequence[Statement], type: FileType) -> Iterator[Statement]:
    yield from filter(_inherits_force, statements)
    if type is not FileType.QUESTIONS_AND_ANSWERS:
        yield from _prompts(statements)
    for columns in _tables(statements):
        yield from _requirement_cells(columns, type)


def _inherits_force(statement: Statement) -> bool:
    lead_in, is_item = statement.lead_in, statement.clause.form is Form.ITEM
    if statement.is_heading or statement.words.is_buyers or (statement.clause.cell and not is_item):
        return False
    if _introduces_requirements(lead_in) or (is_item and statement.topic is Topic.REQUIREMENTS):
        return is_item or statement.words.length > 1
    if not statement.may_bind or lead_in.is_buyers or lead_in.has("background", "gloss"):
        return False
    if statement.words.is_foreign:
        return is_item and lead_in.length > 0
    return lead_in.has("lead") or (is_item and statement.topic >= Topic.WORK)


def _introduces_requirements(words: Phrase) -> bool:
    return binds(words) or (words.has("term", "task", "suppliers_act") and not words.has("gloss", "background"))


def _prompts(statements: Sequence[Statement]) -> Iterator[Statement]:
    """A question, the words before an answer field, and those after a label such as "Krav 3"."""
    for statement in statements:
        asks = statement.clause.text.endswith("?") and not statement.is_heading
        if (asks or statement.before_field) and _is_a_prompt(statement.words):
            yield statement
    for label, statement in pairwise(statements):
        if label.words.has("label") and statement.words.length > 1 and not statement.words.has("label"):
            yield label if label.words.length > LONGEST_LABEL and not label.is_heading else statement


def _is_a_prompt(words: Phrase) -> bool:
    """One word and a colon only names a field."""
    return words.length > (2 if words.is_label else 1) and not words.is_buyers


def _tables(statements: Sequence[Statement]) -> Iterator[list[list[Statement]]]:
    """Each table's columns, without labels and without the columns for numbers, answers and remarks."""
    tables: dict[int, dict[int, list[Statement]]] = defaultdict(lambda: defaultdict(list))
    for statement in statements:
        if (cell := statement.clause.cell) and not (statement.column.has("side_column") or _is_a_label(statement)):
            tables[cell.table][cell.column].append(statement)
    return (list(columns.values()) for columns in tables.values())


def _requirement_cells(columns: Sequence[Sequence[Statement]], type: FileType) -> Iterator[Statement]:
    """They are in the columns headed so, or else in the one with the most words. Headings may change down a sheet."""
    widest = max(columns, key=lambda column: sum(cell.words.length for cell in column))
    for column in columns:
        for cells in split_when(column, lambda above, below: above.column.line != below.column.line):
            heading = cells[0].column
            if binds(heading) or (heading.has("requirement_column") and not heading.is_buyers):
                yield from (cell for cell in cells if cell.words.length > 1 or column is widest)
            elif column is widest and _are_requirements(cells, type):
                yield from (cell for cell in cells if cell.words.says_more_than("quantity"))


def _is_a_label(cell: Statement) -> bool:
    return cell.is_heading or cell.heads_a_column or (cell.words.is_label and cell.words.length <= LONGEST_LABEL)


def _are_requirements(cells: Sequence[Statement], type: FileType) -> bool:
    """The file's type or numbered rows say so unless the section is background. So do the words above or in them."""
    if len(cells) < FEWEST_ROWS or type is FileType.PRICE_FORM:
        return False
    first, is_a_list = cells[0], type is FileType.SPECIFICATION or cells[-1].clause.number
    needed = Topic.UNKNOWN if is_a_list else Topic.REQUIREMENTS
    binding = sum(cell.before_field or _introduces_requirements(cell.words) for cell in cells)
    return first.topic >= needed or binds(first.lead_in) or binding >= BINDING_SHARE * len(cells)
