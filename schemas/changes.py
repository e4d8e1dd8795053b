"""The change feed's records, and what a follower asks for."""

from datetime import datetime
from enum import StrEnum, auto

from pydantic import BaseModel, Field

from schemas.kinds import Kind

NOW = "now"
MOST_IN_A_PAGE = 10_000


class What(StrEnum):
    PUBLISHED = auto()
    SUMMARISED = auto()
    EXTRACTED = auto()
    DECIDED = auto()
    REGROUPED = auto()
    EMBEDDED = auto()
    DELETED = auto()


class DocumentChange(BaseModel):
    """The same on `kvarn.changes` and over HTTP. It holds none of the document's words."""

    number: int = Field(description="Rises with each change, with gaps. A repeat has the same number.")
    document_id: str
    kind: Kind
    change: What
    changed_at: datetime


class ChangePage(BaseModel):
    changes: list[DocumentChange] = Field(description="Oldest first. Empty only when you have caught up.")
    cursor: str = Field(description="Where to go on. Keep it once the changes are handled, also if there are none.")


class Paging(BaseModel):
    kind: list[Kind] = Field([], description="Only these kinds.")
    limit: int = Field(1000, ge=1, le=MOST_IN_A_PAGE)


class Following(Paging):
    cursor: str = Field(
        "",
        pattern=rf"^({NOW}|[0-9]{{1,18}}-[0-9a-f]{{32}})?$",
        description="From an earlier answer, or `now` to skip the past. Without it, the oldest change kept.",
    )
    wait: float = Field(0, ge=0, le=30, description="Seconds to wait for a change when there is none.")


class Stocktaking(Paging):
    after: str = Field("", max_length=1000, pattern=r"^[^\x00]*$", description="The last id of the page before.")


class Stock(BaseModel):
    document_ids: list[str] = Field(description="In order. Empty after the last.")
