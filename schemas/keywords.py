"""Keywords, and the explanations that are written when someone asks."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

READ_CHARACTERS = 50_000  # of an article, for its keywords and for their explanations


class Keyword(NamedTuple):
    """`key` is the same for every letter case, width and accent."""

    keyword: str
    key: str


@dataclass(frozen=True, slots=True)
class Listed:
    keyword: str
    articles: int


@dataclass(frozen=True, slots=True)
class Article:
    document_id: str
    revision: int
    title: str | None
    url: str | None
    published_on: date | None
    language: str
    text: str


@dataclass(frozen=True, slots=True)
class Citation:
    """One sentence of an article. The offsets count code points in its text."""

    document_id: str
    title: str | None
    url: str | None
    published_on: date | None
    start_offset: int
    end_offset: int
    text: str


@dataclass(frozen=True, slots=True)
class Explanation:
    """`kept` says that it was written before. `notice` says why a model that is set did not write it."""

    keyword: str
    explanation: str
    citations: list[Citation]
    articles: int
    method: str
    written_at: datetime
    kept: bool = False
    notice: str | None = None
