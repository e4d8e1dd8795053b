"""What an operator watches: counts, alerts and failures."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from schemas.alerts import StoredAlert
from schemas.ledger import Counts, Failure
from serving.api.paging import Limit, Offset
from serving.needs import Granted, Shared
from store import alerts, failures
from streams.status import AlertStatus, alert_status, current_status, index_status

router = APIRouter(tags=["operations"])


@dataclass(frozen=True)
class Status(Counts):
    """Events by state. `problems` is whatever keeps work from being done.

    `index` says where the vector index stands, unless it is ready.
    """

    problems: list[str]
    index: str | None
    alerts: AlertStatus


class Retry(BaseModel, extra="forbid"):
    ids: list[str] | None = Field(None, min_length=1, max_length=10_000, description="Unset, every failure.")


class Queued(BaseModel):
    queued: int
    not_queued: list[str] = Field(description="Of the given ids: those that have not failed, or cannot be read.")


@router.get("/status")
def get_status(shared: Shared, grant: Granted) -> Status:
    """Where every accepted event stands. While Kafka is away, those that intake has not read are left out."""
    grant.require_everything()
    counts, problems = current_status(shared.settings)
    index, alerts = index_status(shared.settings), alert_status(shared.settings)
    return Status(**asdict(counts), problems=problems, index=index, alerts=alerts)


@router.get("/alerts")
def list_alerts(
    shared: Shared,
    grant: Granted,
    resolved_too: Annotated[bool, Query(alias="all", description="Also those that are resolved.")] = False,
    offset: Offset = 0,
    limit: Limit = 100,
) -> list[StoredAlert]:
    """The open ones first, and the newest first among them."""
    grant.require_everything()
    with shared.pool.connection() as connection:
        return alerts.list_alerts(connection, resolved_too, offset + limit)[offset:]


@router.get("/failed")
def list_failures(shared: Shared, grant: Granted, offset: Offset = 0, limit: Limit = 100) -> list[Failure]:
    """Documents that have failed and then rejected input, the oldest first."""
    grant.require_everything()
    with shared.pool.connection() as connection:
        return failures.failures(connection, offset=offset, limit=limit)


@router.post("/failed/retry")
def retry_failures(retry: Retry, shared: Shared, grant: Granted) -> Queued:
    """Tries the named failures again, or with `{}` all of them."""
    grant.require_everything()
    grant.require_writing()
    with shared.pool.connection() as connection:
        queued = {failure.id for failure in failures.retry(connection, retry.ids or ())}
    return Queued(queued=len(queued), not_queued=[id for id in retry.ids or () if id not in queued])
