"""Reads each clause alone for words that oblige, forbid, order, wish or threaten, and asks whom they bind."""

from collections.abc import Iterator, Sequence

from jobs.tenders.builtin.phrases import Phrase
from jobs.tenders.builtin.statements import Statement

FEWEST_WORDS = 2
FEWEST_WORDS_OF_A_SENTENCE = 5


def read(statements: Sequence[Statement], amends: bool) -> Iterator[Statement]:
    """`amends` says that the file may change the terms of others."""
    for statement in statements:
        words = statement.words
        if statement.is_heading:
            if words.length >= FEWEST_WORDS_OF_A_SENTENCE and not words.is_buyers and (_obliges(words) or words.has("order")):
                yield statement
        elif words.length >= FEWEST_WORDS and (binds(words) or (amends and words.has("change"))):
            yield statement


def binds(words: Phrase) -> bool:
    if words.length >= FEWEST_WORDS_OF_A_SENTENCE and words.has("insurance", "sanction"):
        return True
    if words.is_buyers:
        return words.has("demand", "wish", "order")
    return _obliges(words) or words.has("suppliers_own", "order", "wish", "term")


def _obliges(words: Phrase) -> bool:
    return words.has("duty") and words.with_cue_as("idle_duty", "").has("duty")
