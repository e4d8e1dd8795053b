"""Parses a model's reply as JSON or YAML, whether or not the server held it to the schema."""

import json
import re
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from schemas.errors import describe
from schemas.models import Format

Shape = TypeVar("Shape", bound=BaseModel)

FENCED = re.compile(r"^```[a-zA-Z]*[ \t]*\n(.*?)^```", re.DOTALL | re.MULTILINE)
LONGEST_REPLY = 100_000
DEEPEST = 20


class _Loader(yaml.BaseLoader):
    """Refuses what costs far more than its length: an alias repeats a value, and open brackets slow each token."""

    def fetch_alias(self) -> None:
        raise ValueError("it has a value that starts with *: put it in quotation marks")

    def save_possible_simple_key(self) -> None:
        if self.flow_level > DEEPEST:
            raise RecursionError
        super().save_possible_simple_key()


def parse(text: str, format: Format, shape: type[Shape]) -> Shape:
    """Raises ValueError with the cause. A code fence, words around the JSON, or a capital in a name are no fault."""
    if len(text) > LONGEST_REPLY:
        raise ValueError(f"it has over {LONGEST_REPLY:,} characters")
    try:
        if not isinstance(fields := _yaml(text) if format == "yaml" else _json(text), dict):
            raise ValueError(f"it lacks the fields {', '.join(shape.model_fields)}")
        return shape.model_validate({name.lower(): value for name, value in fields.items()})
    except ValidationError as error:
        raise ValueError(describe(error)) from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _json(text: str) -> object:
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, max(0, text.find("{")))[0]
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON: {error.msg} at line {error.lineno}") from None


def _yaml(text: str) -> object:
    """Every value is read as text, so that the tag `no` and the time 12:30 stay what they are."""
    try:
        return yaml.load(fenced[1] if (fenced := FENCED.search(text)) else text, _Loader)
    except yaml.YAMLError as error:
        raise ValueError(f"it is not YAML: {getattr(error, 'problem', None) or 'a character is not allowed'}") from None
