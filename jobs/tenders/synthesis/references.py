"""The clauses, annexes and sentences that a text names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from more_itertools import stagger

from jobs.tenders.synthesis.vocabulary import PATTERNS

PART = r"(?:[a-z]{1,2}[.-]?)?\d{1,3}(?:\.\d{1,3}){0,6}(?![.,]?\d|\w\w| ?%)"
NUMBER = re.compile(PART, re.IGNORECASE)
REFERENCE = re.compile(
    rf"(?<!\w)(?:(?:(?P<row>{PATTERNS['row']})|(?P<chapter>{PATTERNS['chapter']})|{PATTERNS['part']})"
    rf"[.:]? ?(?:nr\.? |no\.? |#)?"
    rf"(?P<numbers>(?:{PART}|(?-i:[A-Z])\b)(?:(?:, ?| ?[-–&] ?| {PATTERNS['and']} ){PART}){{0,20}})"
    rf"|(?<![.\d])(?P<bare>(?:\d\d?(?:\.\d\d?){{2,5}}|(?-i:[A-Z])(?:\.\d\d?)+|(?<![^\n])\d\d?\.\d\d?)(?![.,]?\d))"
    rf"|{PATTERNS['page']} \d+|{PATTERNS['annex']}[ _]?(?:nr\.? )?0?(?P<annex>\d\d?[a-z]?|(?-i:[A-Z]))(?![^\W_]))",
    re.IGNORECASE,
)
QUOTATION = re.compile(r"[\"“”„«»]([^\"“”„«»]{3,2000})[\"“”«»]")
SENTENCE_END = re.compile(r"[.!?:…]\s|\.\.\.|\[[^\]]{0,5}\]")
NEAR = 40
LINK = re.compile(rf",? {PATTERNS['of']} (?:\w+ )?", re.IGNORECASE)


class Reference(NamedTuple):
    """`is_row` is for a word such as "requirement", and `near` the words around."""

    number: str
    is_row: bool
    annex: str | None
    near: str


def find_references(text: str) -> list[Reference]:
    """Beside a number such as 4.1, "section 4" adds nothing, and "point 2" is an item in it."""
    found = [
        (match, Reference(plain_number(number), bool(match["row"]), _annex(before, match, after), _near(match)))
        for before, match, after in stagger(REFERENCE.finditer(text), (-1, 0, 1), longest=True)
        if match and (numbers := match["numbers"] or match["bare"]) and not _is_within(before, match)
        for number in NUMBER.findall(numbers) or [numbers]
    ]
    chapters = {reference.number.partition(".")[0] for _, reference in found if "." in reference.number}
    return [
        reference
        for match, reference in found
        if not chapters
        or "." in reference.number
        or reference.is_row
        or reference.annex
        or (match["chapter"] and reference.number not in chapters)
    ]


def annex_of(name: str) -> str | None:
    matches = REFERENCE.finditer(name.replace("_", " "))
    return next((match["annex"].lower() for match in matches if match["annex"]), None)


def plain_number(number: str) -> str:
    return number.lower().strip("§(). ").replace("-", "")


def quotations(text: str) -> Iterator[str]:
    for quotation in QUOTATION.findall(text):
        yield from SENTENCE_END.split(quotation)


def _annex(before: re.Match[str] | None, match: re.Match[str], after: re.Match[str] | None) -> str | None:
    """The one in "3 of annex 2", or else one that is named shortly before."""
    if after and after["annex"] and LINK.fullmatch(match.string, match.end(), after.start()):
        return after["annex"].lower()
    return before["annex"].lower() if before and before["annex"] and match.start() - before.end() <= NEAR else None


def _is_within(before: re.Match[str] | None, match: re.Match[str]) -> bool:
    """The 2 of "section 4.1, paragraph 2" or "page 4, paragraph 2" is no clause's number."""
    follows = before and not before["annex"] and match.start() - before.end() <= len(", ")
    return bool(follows) and not match["row"] and "." not in match[0].rpartition(" ")[2]


def _near(match: re.Match[str]) -> str:
    return match.string[max(match.start() - NEAR, 0) : match.end() + NEAR]
