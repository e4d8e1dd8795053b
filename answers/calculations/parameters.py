"""What a calculation can be given."""

import unicodedata
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, model_validator

from schemas.tables import Cell

NO_FILTER = ("all", "any", "*")


class Type(NamedTuple):
    in_sql: str
    in_json: str
    in_words: str
    reader: TypeAdapter[Any]


TYPES = {
    "text": Type(
        "text",
        "string",
        "a text of up to 500 characters",
        TypeAdapter(Annotated[str, Field(max_length=500, pattern=r"^[^\x00]*$")]),
    ),
    "integer": Type("bigint", "integer", "a whole number", TypeAdapter(Annotated[int, Field(gt=-(2**63), lt=2**63)])),
    "number": Type(
        "numeric", "number", "a number such as 1234.5", TypeAdapter(Annotated[Decimal, Field(max_digits=38)])
    ),
    "boolean": Type("boolean", "boolean", "true or false", TypeAdapter(bool)),
    "date": Type(
        "date", "string", "a day such as 2026-03-31", TypeAdapter(Annotated[str, AfterValidator(date.fromisoformat)])
    ),
}


class Parameter(BaseModel, extra="forbid", frozen=True):
    type: Literal["text", "integer", "number", "boolean", "date"] = "text"
    description: str = ""
    choices: list[str | int] = []
    minimum: int | float | None = None
    maximum: int | float | None = None
    default: Cell = None
    optional: bool = Field(False, description="It may be left out, and is then NULL.")

    @property
    def required(self) -> bool:
        return self.default is None and not self.optional

    @property
    def expected(self) -> str:
        if self.choices:
            return f"one of {', '.join(map(str, self.choices))}"
        bounds = {"at least": self.minimum, "at most": self.maximum}
        limits = [f"{words} {bound}" for words, bound in bounds.items() if bound is not None]
        return ", ".join([TYPES[self.type].in_words, *limits])

    def read(self, written: str | None) -> Cell:
        """Raises `ValueError` if it is not as `expected`."""
        if written is None:
            if self.required:
                raise ValueError
            return None if self.default is None else self.read(str(self.default))
        choices = {_folded(str(choice)): str(choice) for choice in self.choices}
        choice = choices.get(_folded(written))
        if choice is None and self.optional and written.lower() in NO_FILTER:
            return None
        if choice is None and choices:
            raise ValueError
        return self._bounded(TYPES[self.type].reader.validate_python(choice or unicodedata.normalize("NFC", written)))

    def json_schema(self) -> dict[str, Any]:
        stated = self.model_dump(mode="json", include={"description", "minimum", "maximum"}, exclude_defaults=True)
        if self.type == "date":
            stated["format"] = "date"
        if self.default is not None:
            stated["default"] = str(self.default) if TYPES[self.type].in_json == "string" else self.default
        return {"type": TYPES[self.type].in_json} | stated | ({"enum": self.choices} if self.choices else {})

    def _bounded(self, value: Any) -> Cell:
        too_low = self.minimum is not None and value < Decimal(str(self.minimum))
        if too_low or (self.maximum is not None and value > Decimal(str(self.maximum))):
            raise ValueError
        within: Cell = value
        return within

    @model_validator(mode="after")
    def _takes_its_own_values(self) -> Self:
        if (self.minimum, self.maximum) != (None, None) and self.type not in ("integer", "number"):
            raise ValueError('minimum and maximum need type = "integer" or "number"')
        try:
            for value in {*self.choices, self.default} - {None}:
                self.read(str(value))
        except ValueError:
            raise ValueError("the default and each choice must fit the type, the bounds and the choices") from None
        return self


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
