"""What `kvarn check` has found."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field, computed_field


class CheckResult(BaseModel, frozen=True):
    """`message` says what is wrong, where, and what to do. A suite that could not run has one result, in its name."""

    check_name: str
    suite: str
    expectation: str
    message: str | None = None
    checked_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class CheckReport(BaseModel, frozen=True):
    """`page` is the report as an HTML file, if it could be written."""

    results: list[CheckResult]
    seconds: float
    page: Path | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def failed(self) -> list[CheckResult]:
        return [result for result in self.results if result.message]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success(self) -> bool:
        return bool(self.results) and not self.failed
