"""A research tool: its name and description, the models of its arguments and result, and who may call it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from answers.clipping import clipped
from answers.resources import Resources
from answers.tools.arguments import Arguments
from answers.tools.results import Result
from schemas.access import Grant
from schemas.errors import BadInputError, KvarnError, describe

LONGEST_ERROR = 1500

Asked = TypeVar("Asked", bound=Arguments)
Given = TypeVar("Given", bound=Result)


def sees_anything(grant: Grant) -> bool:
    return any(map(grant.sees, grant.kinds))


@dataclass(frozen=True)
class Tool(Generic[Asked, Given]):
    name: str
    description: str
    takes: type[Asked]
    gives: type[Given]
    run: Callable[[Resources, Grant, Asked], Given]
    is_open_to: Callable[[Grant], bool] = sees_anything

    def input_schema(self) -> dict[str, Any]:
        return self.takes.model_json_schema(schema_generator=_Terse)

    def output_schema(self) -> dict[str, Any]:
        return self.gives.model_json_schema(schema_generator=_Terse)

    def call(self, resources: Resources, grant: Grant, arguments: Mapping[str, object]) -> Given:
        """An error can quote its input, so it is bounded too."""
        try:
            return self.run(resources, grant, self.takes.model_validate(arguments))
        except ValidationError as error:
            advice = f"{self.name} takes: {', '.join(self.takes.model_fields)}."
            raise BadInputError(f"{clipped(describe(error), LONGEST_ERROR)}. {advice}") from None
        except KvarnError as error:
            error.args = (clipped(str(error), LONGEST_ERROR),)
            raise


class _Terse(GenerateJsonSchema):
    """Many model servers follow no `$ref`, and make a huge grammar of a `maxLength`. Titles only repeat the names."""

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        if schema["type"] == "enum":
            return {"type": "string", "enum": [member.value for member in schema["members"]]}
        return super().generate_inner(schema)

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "string"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
