"""An alert, as it stands on the topic `kvarn.alerts`."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field


class Alert(BaseModel, frozen=True):
    """`check_name` says what has objected, and `subject` to what."""

    check_name: str
    subject: str
    message: str
    opened_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
