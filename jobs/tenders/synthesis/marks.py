"""The words that open a question or an answer, and what a portal prints around them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jobs.tenders.synthesis.vocabulary import PATTERNS
from schemas.tenders import PackClause

OPENINGS = ("answer", "notice", "question")
WORDS = "|".join(f"(?P<{opening}>{PATTERNS[opening]})" for opening in OPENINGS)
NUMBER = r"(?:nr\.? ?|no\.? ?|#)?(?P<number>\d{1,4}(?:\.\d{1,2})?)"
STOP = (
    r" ?:| (?=\([^()]{1,40}\):)|[.)](?!\w)| [-–] |\Z| (?=\w+:|\d{4}-|\d\d\.\d\d\.)"
    r"|(?(number)(?:, | (?-i:(?=[(A-ZÅÄÖÆØ])))|(?!))"
)
MARK = re.compile(
    rf"(?:(?P<first>\d{{1,4}})[.)]? )?(?:{WORDS})(?: ?{NUMBER})?(?P<stop>{STOP})\s*",
    re.IGNORECASE,
)
SENTENCE_START = re.compile(r"(?<=[.?!] )")
TIME = r"(?:\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4}) \d\d:\d\d(?::\d\d)?(?=\s*$| (?-i:[A-ZÅÄÖÆØ]))"
STAMP = re.compile(rf"(?:{PATTERNS['stamp']}:(?:[^.?!]{{0,60}}$)?\s*|{TIME}\s*)*+", re.IGNORECASE)
LONGEST_SENDER = 60


class Piece(NamedTuple):
    """`opens` is one of OPENINGS if the piece began with a mark. `text` is empty for a mere mark or stamp."""

    clause: PackClause
    text: str
    opens: str | None = None
    number: str | None = None


def cut_at_marks(clauses: Sequence[PackClause]) -> Iterator[Piece]:
    previous = None
    for clause in clauses:
        text = clause.text
        marks = list(_marks(text))
        ends = [*(mark.start() for mark in marks), len(text)]
        if ends[0]:
            yield Piece(clause, _unmarked(clause, text[: ends[0]], previous))
        for mark, end in zip(marks, ends[1:], strict=True):
            opens = next(opening for opening in OPENINGS if mark[opening])
            yield Piece(clause, _unstamped(text[mark.end() : end]), opens, mark["number"] or mark["first"])
        previous = clause


def _marks(text: str) -> Iterator[re.Match[str]]:
    """Inside a clause, only one with a colon counts."""
    end = 0
    for start in (0, *(sentence.start() for sentence in SENTENCE_START.finditer(text))):
        if start >= end and (mark := MARK.match(text, start)) and (not start or ":" in mark["stop"]):
            end = mark.end()
            yield mark


def _unmarked(clause: PackClause, text: str, previous: PackClause | None) -> str:
    """A paragraph keeps its number, which may be that of the clause that it is about."""
    if previous and _names_sender(previous.text) and len(text) <= LONGEST_SENDER and text[-1] not in ".?!":
        return ""
    is_first = previous is None or previous.paragraph != clause.paragraph
    return f"{clause.number} {text}" if is_first and clause.number and not clause.cell else _unstamped(text)


def _names_sender(text: str) -> bool:
    return text.endswith(":") and not _unstamped(text.rpartition(" ")[2])


def _unstamped(text: str) -> str:
    return STAMP.sub("", text, count=1).strip()
