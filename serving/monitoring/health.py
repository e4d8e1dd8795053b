"""Whether the services behind this one can work."""

import asyncio
from http import HTTPStatus
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from schemas.errors import KvarnError
from schemas.settings import Settings
from serving.monitoring.probes import Probe
from serving.needs import Granted, Shared
from store.database import connect
from store.heartbeats import WORKING, Heartbeat, heartbeats
from streams.kafka import Broker
from streams.status import STATUS_PATIENCE_SECONDS

router = APIRouter(tags=["operations"])

NEEDED = ("postgres", "kafka", *WORKING)
BEATING = (*WORKING, "collector", "monitor")


class Service(BaseModel):
    state: Literal["up", "down", "unknown"] = Field(description="Unknown while Postgres, which hears of it, is down.")
    problem: str | None = None


class Health(BaseModel):
    status: Literal["ok", "degraded", "down"] = Field(
        description="Down without Postgres, Kafka, intake or the workers, and degraded without any other service."
    )
    services: dict[str, Service] = Field({}, description="Only for a caller who may read everything.")


def _heartbeats(settings: Settings) -> dict[str, Heartbeat]:
    """Not from the pool, which a rush of searches can drain."""
    with connect(settings.database_url) as connection:
        return heartbeats(connection)


POSTGRES = Probe("Postgres", _heartbeats)
KAFKA = Probe("Kafka", lambda settings: Broker(settings, STATUS_PATIENCE_SECONDS).partitions())
WHEN_DOWN = {"model": Health, "description": "The status is down."}


@router.get("/health", responses={503: WHEN_DOWN}, response_model_exclude_defaults=True)
async def get_health(response: Response, shared: Shared, grant: Granted) -> Health:
    """503 when a service that work depends on is down. It answers within four seconds."""
    found = await services(shared.settings)
    away = {name for name, service in found.items() if service.state != "up"}
    shown = found if grant.sees_everything else {}
    if away.isdisjoint(NEEDED):
        return Health(status="degraded" if away else "ok", services=shown)
    response.status_code = HTTPStatus.SERVICE_UNAVAILABLE
    return Health(status="down", services=shown)


@router.get("/health/live", responses={503: WHEN_DOWN}, response_model_exclude_defaults=True)
async def get_liveness(response: Response, shared: Shared) -> Health:
    """200 when this service can search: its embedder is loaded, and Postgres answers."""
    if isinstance(await POSTGRES(shared.settings), KvarnError):
        response.status_code = HTTPStatus.SERVICE_UNAVAILABLE
        return Health(status="down")
    return Health(status="ok")


async def services(settings: Settings) -> dict[str, Service]:
    beats, topics = await asyncio.gather(POSTGRES(settings), KAFKA(settings))
    found = {"postgres": _server(beats), "kafka": _server(topics)}
    for name in BEATING:
        found[name] = Service(state="unknown") if isinstance(beats, KvarnError) else _beating(name, beats.get(name))
    return found


def _server(answer: object) -> Service:
    return Service(state="down", problem=str(answer)) if isinstance(answer, KvarnError) else Service(state="up")


def _beating(name: str, beat: Heartbeat | None) -> Service:
    problem = beat.problem if beat and beat.fresh else f"It gives no sign of life. See `kvarn logs {name}`."
    return Service(state="down" if problem else "up", problem=problem)
