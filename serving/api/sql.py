"""Read-only SQL."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from serving.lanes import QUERYING
from serving.needs import Granted, Shared
from store.reader import reader_url
from store.user_sql import run_as_json

router = APIRouter(tags=["sql"])

MOST_ROWS, MOST_SECONDS, MOST_BYTES = 10_000, 30, 32 * 2**20
LEFT_OUT = "X-Rows-Left-Out"
ABOUT_LEFT_OUT = f"true if the query has more rows than `limit`, or than fit in {MOST_BYTES // 2**20} MiB."


class Select(BaseModel, extra="forbid"):
    query: str = Field(
        max_length=100_000,
        description="One SELECT over the views in the schema api.",
        examples=["SELECT party, count(*) FROM api.speeches GROUP BY party"],
    )
    limit: int = Field(MOST_ROWS, ge=1, le=MOST_ROWS, description="The most rows to return.")
    timeout: float = Field(MOST_SECONDS, gt=0, le=MOST_SECONDS, description="The longest it may run, in seconds.")


@router.post(
    "/sql",
    summary="Run SQL",
    response_model=list[dict[str, Any]],
    responses={200: {"headers": {LEFT_OUT: {"description": ABOUT_LEFT_OUT, "schema": {"type": "boolean"}}}}},
)
async def run_sql(select: Select, shared: Shared, grant: Granted) -> Response:
    """An object for each row. SQL that is refused, or runs out of time, gets 400."""
    grant.require_everything()

    def answer() -> Response:
        url = reader_url(shared.settings)
        rows, left_out = run_as_json(url, select.query, select.limit, select.timeout, MOST_BYTES)
        return Response(rows, media_type="application/json", headers={LEFT_OUT: str(left_out).lower()})

    return await QUERYING.run(answer)
