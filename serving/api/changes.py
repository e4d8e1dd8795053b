"""The change feed, and the list of documents that a new follower starts from."""

import asyncio
import time
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool

from schemas.changes import ChangePage, Following, Stock, Stocktaking
from serving.needs import Granted, Shared
from store.changes import read_changes, visible_ids

router = APIRouter(prefix="/changes", tags=["changes"])

ROUND_SECONDS = 0.25
EXPIRED = {
    "description": "The cursor has expired. The answer says how to start again.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}},
}


@router.get("", responses={410: EXPIRED})
async def follow_changes(request: Annotated[Following, Query()], shared: Shared, grant: Granted) -> ChangePage:
    """What has been published, changed or deleted after the cursor, in order for each document."""
    kinds, deadline = grant.narrowed(request.kind), time.monotonic() + request.wait

    def read(cursor: str) -> ChangePage:
        with shared.pool.connection() as connection:
            return read_changes(connection, cursor, kinds, request.limit)

    page = await run_in_threadpool(read, request.cursor)
    with suppress(asyncio.CancelledError):  # a server that stops ends the wait, and would answer with a 500
        while not page.changes and (left := deadline - time.monotonic()) > 0:
            await asyncio.sleep(min(left, ROUND_SECONDS))  # with no thread or connection held
            page = await run_in_threadpool(read, page.cursor)
    return page


@router.get("/documents")
def list_present_documents(request: Annotated[Stocktaking, Query()], shared: Shared, grant: Granted) -> Stock:
    """The ids of all documents. Take a cursor with `cursor=now` first, and following from it leaves no gap."""
    kinds = grant.narrowed(request.kind)
    with shared.pool.connection() as connection:
        return Stock(document_ids=visible_ids(connection, request.after, kinds, request.limit))
