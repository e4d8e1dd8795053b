"""What a tool shows of an original, and what the guards hold an answer to."""

from pydantic import BaseModel, Field


class Source(BaseModel):
    """A stretch of an original, word for word."""

    id: str = Field(description="Cite this. look_up_source gives the same words for it.")
    document_id: str
    title: str | None = None
    speaker: str | None = None
    party: str | None = None
    date: str | None = None
    url: str | None = None
    text: str
