"""The shapes of a model's summary, as schemas for its server and as types that clean the reply."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from jobs.llm.checked import Form
from jobs.llm.shapes import array_of, as_list, object_of

MOST_ARGUMENTS, MOST_TAGS = 6, 5
UNPRINTABLE = re.compile(r"[\x00-\x20\x7f-\xa0]+")
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
POINTER = r"(?: ?\[\d{1,3}(?:[,–-] ?\d{1,3})*\])+"
POINTERS = re.compile(rf"(?:^|(?<=[.!?。])){POINTER}|{POINTER}(?= ?(?:[.,;:!?。、]|$))")


def _prose(text: str) -> str:
    """One clean line. Models also put sentence numbers around their clauses, where they would be read as figures."""
    line = POINTERS.sub("", UNPRINTABLE.sub(" ", INVISIBLE.sub("", unicodedata.normalize("NFC", text)))).strip()
    if not any(map(str.isalnum, line)):
        raise ValueError("is empty")
    return line


def _without_blanks(tags: object) -> list[object]:
    """A model with no tags to give copies the example's dots, which need not cost it the summary."""
    return [tag for tag in as_list(tags) if not isinstance(tag, str) or any(map(str.isalnum, tag))]


Prose = Annotated[str, Field(max_length=3000), AfterValidator(_prose)]
Tag = Annotated[str, Field(max_length=80), AfterValidator(_prose)]


class Point(BaseModel):
    kind: Annotated[Literal["claim", "proposal"], BeforeValidator(lambda kind: isinstance(kind, str) and kind.lower())]
    text: Prose
    sentences: Annotated[list[int], BeforeValidator(as_list), Field(max_length=100)]


class Overview(BaseModel):
    summary: Prose


class Reading(Overview):
    arguments: Annotated[list[Point], BeforeValidator(as_list), Field(max_length=50)]
    tags: Annotated[list[Tag], BeforeValidator(_without_blanks), Field(max_length=50)]


_TEXT = {"type": "string"}
_POINT = object_of(
    kind=_TEXT | {"enum": ["claim", "proposal"]}, text=_TEXT, sentences=array_of({"type": "integer"}, 1, 6)
)

READING = Form(
    Reading,
    object_of(summary=_TEXT, arguments=array_of(_POINT, 0, MOST_ARGUMENTS), tags=array_of(_TEXT, 0, MOST_TAGS)),
    {"summary": "...", "arguments": [{"kind": "claim", "text": "...", "sentences": [1]}], "tags": ["...", "..."]},
)
OVERVIEW = Form(Overview, object_of(summary=_TEXT), {"summary": "..."})
