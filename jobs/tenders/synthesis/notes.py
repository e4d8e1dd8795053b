"""The pack's deadlines, and its sums for penalties and insurance."""

import re
from collections.abc import Sequence
from datetime import date

from jobs.tenders.synthesis.statements import Mention, Statement, note
from jobs.tenders.synthesis.vocabulary import PATTERNS, TOPICS
from schemas.tenders import Date, Note, Phase

TIMELY = frozenset({"due", "bid_deadline", "validity", "start", "term", "opening", "award", "event"})
SUMS = ("money", "share")
CITING = re.compile(rf"\b{PATTERNS['citing']}\W{{0,3}}\Z", re.IGNORECASE)
CITED = re.compile(rf"\W{{0,3}}{PATTERNS['cited']}\b", re.IGNORECASE)
NEAR = 60


def list_deadlines(statements: Sequence[Statement]) -> list[Note]:
    """By date. Then come the dates that name no certain day, and the bid's time limits that count from some event."""
    found = [
        (_order(mention), note(_shown(mention), statement.clause))
        for statement in statements
        for mention in statement.mentions
        if _is_deadline(mention, statement)
    ]
    return list(dict.fromkeys(line for _, line in sorted(found, key=lambda pair: pair[0])))


def list_sums(statements: Sequence[Statement], topic: str) -> list[Note]:
    """One line for each clause on the topic that has sums or rates."""
    return [
        note("; ".join(dict.fromkeys(sums)), statement.clause)
        for statement in statements
        if (sums := [mention.figure.text for mention in statement.mentions if mention.value.measure in SUMS])
        and _sum_topic(statement) == topic
    ]


def _sum_topic(statement: Statement) -> str | None:
    for text in (statement.clause.text, statement.label, statement.heading):
        topics = TOPICS.labels(text)
        if "insurance" in topics and "liability_cap" not in topics:
            return "insurance"
        if topics & {"penalty", "damages", "liability_cap"}:
            return "penalty"
    return None


def _is_deadline(mention: Mention, statement: Statement) -> bool:
    clause = statement.clause
    if mention.value.measure == "period":
        topics = TOPICS.labels(clause.text) if clause.phase == Phase.BID and clause.found_by else frozenset()
        return bool(topics & {"due", "validity"} and topics & {"bid", "bid_deadline", "question", "award", "request"})
    if mention.value.measure != "date" or CITING.search(mention.before[-NEAR:]) or CITED.match(mention.after):
        return False
    topics = TOPICS.labels(clause.text) | TOPICS.labels(statement.label)
    if statement.is_bare:
        return bool(TIMELY & (topics | TOPICS.labels(statement.heading)))
    return "past" not in topics and bool(clause.found_by or TIMELY & (topics | TOPICS.labels(statement.question)))


def _shown(mention: Mention) -> str:
    figure = mention.figure
    return figure.value if isinstance(figure, Date) and figure.value else figure.text


def _order(mention: Mention) -> tuple[int, str]:
    if not isinstance(mention.figure, Date):
        return 2, ""
    value = mention.figure.value
    return (0, date.fromisoformat(value).isoformat() if "W" in value else value) if value else (1, "")
