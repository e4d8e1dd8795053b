"""Alerts, and those who receive them."""

from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import BaseModel, Field


class Alert(BaseModel, frozen=True):
    """`check_name` says what has objected, `subject` to what, and `message` what is wrong and what to do.

    As news, such as on the topic `kvarn.alerts`, it is an opening without `resolved_at` and a resolution with it.
    """

    check_name: str
    subject: str
    message: str
    opened_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    resolved_at: datetime | None = None


class StoredAlert(Alert, frozen=True):
    id: int


@dataclass(frozen=True)
class Receiver:
    """As the store knows it, with no secret. `service` is a URL's scheme."""

    id: str
    name: str
    service: str


@dataclass(frozen=True)
class Undelivered:
    """The openings and resolutions that wait for one receiver. `problem` is why the last try failed."""

    receiver: str
    count: int
    since: datetime
    problem: str | None

    def __str__(self) -> str:
        return f"Undelivered to {self.receiver}: {self.count:,}. {self.problem or 'They are on their way.'}"
