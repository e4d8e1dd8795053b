"""The monitor's settings, and what it knows of each source."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field


class Monitoring(BaseModel, extra="forbid", frozen=True):
    muted: list[str] = Field([], description="Sources that raise no alert.")
    longest_silence_hours: dict[str, Annotated[float, Field(gt=0, le=100_000)]] = Field(
        {}, description="For each source named, the silence that raises an alert, whatever is usual for it."
    )


@dataclass(slots=True)
class Activity:
    """What one source has done in a few seconds. `live` says that something new came on a live topic."""

    events: int = 0
    duplicates: int = 0
    rejected: int = 0
    failed: int = 0
    live: bool = False
    kind: str | None = None
    sent_by_kvarn: bool = False
    document_days: set[date] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Source:
    """A row of the table `sources`, which explains the fields."""

    name: str
    kind: str | None
    sent_by_kvarn: bool
    last_seen: datetime
    unwatched: timedelta = timedelta()
    typical_gap: timedelta | None = None


class Hour(NamedTuple):
    """A row of the table `source_hours`, which explains the fields."""

    start: datetime
    events: int
    arrivals: int
    longest_gap: timedelta
    duplicates: int = 0
    rejected: int = 0
    failed: int = 0


@dataclass(frozen=True)
class History:
    """Each list has the oldest first."""

    hours: list[Hour]
    arrival_days: list[date]
    document_days: list[date]


class Backlog(NamedTuple):
    """Events that are not done, without reprocessing. `done` counts all that ever were. Some are `unread` in Kafka."""

    size: int
    live: int
    running: int
    done: int
    unread: int = 0
