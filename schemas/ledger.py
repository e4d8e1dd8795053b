"""The types of the work ledger: Kafka records on their way in, leased work, and counts."""

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple
from uuid import UUID

if TYPE_CHECKING:  # every command imports this module, and pydantic would double the time of `kvarn --help`
    from schemas.events import Event

NO_RUN = UUID(int=0)
PREPARE, SUMMARISE, EXTRACT, EMBED = "prepare", "summarise", "extract", "embed"
FILE_SIZE = 100_000  # what the work for a file weighs, since its event does not say


class Priority(IntEnum):
    LIVE = 0
    BACKFILL = 1
    REPROCESS = 2
    HELD = 3  # no worker takes it, until its reprocessing lets it go


class Place(NamedTuple):
    """Where an event stands in Kafka. The timestamp (milliseconds) comes first: a document can arrive on two topics."""

    time: int
    offset: int


@dataclass(frozen=True, slots=True)
class Record:
    """A Kafka record, not yet parsed. `run` is the `kvarn ingest` that sent it."""

    origin: str
    key: str | None
    value: bytes
    place: Place
    run: UUID = NO_RUN
    priority: Priority = Priority.LIVE


@dataclass(frozen=True, slots=True)
class Arrival:
    record: Record
    event: "Event"
    document_id: str
    content: bytes | None


class NewWork(NamedTuple):
    """`runs` are those that wait for it, the one that caused it first."""

    document_id: str
    revision: int
    step: str
    priority: int
    size: int
    runs: list[UUID]


@dataclass(frozen=True, slots=True)
class Work:
    """A leased piece of work. `size` is in bytes, and `run` is the one that caused it."""

    id: int
    lease: UUID
    document_id: str
    revision: int
    size: int
    run: UUID
    priority: int = Priority.LIVE


@dataclass(frozen=True)
class Counts:
    """Events. `accepted` is counted on the way in and `done` on the way out, so the sum is a real check."""

    accepted: int
    done: int
    waiting: int
    running: int
    failed: int


@dataclass(frozen=True)
class RunProgress:
    """One run's events: how many the ledger has taken, and what has become of them."""

    taken: int
    outstanding: int
    failed: int
    embedded_passages: int
    llm_calls: int


@dataclass(frozen=True)
class Failure:
    """`id` is a document's, or `rejected:NUMBER` for input that never became one."""

    id: str
    reason: str
    origin: str | None = None
