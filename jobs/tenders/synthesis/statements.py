"""The figures that the buyer states, each with the words around it and in a form that can be compared."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from jobs.tenders.synthesis.exchanges import Exchange
from jobs.tenders.synthesis.vocabulary import PATTERNS, TOPICS
from jobs.tenders.traits.figures import is_bare
from schemas.tenders import Amount, Date, Note, PackClause

DAY = 24 * 60 * 60
DAYS_IN_A_YEAR = 365
# As people round them: 90 days are three months, and ten working days two weeks.
SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 60 * 60,
    "day": DAY,
    "working day": DAY * 7 // 5,
    "week": 7 * DAY,
    "month": 30 * DAY,
    "year": 360 * DAY,
}
DAY_LENGTH = len("2027-01-15")
CITING = re.compile(rf"\b{PATTERNS['citing']}\W{{0,3}}\Z", re.IGNORECASE)
CITED = re.compile(rf"\W{{0,3}}{PATTERNS['cited']}\b", re.IGNORECASE)
NEAR = 60
SUMS = ("money", "share")
PARTS_IN_A_THOUSAND = {"percent": 10, "per mille": 1}


class Value(NamedTuple):
    """Only values on one `scale` can be compared. `measure` is date, period, share, money or page."""

    measure: str
    scale: str
    size: Decimal | str | None


class Mention(NamedTuple):
    """`before` and `after` reach to the next figure. They are empty where the clause is only its label."""

    figure: Amount | Date
    value: Value
    before: str
    after: str


class Topics(NamedTuple):
    """Those of a clause's words, of its lead-in or column, of its heading, and of the question that it answers."""

    own: frozenset[str]
    label: frozenset[str]
    heading: frozenset[str]
    question: frozenset[str]


class Statement(NamedTuple):
    clause: PackClause
    mentions: list[Mention]
    is_bare: bool
    topics: Topics


def note(value: str, clause: PackClause) -> Note:
    return Note(value, clause.id, clause.file, clause.page, clause.text)


def find_statements(clauses: Sequence[PackClause], exchanges: Sequence[Exchange]) -> list[Statement]:
    contexts: dict[str, tuple[frozenset[str], set[Value]]] = {}
    for exchange in exchanges:
        context = TOPICS.labels(exchange.question.text), _refused(exchange)
        contexts |= {clause.id: context for clause in exchange.answer.clauses}
    statements: list[Statement] = []
    for clause in filter(figures_of, clauses):
        figures = figures_of(clause)
        bare = is_bare(clause.text, figures) and figures[0].text in clause.text
        if not (bare and statements and _is_label_of(statements[-1].clause, clause)):
            asked, refused = contexts.get(clause.id, (frozenset(), set()))
            mentions = [m for m in _mentions(clause.text, figures) if m.value not in refused and not _is_cited(m)]
            statements.append(Statement(clause, mentions, bare, _topics(clause, asked)))
    return statements


def figures_of(clause: PackClause) -> tuple[Amount | Date, ...]:
    return *clause.amounts, *clause.dates


def value_of(figure: Amount | Date) -> Value:
    if isinstance(figure, Date):
        return Value("date", "date", figure.value)
    size, unit = Decimal(figure.value), figure.unit
    if unit == "day" and size % DAYS_IN_A_YEAR == 0:
        size, unit = size / DAYS_IN_A_YEAR, "year"
    if unit in SECONDS:
        return Value("period", "period", size * SECONDS[unit])
    if unit in PARTS_IN_A_THOUSAND:
        return Value("share", "share", size * PARTS_IN_A_THOUSAND[unit])
    return Value("page" if unit == "page" else "money", unit, size)


def names_a_day(value: Value) -> bool:
    """Not only a week or a month."""
    return value.measure == "date" and len(str(value.size)) >= DAY_LENGTH


def _refused(exchange: Exchange) -> set[Value]:
    """An answer that says no may repeat the bidder's figure."""
    proposed = {value_of(figure) for clause in exchange.question.clauses for figure in figures_of(clause)}
    return proposed if proposed and "refusal" in TOPICS.labels(exchange.answer.text) else set()


def _is_cited(mention: Mention) -> bool:
    """The date of a law or a letter."""
    return mention.value.measure == "date" and bool(CITING.search(mention.before[-NEAR:]) or CITED.match(mention.after))


def _topics(clause: PackClause, asked: frozenset[str]) -> Topics:
    label = TOPICS.labels(clause.lead_in or "") | TOPICS.labels((clause.cell and clause.cell.heading) or "")
    return Topics(TOPICS.labels(clause.text), label, TOPICS.labels(clause.section.rpartition(" > ")[2]), asked)


def _is_label_of(label: PackClause, value: PackClause) -> bool:
    """A label has its value's figures, and then speaks for both."""
    carried = [figure.text for figure in figures_of(label) if figure.text not in label.text]
    return label.file == value.file and any(figures_of(value)[0].text in text for text in carried)


def _mentions(text: str, figures: Sequence[Amount | Date]) -> Iterator[Mention]:
    places, starts = [], {Amount: 0, Date: 0}
    for figure in figures:
        start = text.find(figure.text, starts[type(figure)])
        if start < 0:
            yield Mention(figure, value_of(figure), "", "")
        else:
            starts[type(figure)] = start + 1
            places.append((start, start + len(figure.text), figure))
    places.sort(key=lambda place: place[0])
    for index, (start, end, figure) in enumerate(places):
        last_end = places[index - 1][1] if index else 0
        next_start = places[index + 1][0] if index + 1 < len(places) else len(text)
        yield Mention(figure, value_of(figure), text[last_end:start], text[end:next_start])
