"""The pack's deadlines, and its sums for penalties and insurance."""

from collections.abc import Sequence
from datetime import date, timedelta

from jobs.tenders.synthesis.statements import DAY_LENGTH, SUMS, Mention, Statement, names_a_day, note
from jobs.tenders.synthesis.subjects import subject_of
from schemas.tenders import Date, Note, Phase

TIMELY = frozenset({"due", "bid_deadline", "validity", "start", "term", "opening", "award", "event"})
OF_BIDDING = frozenset({"bid", "bid_deadline", "question", "award", "request"})
LONGEST_TENDERING = timedelta(days=120)


def list_deadlines(statements: Sequence[Statement]) -> list[Note]:
    """By date. Then come the dates that name no certain day, and the bid's time limits that count from some event."""
    earliest = _earliest_day(statements)
    found = [
        (_order(mention), note(_shown(mention), statement.clause))
        for statement in statements
        for mention in statement.mentions
        if _is_deadline(mention, statement) and ("due" in statement.topics.own or _order(mention) >= (0, earliest))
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
    for topics in statement.topics:
        if "insurance" in topics and "liability_cap" not in topics:
            return "insurance"
        if topics & {"penalty", "damages", "liability_cap"}:
            return "penalty"
    return None


def _earliest_day(statements: Sequence[Statement]) -> str:
    """What lies long before the deadline for bids is history. Empty if that deadline is not known."""
    days = [
        str(mention.value.size)[:DAY_LENGTH]
        for statement in statements
        for mention in statement.mentions
        if names_a_day(mention.value) and (subject_of(mention, statement) or "").startswith("deadline for bids")
    ]
    return (date.fromisoformat(min(days)) - LONGEST_TENDERING).isoformat() if days else ""


def _is_deadline(mention: Mention, statement: Statement) -> bool:
    clause, (own, label, heading, question) = statement.clause, statement.topics
    if mention.value.measure == "period":
        binds_bidder = clause.found_by and clause.phase == Phase.BID and "certificate" not in own
        return bool(binds_bidder and own & {"due", "validity"} and own & OF_BIDDING)
    if mention.value.measure != "date" or ("bygone" in own and len(statement.mentions) == 1):
        return False
    if statement.is_bare:
        return bool(TIMELY & (own | label | heading))
    is_sentence = mention.figure.text in clause.text or clause.text.endswith((":", "."))
    return bool(TIMELY & (own | label | question) or (clause.found_by and is_sentence and "past" not in own))


def _shown(mention: Mention) -> str:
    figure = mention.figure
    return figure.value if isinstance(figure, Date) and figure.value else figure.text


def _order(mention: Mention) -> tuple[int, str]:
    if not isinstance(mention.figure, Date):
        return 2, ""
    value = mention.figure.value
    return (0, date.fromisoformat(value).isoformat() if "W" in value else value) if value else (1, "")
