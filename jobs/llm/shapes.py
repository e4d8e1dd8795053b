"""Parts of a reply's shape, in the subset of JSON Schema that vLLM, llama.cpp and OpenAI's strict mode all take."""

from typing import Any


def object_of(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def array_of(items: dict[str, Any], fewest: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": fewest, "maxItems": most}


def as_list(value: object) -> list[object]:
    """A model that no schema holds gives one value, or none, in place of a list."""
    return value if isinstance(value, list) else [] if value in (None, "") else [value]
