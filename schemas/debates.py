"""A debate: speeches in the order in which they were given."""

from datetime import date

from pydantic import BaseModel, Field


class Turn(BaseModel):
    document_id: str
    position: int | None
    speaker: str | None
    party: str | None
    is_reply: bool | None
    summary: str | None
    text: str


class Debate(BaseModel):
    id: str
    title: str | None
    date: date | None
    total: int = Field(description="How many speeches it has, of which `speeches` may be a part.")
    speeches: list[Turn]
