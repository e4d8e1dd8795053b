"""What a search asks, what it finds, and a document as it is shown."""

import calendar
import re
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, field_validator

from schemas.chat import LONGEST_NAME
from schemas.kinds import Kind
from schemas.modes import Mode

LONGEST_QUERY = 5000
MOST_HITS = 1000
MOST_VALUES = 100
PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")

Label = Annotated[str, Field(max_length=600, pattern=r"\w")]
AnyCaseKind = Annotated[Kind, BeforeValidator(lambda kind: str(kind).lower())]


class Period(BaseModel, extra="forbid"):
    since: date | None = Field(None, description="The first day, month (2023-02) or year.")
    until: date | None = Field(None, description="The last day, month or year, included.")

    @field_validator("since", "until", mode="before")
    @classmethod
    def _edge_of_period(cls, written: object, info: ValidationInfo) -> object:
        if not isinstance(written, str):
            return written
        if not (period := PERIOD.fullmatch(written.strip())):
            raise ValueError("write a date as 2023, 2023-02 or 2023-02-28")
        last = info.field_name == "until"
        year, month = int(period[1]), int(period[2] or (12 if last else 1))
        return date(year, month, int(period[3] or (calendar.monthrange(year, month)[1] if last else 1)))

    @field_validator("until")
    @classmethod
    def _not_before_since(cls, until: date | None, info: ValidationInfo) -> date | None:
        if until and (since := info.data.get("since")) and until < since:
            raise ValueError(f"{until} is before the first day, {since}")
        return until


class Search(Period):
    """A document must pass every filter, and any one value of each."""

    q: str = Field(max_length=LONGEST_QUERY, description='Words, "a phrase", -excluded, this OR that.')
    mode: Mode = Mode.HYBRID
    limit: int = Field(10, ge=1, le=MOST_HITS)
    offset: int = Field(0, ge=0, lt=MOST_HITS, description=f"Hits to pass over. The list ends at hit {MOST_HITS:,}.")
    kind: list[AnyCaseKind] = []
    party: list[Label] = Field([], max_length=50)
    speaker: list[Label] = Field([], max_length=50, description="A speaker or signer: a name, or whole words of one.")


class OwnSearch(Search):
    person: str | None = Field(None, max_length=LONGEST_NAME, description="Who searches. It adds to their interests.")


class Hit(BaseModel):
    """One document, by its best passage. Offsets count code points in the document's text, or in its title."""

    document_id: str
    score: float = Field(description="Higher is better. Comparable only within one search.")
    text: str
    start_offset: int
    end_offset: int
    matches: list[tuple[int, int]] = Field(description="Where the query's words stand in this passage.")
    title: str | None
    title_matches: list[tuple[int, int]]
    kind: Kind
    date: date | None
    speaker: str | None = Field(description="For a motion, its signers.")
    party: str | None
    url: str | None


class Facets(BaseModel):
    """How many documents hold the query's words and pass its filters. A motion counts for each signer and party."""

    total: int = 0
    kind: dict[str, int] = Field({}, description="The largest first.")
    party: dict[str, int] = Field({}, description=f"The {MOST_VALUES} largest.")
    year: dict[str, int] = Field({}, description="The earliest first. An undated document has none.")
    speaker: dict[str, int] = Field({}, description=f"The {MOST_VALUES} largest.")


class Shown(BaseModel):
    """The columns of api.documents and api.summaries. `notice` tells of a newer revision that is not yet visible."""

    id: str
    kind: Kind
    source: str | None
    source_id: str
    title: str | None
    language: str
    published_at: datetime | None
    published_on: date | None
    speaker: str | None
    party: str | None
    url: str | None
    debate_id: str | None
    summary: str | None
    arguments: list[dict[str, Any]]
    tags: list[str]
    method: str | None
    metadata: dict[str, Any]
    text: str
    notice: str | None
