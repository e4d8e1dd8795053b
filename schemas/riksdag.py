"""Collecting from the Riksdag: what its lists say, and where following stands."""

from dataclasses import dataclass
from datetime import date, datetime


@dataclass(frozen=True, slots=True)
class Listing:
    """A row of a list. A correction shows as another `changed_at` or `record_id`."""

    document_id: str
    path: str
    day: date
    changed_at: datetime | None
    record_id: str


@dataclass(frozen=True, slots=True)
class Owed:
    """A listed document that the store lacks, or has in an older version."""

    document_id: str
    path: str
    changed_at: datetime | None
    attempts: int


@dataclass(frozen=True, slots=True)
class Position:
    """Documents are collected from the day `since`, and were listed up to `reached` by a round on `listed_on`."""

    since: date
    reached: date
    listed_on: date | None


@dataclass(frozen=True, slots=True)
class Following:
    """The address that the collector follows, or None, and how the last round went."""

    url: str | None
    ran_at: datetime | None
    accepted: int
    rejected: int
    problems: list[str]
