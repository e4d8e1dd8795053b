"""Each service's own word on whether it can work, and why not."""

from dataclasses import dataclass
from datetime import datetime

from store.database import Connection, named_sql, storable

queries = named_sql("heartbeats")

LONGEST_IDLING = "30s"


@dataclass(frozen=True)
class Heartbeat:
    """A working service beats at least every five seconds. `fresh` is false after thirty without a beat."""

    beat_at: datetime
    fresh: bool
    problem: str | None


def beat(connection: Connection, service: str, problem: str | None = None) -> None:
    queries.beat(connection, service=service, problem=problem and storable(problem))


def take_post(connection: Connection, service: str) -> bool:
    """True for one instance of the service, until its connection ends. Postgres ends that of a holder that hangs."""
    queries.limit_idling(connection, limit=LONGEST_IDLING)
    return bool(queries.take_post(connection, service=service))


def heartbeats(connection: Connection) -> dict[str, Heartbeat]:
    return {service: Heartbeat(*rest) for service, *rest in queries.heartbeats(connection)}


def forget_heartbeats(connection: Connection) -> None:
    queries.forget(connection)
