"""A question, its checked answer, and the answer's tables as files."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import replace
from http import HTTPStatus
from io import BytesIO
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, Request, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event
from pydantic import AfterValidator, BaseModel, Field, model_validator

from answers.asking import ask
from answers.narrator import ask_aloud
from answers.resources import Resources
from answers.tables.chart import NO_CHART, as_svg
from answers.tables.workbook import XLSX, write_workbook
from schemas.access import Grant
from schemas.answers import Answer, Asked
from schemas.errors import BadInputError, KvarnError
from schemas.tables import Table
from serving.api.calculations import SVG
from serving.lanes import Lane
from serving.needs import Granted, Shared
from serving.refusals import UNAVAILABLE

router = APIRouter(prefix="/ask", tags=["ask"])

ASKING, DRAWING = Lane("questions", 8), Lane("workbooks and charts", 2)
KEEP_ALIVE_SECONDS = 10
MOST_TABLES = 50
EVENTS = "text/event-stream"
UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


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


def _giving(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {"schema": {"type": "string"}}}}}


@router.post("", summary="Ask", response_model=Answer, responses=_giving(EVENTS), dependencies=[Depends(_reads)])
async def ask_question(
    asked: Asked, shared: Shared, grant: Annotated[Grant, Depends(_admitted)], request: Request
) -> Answer | Response:
    """With `Accept: text/event-stream`: `note` events, and then one `answer` or `error`. Hanging up ends the work."""
    if EVENTS in request.headers.get("accept", "").lower():
        return EventSourceResponse(_events(shared, grant, asked.question), headers=UNBUFFERED)
    answering = asyncio.create_task(ask(shared, grant, asked.question))
    hanging_up = asyncio.ensure_future(request.receive())  # the body is read, so nothing else can come
    try:
        await asyncio.wait((answering, hanging_up), return_when=asyncio.FIRST_COMPLETED)
        return answering.result() if answering.done() else Response(status_code=HTTPStatus.NO_CONTENT)
    finally:
        answering.cancel()
        hanging_up.cancel()


@router.post("/workbook", response_class=Response, responses=_giving(XLSX), dependencies=[Depends(_reads)])
async def answer_as_workbook(answer: Tabled) -> Response:
    """The tables of an answer that you send back, as an Excel workbook. No model is asked."""
    stream = BytesIO()
    await DRAWING.run(lambda: write_workbook(answer.tables, stream))
    return Response(stream.getvalue(), media_type=XLSX, headers=_saved_as("answer.xlsx"))


@router.post("/chart", response_class=Response, responses=_giving(SVG), dependencies=[Depends(_reads)])
async def answer_as_chart(answer: Tabled) -> Response:
    """The first table that can be drawn, of an answer that you send back. No model is asked."""
    if not (chart := await DRAWING.run(lambda: next(filter(None, map(as_svg, answer.tables)), None))):
        raise BadInputError(NO_CHART)
    return Response(chart, media_type=SVG, headers=_saved_as("answer.svg"))


async def _events(shared: Resources, grant: Grant, question: str) -> AsyncIterator[bytes]:
    notes: asyncio.Queue[str | None] = asyncio.Queue()
    answering = asyncio.create_task(ask_aloud(shared, grant, question, notes.put_nowait))
    answering.add_done_callback(lambda _: notes.put_nowait(None))
    try:
        while event := await _next_note(notes):
            yield event
        yield format_sse_event(event="answer", data_str=answering.result().model_dump_json())
    except KvarnError as error:
        detail = str(error) if grant.sees_everything or isinstance(error, BadInputError) else UNAVAILABLE
        yield format_sse_event(event="error", data_str=json.dumps({"detail": detail}))
    finally:
        answering.cancel()


async def _next_note(notes: asyncio.Queue[str | None]) -> bytes | None:
    try:
        note = await asyncio.wait_for(notes.get(), KEEP_ALIVE_SECONDS)
    except TimeoutError:
        return KEEPALIVE_COMMENT
    return format_sse_event(event="note", data_str=json.dumps({"note": note})) if note else None


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
