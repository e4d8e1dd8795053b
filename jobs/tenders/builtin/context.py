"""Reads a clause by its company: the paragraph that it continues, its neighbours, and the heading above it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from jobs.tenders.builtin.statements import Statement
from jobs.tenders.builtin.wording import binds

FEWEST_WORDS = 4
NEIGHBOURS = 3
CROWDED = 0.6


def read(statements: Sequence[Statement]) -> Iterator[Statement]:
    for _, run in groupby((each for each in statements if not each.is_heading), lambda each: each.clause.section):
        section = list(run)
        binding = [binds(each.words) for each in section]
        for at, statement in enumerate(section):
            if statement.words.length < FEWEST_WORDS or not statement.may_bind or statement.words.has("background"):
                continue
            continues = at and binding[at - 1] and section[at - 1].clause.paragraph == statement.clause.paragraph
            around = binding[max(at - NEIGHBOURS, 0) : at] + binding[at + 1 : at + 1 + NEIGHBOURS]
            crowded = sum(around) >= CROWDED * len(around) > 0
            if (continues and statement.words.has("continuation")) or (crowded and statement.section_binds is not False) or statement.section_binds:
                yield statement
