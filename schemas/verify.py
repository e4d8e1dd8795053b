"""A text that another frontend wants checked, and what the guards make of it."""

from decimal import Decimal
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

LONGEST_TEXT = 50_000
MOST_ITEMS = 1000


class Original(BaseModel):
    id: str = Field(min_length=1, max_length=1000, coerce_numbers_to_str=True)
    text: str


class Submitted(BaseModel):
    """It gives either `values` and `language`, or `sources`."""

    text: str = Field(max_length=LONGEST_TEXT)
    language: str | None = Field(
        None, pattern=r"^[A-Za-z]{2}([-_][\w-]+)?$", examples=["sv"], description="Such as sv or en-GB."
    )
    values: list[Decimal] | None = Field(None, description="What the text may state. Percentages are in percent.")
    sources: Annotated[list[Original], Field(max_length=100)] | None = Field(
        None, description="The text cites the first as [1], or by its id."
    )

    @model_validator(mode="after")
    def _gives_evidence(self) -> Self:
        if (self.values is None) == (self.sources is None):
            raise ValueError("give either `values` or `sources`")
        if self.values is not None and not self.language:
            raise ValueError("give `language`, such as sv or en: it decides whether 4,800 is 4.8")
        return self


class Number(BaseModel):
    text: str
    value: int | float | str = Field(description="A string only where a JSON number would lose digits.")
    supported: bool


class Verified(BaseModel):
    ok: bool
    numbers: list[Number] = []
    faults: list[str] = Field([], description="What is wrong with its citations, quotations or figures.")
    unsupported: list[str] = Field([], description="Sentences that their source may not bear out. They leave it ok.")
    error: str | None = Field(None, description="Why a line of the command's input could not be checked.")
