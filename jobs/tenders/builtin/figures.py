"""Reads the numbers: limits, sums, standards and deadlines, also where a label has its value beside it."""

from collections.abc import Iterator, Sequence

from jobs.tenders.builtin.lexicon import ANY
from jobs.tenders.builtin.statements import Statement, Topic

LONGEST_VALUE = 6
LONGEST_LABEL = 14


def read(statements: Sequence[Statement]) -> Iterator[Statement]:
    for statement, following in zip(statements, [*statements[1:], None], strict=False):
        if _sets_a_figure(statement) or (following and _labels_a_figure(statement, following)):
            yield statement


def _sets_a_figure(statement: Statement) -> bool:
    words = statement.words
    if not words.has("quantity", "date", "standard") or not statement.may_bind or statement.topic is Topic.BACKGROUND:
        return False
    if words.lists == ANY:  # no word can tell a limit from a description
        return words.length > LONGEST_VALUE
    return words.has("standard", "limit", "deadline")


def _labels_a_figure(label: Statement, value: Statement) -> bool:
    if label.words.length > LONGEST_LABEL or value.words.length > LONGEST_VALUE or label.words.is_buyers:
        return False
    is_figure = value.words.has("date") or (value.words.has("quantity") and not label.is_heading)
    return is_figure and label.words.has("deadline", "limit") and not label.words.has("background")
