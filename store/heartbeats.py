"""Each service's own word on whether it can work, and why not."""

from dataclasses import dataclass
from datetime import datetime

from store.database import Connection, named_sql, storable

queries = named_sql("heartbeats")

WORKING = ("intake", "workers")  # no work is done without them
ASIDE = ("monitor", "drop folder")  # no work waits for them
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


def service_problems(connection: Connection, holding_work_up: bool = False) -> list[str]:
    left_out = ASIDE if holding_work_up else ()
    beats = {name: beat for name, beat in heartbeats(connection).items() if beat.fresh and name not in left_out}
    silent = [f"the {name} service is silent: see `kvarn logs {name}`" for name in WORKING if name not in beats]
    return silent + [f"{name}: {beat.problem}" for name, beat in beats.items() if beat.problem]


def forget_heartbeats(connection: Connection) -> None:
    queries.forget(connection)
