"""Finds requirements by their surroundings: the sentence before, the neighbours, and the heading above."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from jobs.tenders.builtin.statements import Statement, Topic
from jobs.tenders.builtin.wording import requires

FEWEST_WORDS = 3
NEIGHBOURS = 3
CROWDED = 0.33


def read(statements: Sequence[Statement]) -> Iterator[Statement]:
    for _, run in groupby((each for each in statements if not each.is_heading), lambda each: each.clause.section):
        section = list(run)
        binding = [requires(each) for each in section]
        for at, statement in enumerate(section):
            around = binding[max(at - NEIGHBOURS, 0) : at] + binding[at + 1 : at + 1 + NEIGHBOURS]
            crowded = any(around) and sum(around) >= CROWDED * len(around)
            if _fits(statement, follows=at > 0 and binding[at - 1], crowded=crowded):
                yield statement


def _fits(statement: Statement, follows: bool, crowded: bool) -> bool:
    """`follows` says that the sentence before it binds. The weaker the company, the more it must show."""
    words, topic = statement.words, statement.topic
    if words.length < FEWEST_WORDS or statement.column.has("side_column"):
        return False
    if follows and words.has("continuation"):
        return not words.is_buyers
    if topic is Topic.REQUIREMENTS:
        return statement.may_bind
    in_company = topic is Topic.WORK or (topic is Topic.UNKNOWN and (crowded or follows))
    return in_company and words.has("suppliers_matter") and not words.has("gloss") and statement.may_bind
