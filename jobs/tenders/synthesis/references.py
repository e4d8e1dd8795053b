"""The clauses, annexes and sentences that a text names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jobs.tenders.synthesis.vocabulary import PATTERNS

PART = r"(?:[a-z]{1,2}[.-]?)?\d{1,3}(?:\.\d{1,3}){0,6}(?![.,]?\d|\w\w| ?%)"
NUMBER = re.compile(PART, re.IGNORECASE)
REFERENCE = re.compile(
    rf"(?<!\w)(?:(?:(?P<row>{PATTERNS['row']})|{PATTERNS['part']})[.:]? ?(?:nr\.? |no\.? |#)?"
    rf"(?P<numbers>(?:{PART}|(?-i:[A-Z])\b)(?:(?:, ?| ?[-–&] ?| {PATTERNS['and']} ){PART}){{0,20}})"
    rf"|(?<![.\d])(?P<bare>(?:\d\d?(?:\.\d\d?){{2,5}}|(?-i:[A-Z])(?:\.\d\d?)+|(?<![^\n])\d\d?\.\d\d?)(?![.,]?\d))"
    rf"|{PATTERNS['annex']}[ _]?(?:nr\.? )?0?(?P<annex>\d\d?[a-z]?|(?-i:[A-Z]))(?![^\W_]))",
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


def find_references(text: str) -> Iterator[Reference]:
    """A number belongs to the annex in "3 of annex 2", and otherwise to the one that is named shortly before it."""
    matches = list(REFERENCE.finditer(text))
    for index, match in enumerate(matches):
        if match["annex"]:
            continue
        annex = None
        for other in matches[max(index - 1, 0) : index + 2]:
            precedes = 0 <= match.start() - other.end() <= NEAR
            if other["annex"] and (precedes or LINK.fullmatch(text, match.end(), other.start())):
                annex = other["annex"].lower()
        near = text[max(match.start() - NEAR, 0) : match.end() + NEAR]
        numbers = match["numbers"] or match["bare"]
        for number in NUMBER.findall(numbers) or [numbers]:
            yield Reference(plain_number(number), bool(match["row"]), annex, near)


def annex_of(name: str) -> str | None:
    return next(
        (match["annex"].lower() for match in REFERENCE.finditer(name.replace("_", " ")) if match["annex"]), None
    )


def plain_number(number: str) -> str:
    return number.lower().strip("§(). ").replace("-", "")


def quotations(text: str) -> Iterator[str]:
    for quotation in QUOTATION.findall(text):
        yield from SENTENCE_END.split(quotation)
