"""Reads each clause alone for words that oblige, forbid, order, wish or threaten, and asks whom they bind."""

from collections.abc import Iterator, Sequence

from jobs.tenders.builtin.phrases import Phrase
from jobs.tenders.builtin.statements import Statement, Topic

SHORTEST_COMMAND, SHORTEST_SENTENCE = 4, 5


def read(statements: Sequence[Statement], amends: bool) -> Iterator[Statement]:
    """`amends` says that the file may change the terms of others."""
    return (each for each in statements if requires(each) or (amends and _changes_a_term(each)))


def requires(statement: Statement) -> bool:
    words = statement.words
    if statement.is_heading:
        return words.has("order") or (words.length >= SHORTEST_COMMAND and not words.is_buyers and _commands(words))
    if statement.heads_a_column and words.has("side_column"):
        return False
    return words.length > 1 and (binds(words) or _states_a_term(statement))


def binds(words: Phrase) -> bool:
    """Whether it says so outright."""
    if words.has("demand") if words.is_buyers else _commands(words):
        return True
    return words.has("wish") or (words.length >= SHORTEST_SENTENCE and words.has("insurance", "sanction"))


def _commands(words: Phrase) -> bool:
    return words.has("suppliers_duty", "order") or (words.has("duty") and words.replacing("idle_duty", "").has("duty"))


def _states_a_term(statement: Statement) -> bool:
    """Many buyers write in the present tense, or list tasks with no subject."""
    words = statement.words
    if words.has("term"):
        return not words.is_buyers and (statement.may_bind or statement.topic >= Topic.WORK)
    acts = (words.has("suppliers_act") and not words.has("gloss")) or words.has("task")
    return acts and statement.may_bind and (statement.topic > Topic.BACKGROUND or "SUPPLIER" in words.line)


def _changes_a_term(statement: Statement) -> bool:
    return statement.words.length > 1 and statement.words.has("change")
