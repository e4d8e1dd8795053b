"""Takes events over HTTP and sends them to Kafka, as any other producer would."""

import asyncio
import io
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Annotated
from uuid import UUID, uuid4

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from schemas.errors import UnavailableError
from schemas.ledger import NO_RUN, Failure
from serving.lanes import RETRY_SOON, SENDING
from serving.needs import Granted, Shared
from store.failures import failures
from store.pool import Pool
from store.tallies import run_progress
from streams.producer import Producers
from streams.sources import event_json

MOST_EVENTS = 10_000

EVENT = {"$ref": "#/components/schemas/Event"}
BODY = {
    "schema": {"anyOf": [EVENT, {"type": "array", "items": EVENT, "maxItems": MOST_EVENTS}]},
    "examples": {
        "an article": {"value": {"kind": "article", "source_id": "1", "text": "The new bridge opens on Monday."}},
        "a deletion": {"value": [{"kind": "article", "source_id": "1", "deleted": True}]},
    },
}


class Accepted(BaseModel):
    accepted: int = Field(description="How many events Kafka has confirmed.")
    ids: list[str] = Field(description="The id of each event's document, in the order of the events.")
    done: bool = Field(False, description="After a wait: every event is searchable or has failed.")
    failed: list[Failure] = Field([], description="After a wait: those that have failed, and why.")


@asynccontextmanager
async def _keep_producers(app: FastAPI) -> AsyncIterator[None]:
    app.state.producers = Producers(app.state.resources.settings)
    yield
    del app.state.producers


router = APIRouter(tags=["events"], lifespan=_keep_producers)


@router.post(
    "/events",
    status_code=HTTPStatus.ACCEPTED,
    responses={200: {"model": Accepted, "description": "The wait is over: `done` is true."}},
    openapi_extra={"requestBody": {"required": True, "content": {"application/json": BODY}}},
)
async def send_events(
    request: Request,
    response: Response,
    shared: Shared,
    grant: Granted,
    wait: Annotated[bool, Query(description="Answer when the documents are searchable.")] = False,
    timeout: Annotated[float, Query(ge=0, le=300, description="The longest to wait, in seconds.")] = 30,
) -> Accepted:
    """Adds, edits or deletes documents: one event, or a list. If one event is bad, none is sent.

    The answer comes when Kafka has confirmed them all. Sending the same again stores nothing twice.
    """
    grant.require_writing()
    body, run = await request.body(), uuid4() if wait else NO_RUN  # each run costs the ledger a row

    def send() -> list[str]:
        events = event_json.read_all_or_none(io.BytesIO(body), MOST_EVENTS)
        grant.require_writing(*{sourced.event.kind for sourced in events})
        request.app.state.producers.deliver(events, run)
        return [sourced.event.document_id for sourced in events]

    try:
        ids = await SENDING.run(send)
    except UnavailableError as error:
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, str(error), RETRY_SOON) from error
    if wait and (failed := await _wait(shared.pool, run, len(ids), timeout)) is not None:
        response.status_code = HTTPStatus.OK
        return Accepted(accepted=len(ids), ids=ids, done=True, failed=failed)
    return Accepted(accepted=len(ids), ids=ids)


async def _wait(pool: Pool, run: UUID, sent: int, seconds: float) -> list[Failure] | None:
    """None if the time runs out or the server stops. The events are safe in Kafka, so Postgres's outage only delays."""
    started = time.monotonic()
    with suppress(asyncio.CancelledError):
        while (waited := time.monotonic() - started) < seconds:
            await asyncio.sleep(min(0.02 + waited / 10, 1))
            with suppress(UnavailableError):
                if (failed := await run_in_threadpool(_outcome, pool, run, sent)) is not None:
                    return failed
    return None


def _outcome(pool: Pool, run: UUID, sent: int) -> list[Failure] | None:
    with pool.connection() as connection:
        progress = run_progress(connection, run)
        return None if progress.outstanding or progress.taken < sent else failures(connection, run)
