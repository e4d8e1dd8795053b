"""A question, and its checked answer."""

from enum import StrEnum

from pydantic import BaseModel, Field

from schemas.kinds import Kind
from schemas.tables import Table

LONGEST_QUESTION = 4000


class Asked(BaseModel, extra="forbid"):
    question: str = Field(max_length=LONGEST_QUESTION, pattern=r"\w")
    kind: list[Kind] = Field([], description="Only such documents, without SQL or the operator's calculations.")


class Outcome(StrEnum):
    PASSED = "passed"
    REWRITTEN = "rewritten"
    SERVER_BUILT = "server_built"


class Finding(BaseModel):
    """What one call of a tool has turned up. It is veiled, but not checked: a model wrote `query`."""

    tool: str
    query: str = ""
    found: list[str] = Field([], description="Titles or speakers, or the title of a table.")


class Stretch(BaseModel):
    id: str = Field(description="As look_up_source takes it.")
    text: str


class Cited(BaseModel):
    """A document that the answer cites as [number], with the words of it that the answer rests on."""

    number: int
    document_id: str
    title: str | None = None
    speaker: str | None = None
    party: str | None = None
    date: str | None = None
    url: str | None = None
    passages: list[Stretch]


class Answer(BaseModel):
    answer: str = Field(description="It cites a source as [1], and a table as [T1].")
    sources: list[Cited] = []
    tables: list[Table] = []
    unsupported: list[tuple[int, int]] = Field(
        [], description="Where sentences stand that their source does not bear out."
    )
    outcome: Outcome
    method: str = Field("builtin", description="builtin, or the name of the model that wrote it.")
    notes: list[str] = Field([], description="What the reader should know, such as why no model answered.")
