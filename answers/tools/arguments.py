"""Reads a tool's arguments as models really send them. An unknown one is refused, since it may be meant as a filter."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, ClassVar, get_origin

from more_itertools import always_iterable
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from store.database import storable

NOTHING: tuple[object, ...] = (None, "", "null", "None", [], {})


def at_most(most: int) -> AfterValidator:
    """A limit that is too high gives a full page, as do 0 and -1, by which models mean no limit."""
    return AfterValidator(lambda limit: limit if 0 < limit < most else most)


def _choices(typed: list[object]) -> list[str]:
    return [word for words in typed for word in re.findall(r"\w+", str(words).lower()) if word not in ("all", "any")]


Choices = BeforeValidator(_choices)
Offset = Annotated[int, Field(ge=0, le=10**9, description="To continue: the next_offset of the last result.")]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_max_length=20_000)

    other_names: ClassVar[dict[str, str]] = {}

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        named = {cls.other_names.get(name, storable(name)): value for name, value in sent.items()}
        shaped = {name: _as_list(value) if cls._is_list(name) else _as_one(value) for name, value in named.items()}
        return {name: value for name, value in shaped.items() if value not in NOTHING}

    @classmethod
    def _is_list(cls, name: str) -> bool:
        return name in cls.model_fields and get_origin(cls.model_fields[name].annotation) is list


def _as_list(value: object) -> list[object]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return [item for item in map(_as_one, always_iterable(value, (str, dict))) if item not in NOTHING]


def _as_one(value: object) -> object:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return storable(value).strip() if isinstance(value, str) else value
