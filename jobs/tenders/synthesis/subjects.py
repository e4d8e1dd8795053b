"""What a figure is of, however it is worded: the deadline for bids, the penalty for delay."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jobs.tenders.synthesis.statements import Mention, Statement
from jobs.tenders.synthesis.vocabulary import PATTERNS, TOPICS, WORDS

BEFORE, AFTER = WORDS.lexicon("before"), WORDS.lexicon("after")
LOT = re.compile(rf"\b{PATTERNS['lot']}[ _]?(\d+|[a-z])\b")
NEAR = 60
SUMS = ("money", "share")


class Rule(NamedTuple):
    name: str
    measures: list[str]
    needs: list[list[str]]
    unless: list[str]
    kinds: list[str]
    needs_kind: bool = False

    def fits(self, measure: str, topics: frozenset[str]) -> bool:
        return measure in self.measures and any(map(topics.issuperset, self.needs)) and topics.isdisjoint(self.unless)


RULES = [Rule(**{"unless": [], "kinds": []} | rule) for rule in WORDS.tables["common"]["subjects"]]


def subjects_of(statement: Statement) -> Iterator[tuple[Mention, str]]:
    """For those of its figures that have a known subject."""
    own, label, heading, question = map(
        TOPICS.labels, (statement.clause.text, statement.label, statement.heading, statement.question)
    )
    if statement.question and "refusal" in own:
        return
    for mention in statement.mentions:
        around = label | heading if statement.is_bare or mention.value.measure in SUMS else label
        widening = (TOPICS.labels(mention.before), own, own | around, own | around | question)
        fitting = (rule for topics in widening if topics for rule in RULES if rule.fits(mention.value.measure, topics))
        if rule := next(fitting, None):
            kinds = _kinds(rule, (*widening[:2], label | heading, question))
            near = BEFORE.labels(mention.before[-NEAR:]) | AFTER.labels(mention.after[:NEAR])
            if kinds or not rule.needs_kind:
                yield mention, _named(rule, [*kinds, *sorted(near.intersection(rule.kinds)), *lots_of(statement)])


def lots_of(statement: Statement) -> list[str]:
    clause = statement.clause
    place = f"{clause.text[:1000]} {statement.label[:1000]} {clause.section} {clause.file}".lower()
    return [f"lot {lot}" for lot in sorted(set(LOT.findall(place)))]


def _kinds(rule: Rule, nearest_first: tuple[frozenset[str], ...]) -> list[str]:
    return next((sorted(kinds) for topics in nearest_first if (kinds := topics.intersection(rule.kinds))), [])


def _named(rule: Rule, qualifiers: list[str]) -> str:
    return f"{rule.name} ({', '.join(qualifiers).replace('_', ' ')})" if qualifiers else rule.name
