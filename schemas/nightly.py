"""The nightly run: its settings, and the report that it leaves."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from enum import StrEnum
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, Field, computed_field, field_validator

from schemas.reprocessing import ReprocessReport

CLOCK = re.compile(r"(\d\d?)(?:[:.]?(\d\d)(?:[:.]00)?)? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
MOST_DAYS = 36_500


def _is_unset(value: object) -> bool:
    """TOML has no null."""
    return value is None


class Nightly(BaseModel, extra="forbid", frozen=True):
    enabled: bool = True
    at: time = time(2)
    time_zone: str | None = Field(None, exclude_if=_is_unset)
    minutes: float = Field(240, gt=0, le=24 * 60)
    tokens: int | None = Field(None, ge=1, exclude_if=_is_unset)
    keep_changes_days: int = Field(30, ge=1, le=MOST_DAYS)
    keep_reports_days: int = Field(90, ge=3, le=MOST_DAYS)  # a report is also the proof that its night has been run
    keep_calls_days: int = Field(400, ge=1, le=MOST_DAYS)

    @field_validator("at", mode="before")
    @classmethod
    def _as_people_write_it(cls, written: object) -> time:
        """An unquoted 2.30 is a number to TOML."""
        if found := CLOCK.fullmatch(f"{written:.2f}" if isinstance(written, float) else str(written).strip()):
            hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
            if half and 1 <= hour <= 12:
                hour, half = hour % 12 + 12 * (half.lower() == "p"), None
            with suppress(ValueError):
                if not half:
                    return time(0 if (hour, minute) == (24, 0) else hour, minute)
        raise ValueError('write the time of day in hours and minutes, such as "02:00", and its zone in time_zone')

    @field_validator("time_zone")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        try:
            return None if name is None else ZoneInfo(name.strip()).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError('name a zone as the tz database spells it, such as "Europe/Stockholm"') from None


class Stage(StrEnum):
    RETRY = "retry"
    REPROCESS = "reprocess"
    CHECK = "check"
    RETENTION = "retention"


class Retried(BaseModel):
    """Pieces of work. `failed` is all that stands as failed afterwards, whether it was tried or not."""

    tried: int = 0
    recovered: int = 0
    failed: int = 0


class Checked(BaseModel):
    failed: list[str]
    page: Path | None


class NightReport(BaseModel):
    """`night` is the local date that the run is for, and None for one started by hand.

    A stage's result is None until it has one. `starts` counts the times that each was begun, `faults` says why one
    has failed, and `minutes` is what has been used of the budget.
    """

    night: date | None
    started_at: datetime
    ended_at: datetime | None = None
    minutes: float = 0
    retry: Retried | None = None
    reprocess: ReprocessReport | None = None
    check: Checked | None = None
    retention: dict[str, int] | None = None
    starts: dict[Stage, int] = {}
    faults: dict[Stage, str] = {}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success(self) -> bool:
        """A budget that is used up is no fault."""
        cut_short = self.reprocess and self.reprocess.stopped and not self.reprocess.over_budget
        return bool(self.ended_at) and not (self.faults or cut_short or (self.check and self.check.failed))

    def stages_through(self) -> list[Stage]:
        return [stage for stage in Stage if stage in self.faults or getattr(self, stage) is not None]


class Overview(BaseModel):
    """`next_run` is None if the schedule is off, and in the past if a night is owed. The newest report is first."""

    next_run: datetime | None
    running: bool
    reports: list[NightReport]
