"""Reads the numbers: limits, sums, standards and deadlines, also where a label has its value beside it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from jobs.tenders.builtin.statements import Statement, Topic

LONGEST_VALUE, LONGEST_LABEL = 6, 14


def read(statements: Sequence[Statement]) -> Iterator[Statement]:
    yield from filter(_sets_a_figure, statements)
    yield from (label for label, value in pairwise(statements) if _is_a_value(value, label) and _names_a_limit(label))


def _sets_a_figure(statement: Statement) -> bool:
    words = statement.words
    if statement.topic is Topic.BACKGROUND or not words.has("quantity", "date", "standard"):
        return False
    if statement.is_heading:
        return words.has("limit")
    if words.is_foreign:  # no word can tell a limit from a description
        return words.length > LONGEST_VALUE
    return words.has("standard", "limit", "deadline", "sanction", "insurance") and statement.may_bind


def _is_a_value(value: Statement, label: Statement) -> bool:
    """Below a heading, only a date that says nothing by itself is one."""
    words = value.words
    is_figure = words.has("date") and not words.has("limit") if label.is_heading else words.has("date", "quantity")
    return is_figure and words.length <= LONGEST_VALUE


def _names_a_limit(label: Statement) -> bool:
    words = label.words
    if words.is_foreign:
        return words.is_label
    names_one = words.length <= LONGEST_LABEL and words.has("deadline", "limit", "term", "sanction", "insurance")
    return names_one and not (words.is_buyers or words.has("background"))
