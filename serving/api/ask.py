"""A question, its checked answer, and the answer's tables as files."""

import json
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Request, Response
from pydantic import AfterValidator, BaseModel, Field, model_validator

from answers.asking import ask, ask_aloud
from answers.tables.workbook import XLSX
from schemas.access import Grant
from schemas.answers import Answer, Asked
from schemas.tables import Table
from serving.api.table_files import SVG, as_chart, as_workbook
from serving.lanes import ASKING, DRAWING
from serving.needs import Granted, Shared
from serving.waiting import EVENTS, Emit, as_events, giving, unless_hung_up, wants_events

router = APIRouter(prefix="/ask", tags=["ask"])

MOST_TABLES = 50


class Tabled(BaseModel):
    """An answer as it came, or only its tables."""

    tables: list[Annotated[Table, AfterValidator(Table.restored)]] = Field(min_length=1, max_length=MOST_TABLES)

    @model_validator(mode="after")
    def _is_unicode(self) -> Self:
        """JSON can spell half of a surrogate pair, which no file can hold."""
        json.dumps(self.model_dump(), ensure_ascii=False, default=str).encode()
        return self


async def _admitted(asked: Asked, grant: Granted) -> AsyncIterator[Grant]:
    """The grant, narrowed to the kinds asked for. The turn lasts until the last of the response is sent."""
    kinds = frozenset(grant.narrowed(asked.kind)) or grant.kinds
    async with ASKING.turn():
        yield replace(grant, kinds=kinds)


async def _reads(grant: Granted) -> None:
    grant.require_reading()


@router.post("", summary="Ask", response_model=Answer, responses=giving(EVENTS), dependencies=[Depends(_reads)])
async def ask_question(
    asked: Asked, shared: Shared, grant: Annotated[Grant, Depends(_admitted)], request: Request
) -> Response:
    """With `Accept: text/event-stream`: `note` events, and then one `answer` or `error`. Hanging up ends the work."""

    async def aloud(emit: Emit) -> Answer:
        return await ask_aloud(shared, grant, asked.question, lambda note: emit("note", note=note))

    if wants_events(request):
        return as_events(aloud, "answer", grant)
    return await unless_hung_up(request, ask(shared, grant, asked.question))


@router.post("/workbook", response_class=Response, responses=giving(XLSX), dependencies=[Depends(_reads)])
async def answer_as_workbook(answer: Tabled) -> Response:
    """The tables of an answer that you send back, as an Excel workbook. No model is asked."""
    return await DRAWING.run(lambda: as_workbook(answer.tables, "answer.xlsx"))


@router.post("/chart", response_class=Response, responses=giving(SVG), dependencies=[Depends(_reads)])
async def answer_as_chart(answer: Tabled) -> Response:
    """The first table that can be drawn, of an answer that you send back. No model is asked."""
    return await DRAWING.run(lambda: as_chart(answer.tables, "answer.svg"))
