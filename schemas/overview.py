"""The rows of the operator's overview."""

from datetime import datetime
from typing import NamedTuple


class Period(NamedTuple):
    """`backlog` is the largest in the period. The rest are sums."""

    start: datetime
    done: int
    embedded_passages: int
    backlog: int
    calls: int
    prompt_tokens: int
    completion_tokens: int


class FailedItem(NamedTuple):
    """`place` is the step that failed, or where rejected input came from."""

    id: str
    place: str
    reason: str
    can_retry: bool


class Missteps(NamedTuple):
    """One model's missteps of one kind, with the latest of them."""

    kind: str
    model: str
    times: int
    occurred_at: datetime
    detail: str
    document_id: str | None


class SourceHealth(NamedTuple):
    """The counts are those of the last 24 hours. `alerts` names the checks that object to the source."""

    name: str
    last_seen: datetime
    alerts: list[str]
    events: int
    duplicates: int
    rejected: int
    failed: int
    feed_title: str | None = None


class FeedHealth(NamedTuple):
    """It has neither the address nor the fault's message, which can hold a key."""

    name: str
    succeeded_at: datetime | None
    next_poll_at: datetime | None
    failures: int
    error: str | None
