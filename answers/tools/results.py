"""What a tool gives back, and how it is kept small."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from more_itertools import collapse
from pydantic import BaseModel, Field
from pydantic_core import to_json

from answers.clipping import clipped
from schemas.sources import Source

ROOM = 20_000  # characters of JSON for the list in a result

Item = TypeVar("Item")


class Result(BaseModel):
    note: str | None = Field(None, description="What was left out, and how to get it.")
    next_offset: int | None = Field(None, description="Repeat the call with this offset for the next part.")

    def sources(self) -> list[Source]:
        """Every stretch of an original that it shows."""
        return list(_sources_in(self))

    def for_model(self) -> str:
        return self.model_dump_json(exclude_none=True)


def fitting(items: Iterable[Item]) -> list[Item]:
    """The first ones, as many as there is room for. Each is bounded in itself, and the first is always taken."""
    taken: list[Item] = []
    room = ROOM
    for item in items:
        room -= len(to_json(item, exclude_none=True).decode()) + 1
        if taken and room < 0:
            break
        taken.append(item)
    return taken


def paging(things: str, offset: int, shown: int, total: int) -> tuple[str | None, int | None]:
    """A result's note and next offset."""
    if (end := offset + shown) < total:
        return f"These are {things} {offset + 1}-{end} of {total}. For more, repeat the call with offset={end}.", end
    return (f"There are only {total} {things}. Give a lower offset." if offset and not shown else None), None


def read_on(offset: int) -> str:
    return f"Cut. To read on, call fetch_documents with this document_id alone and offset={offset}."


def label(text: str | None) -> str | None:
    return clipped(text, 200) if text else None


def blurb(text: str | None) -> str | None:
    return clipped(text, 500) if text else None


def _sources_in(model: BaseModel) -> Iterator[Source]:
    if isinstance(model, Source):
        yield model
    for value in collapse((value for _, value in model), base_type=BaseModel):
        if isinstance(value, BaseModel):
            yield from _sources_in(value)
