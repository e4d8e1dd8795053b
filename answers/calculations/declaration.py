"""A calculation, as its TOML file declares it."""

import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from answers.calculations.parameters import TYPES, Parameter
from answers.calculations.periods import FORMS
from answers.calculations.statements import placeholders
from schemas.access import Grant
from schemas.kinds import Kind

ENDS = ("since", "until")
PERIOD = {
    "period": f"The whole period: {FORMS}. For any other, give since and until.",
    "since": "Where the period starts, written as period is.",
    "until": "Where it ends, included, written as period is.",
}

# An å that was saved as two code points would match no row and no question.
COMPOSED = AfterValidator(lambda text: unicodedata.normalize("NFC", text))
Text = Annotated[str, Field(min_length=1), COMPOSED]


class DeclaredColumn(BaseModel, extra="forbid", frozen=True):
    title: Text | None = None
    unit: Text | None = None
    sum: bool = False
    private: bool = False
    values: Text | None = Field(None, description="A query for every value that a private column can have.")

    @model_validator(mode="after")
    def _private_values_are_known(self) -> Self:
        if self.private != bool(self.values):
            raise ValueError('private = true goes with values = "SELECT …", which gives every value that it can have')
        if self.private and self.sum:
            raise ValueError("a private column has no sum, since the sum of one row is its value")
        if placeholders(self.values or ""):
            raise ValueError("values takes no parameters")
        return self


class Listing(BaseModel):
    """What a caller is told of a calculation: never its database or its SQL."""

    name: str
    title: str
    description: str
    input_schema: dict[str, Any] = Field(description="The JSON Schema of its arguments.")


class Calculation(BaseModel, extra="forbid", frozen=True, hide_input_in_errors=True):
    name: str
    title: Text
    description: Text
    keywords: list[Annotated[str, COMPOSED]] = []
    database: str | None = Field(
        None, min_length=1, repr=False, exclude=True, description="Unset, Kvarn's own api views."
    )
    kinds: list[Kind] = Field([], description="Whoever sees these may run it. With none, only who sees everything.")
    sql: Text
    parameters: dict[str, Parameter] = {}
    period: Literal["required", "optional"] | None = None
    columns: dict[str, DeclaredColumn] = Field(min_length=1)
    completeness: Text | None = Field(None, description="A query that gives a sentence for each gap in the data.")
    max_rows: int = Field(1000, ge=1, le=100_000)
    seconds: float = Field(30, ge=0.01, le=600)

    def is_open_to(self, grant: Grant) -> bool:
        return all(map(grant.sees, self.kinds)) if self.kinds else grant.sees_everything

    def listing(self) -> Listing:
        return Listing(name=self.name, title=self.title, description=self.description, input_schema=self.input_schema())

    def input_schema(self) -> dict[str, Any]:
        period = {name: {"type": "string", "description": about} for name, about in PERIOD.items() if self.period}
        schema = {
            "type": "object",
            "properties": period | {name: parameter.json_schema() for name, parameter in self.parameters.items()},
            "required": [name for name, parameter in self.parameters.items() if parameter.required],
            "additionalProperties": False,
        }
        return schema | ({"description": "Give period, or since and until."} if self.period == "required" else {})

    def sql_types(self) -> dict[str, str]:
        ends = dict.fromkeys(ENDS if self.period else (), "date")
        return ends | {name: TYPES[parameter.type].in_sql for name, parameter in self.parameters.items()}

    @field_validator("name")
    @classmethod
    def _can_name_a_tool(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,50}", name):
            raise ValueError("rename the file with up to 50 of a-z, 0-9, _ and -, since model servers take no others")
        return name

    @model_validator(mode="after")
    def _sql_and_parameters_agree(self) -> Self:
        """A parameter that the SQL ignores would be reported as a filter that was never applied."""
        declared, used = self.sql_types().keys(), placeholders(self.sql)
        if taken := sorted(self.parameters.keys() & PERIOD):
            raise ValueError(f'parameters.{taken[0]}: remove it, and write period = "required" or "optional"')
        if unknown := sorted({*used, *placeholders(self.completeness or "")} - declared):
            raise ValueError(f"the SQL has :{unknown[0]}, which neither parameters nor period declares")
        if unused := sorted(declared - used):
            raise ValueError(f"sql must use :{unused[0]}, which is declared")
        return self
