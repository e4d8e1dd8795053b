"""Names the subject of a figure, however it is worded: the deadline for bids, the penalty for delay."""

import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from jobs.tenders.synthesis.statements import SUMS, Mention, Statement
from jobs.tenders.synthesis.vocabulary import PATTERNS, TOPICS, WORDS
from jobs.tenders.traits.lexicon import REMEMBERED_TEXTS
from schemas.tenders import PackClause

BEFORE, AFTER = WORDS.lexicon("before"), WORDS.lexicon("after")
LOT = re.compile(rf"\b{PATTERNS['lot']}[ _]?(\d+|[a-z])\b")
NEAR = 60
MOST_LOTS = 20


class Rule(NamedTuple):
    name: str
    measures: list[str]
    needs: list[list[str]]
    unless: list[str]
    kinds: list[str]
    usual: str | None = None

    def fits(self, measure: str, topics: frozenset[str]) -> bool:
        return measure in self.measures and any(map(topics.issuperset, self.needs)) and topics.isdisjoint(self.unless)


RULES = [Rule(**{"unless": [], "kinds": []} | rule) for rule in WORDS.tables["common"]["subjects"]]


def subject_of(mention: Mention, statement: Statement) -> str | None:
    """The nearest words that name one decide: those since the last figure, the clause, its place, its question."""
    own, label, heading, question = statement.topics
    measure = mention.value.measure
    before = TOPICS.labels(mention.before) if len(statement.mentions) > 1 else own
    around = label | heading if statement.is_bare or measure in SUMS else label
    widening = (before, own, own | around, own | around | question)
    rule = next(filter(None, (_rule_for(measure, topics) for topics in widening)), None)
    if rule is None:
        return None
    kinds = _kinds(rule, (before, own, label | heading, question))
    if rule.usual and not kinds:
        if "condition" in own:
            return None
        kinds = [rule.usual]
    near = BEFORE.labels(mention.before[-NEAR:]) | AFTER.labels(mention.after[:NEAR])
    return _named(rule, [*kinds, *sorted(near.intersection(rule.kinds)), *lots_of(statement.clause)])


def lots_of(clause: PackClause) -> tuple[str, ...]:
    return tuple(sorted(set(chain(*map(_lots, (clause.text, clause.lead_in or "", clause.section, clause.file))))))


@lru_cache(REMEMBERED_TEXTS)
def _lots(text: str) -> list[str]:
    return [f"lot {lot}" for lot in LOT.findall(text.lower())][:MOST_LOTS]


@lru_cache(REMEMBERED_TEXTS)
def _rule_for(measure: str, topics: frozenset[str]) -> Rule | None:
    return next((rule for rule in RULES if rule.fits(measure, topics)), None)


def _kinds(rule: Rule, nearest_first: tuple[frozenset[str], ...]) -> list[str]:
    return next((sorted(kinds) for topics in nearest_first if (kinds := topics.intersection(rule.kinds))), [])


def _named(rule: Rule, qualifiers: list[str]) -> str:
    return f"{rule.name} ({', '.join(qualifiers).replace('_', ' ')})" if qualifiers else rule.name
