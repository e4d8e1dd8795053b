"""Subscriptions to feeds, and what a poll can come to."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple
from uuid import UUID

from schemas.errors import BadInputError, UnavailableError


class Fault(StrEnum):
    BAD_ADDRESS = auto()
    FORBIDDEN_ADDRESS = auto()
    UNREACHABLE = auto()
    BAD_CERTIFICATE = auto()
    TIMEOUT = auto()
    REDIRECT_LOOP = auto()
    BAD_RESPONSE = auto()
    HTTP_ERROR = auto()
    RATE_LIMITED = auto()
    GONE = auto()
    TOO_LARGE = auto()
    CUT_OFF = auto()
    HTML_PAGE = auto()
    NOT_A_FEED = auto()
    BAD_ENTRY = auto()


class Outcome(StrEnum):
    CHANGED = auto()
    UNCHANGED = auto()
    FAILED = auto()
    DEFERRED = auto()


class FeedError(BadInputError):
    """Concerns one address. `not_before` is the server's Retry-After."""

    def __init__(self, fault: Fault, message: str, not_before: datetime | None = None) -> None:
        super().__init__(message)
        self.fault, self.not_before = fault, not_before


class PausedError(UnavailableError):
    """No request was made, because the server has asked for a pause."""

    def __init__(self, not_before: datetime) -> None:
        super().__init__(f"the server has asked not to be polled before {not_before.astimezone():%Y-%m-%d %H:%M:%S}")
        self.not_before = not_before


class Access(NamedTuple):
    """The origin that the user named. It alone may be private, and it alone gets the Authorization header."""

    origin: str
    login: str | None = None

    def __repr__(self) -> str:
        return f"Access({self.origin})"


@dataclass(frozen=True)
class Address:
    """An address as the user gave it, with the login taken out of `url`."""

    url: str
    access: Access


@dataclass
class Subscription:
    """A row of the table `feeds`, which explains the fields."""

    id: int
    identity: str
    url: str
    origin: str
    login: str | None = field(repr=False)
    full_text: bool
    subscribed: bool
    title: str | None
    folder: str | None
    entries: int | None
    etag: str | None
    modified: str | None
    digest: bytes | None
    next_poll_at: datetime | None
    not_before: datetime | None
    polled_at: datetime | None
    succeeded_at: datetime | None
    failures: int
    error: str | None
    message: str | None
    outcome: str | None
    sent: int
    run: UUID | None
    sent_in_run: int

    @property
    def access(self) -> Access:
        return Access(self.origin, self.login)

    @property
    def gone(self) -> bool:
        return self.next_poll_at is None
