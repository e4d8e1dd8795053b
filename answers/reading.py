"""A document's text as it is read: one part at a time, with passages lit and a query's words marked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from answers.search.excerpts import Marker
from answers.search.query import parse
from jobs.terms.words import Language
from schemas.errors import BadInputError
from schemas.results import Span
from schemas.search import Shown

PART_CHARACTERS = 60_000
LONGEST_PARAGRAPH = 3000


class Run(NamedTuple):
    """A stretch of the text, with the query's words that reach into it."""

    start: int
    text: str
    is_lit: bool
    words: list[Span]


@dataclass(frozen=True)
class Part:
    number: int
    total: int
    span: Span
    runs: list[Run]


def read_part(document: Shown, passages: Sequence[Span], query: str, number: int | None) -> Part:
    """With no `number`, the part in which the first passage begins, read on to that passage's end."""
    text = document.text
    total = max(1, math.ceil(len(text) / PART_CHARACTERS))
    sought = min(passages) if passages and not number else Span(0, 0)
    number = min(total, number or _part_at(text, sought.start))
    start, end = _start_of(text, number), _start_of(text, number + 1)
    end = max(end, min(sought.end, end + PART_CHARACTERS, len(text)))
    words = [Span(start + left, start + right) for left, right in _words(text[start:end], document.language, query)]
    return Part(number, total, Span(start, end), _runs(text, Span(start, end), passages, words))


def _start_of(text: str, number: int) -> int:
    """A part begins with a paragraph where one is near, and otherwise with a word."""
    edge = (number - 1) * PART_CHARACTERS
    if not 0 < edge < len(text):
        return min(edge, len(text))
    breaks = (text.find(space, edge, edge + LONGEST_PARAGRAPH) for space in "\n ")
    return next((found + 1 for found in breaks if found >= 0), edge)


def _part_at(text: str, offset: int) -> int:
    number = offset // PART_CHARACTERS + 1
    return number - (offset < _start_of(text, number))


def _words(text: str, language: str, query: str) -> list[Span]:
    try:
        terms = parse(query, every_word=False).terms
    except BadInputError:  # a query with nothing to look for marks nothing
        return []
    matches = Marker(dict.fromkeys(terms, 1)).matches(text, Language.of(language))
    return [Span(match.start, match.end) for match in matches]


def _runs(text: str, part: Span, passages: Sequence[Span], words: list[Span]) -> list[Run]:
    edges = {*part, *(edge for passage in passages for edge in passage if part.start < edge < part.end)}
    return [
        Run(
            start,
            text[start:end],
            any(passage.start <= start < passage.end for passage in passages),
            [word for word in words if word.start < end and word.end > start],
        )
        for start, end in pairwise(sorted(edges))
    ]
