"""Which nights have been run, their reports, and the failed work that they try again."""

from datetime import date, datetime

from psycopg.types.json import Jsonb

from schemas.ledger import EXTRACT, SUMMARISE, Priority
from schemas.nightly import NightReport
from store import ledger
from store.database import Connection, named_sql

queries = named_sql("nights")

RETRIES_OF_BROKEN_WORK = 5


def now(connection: Connection) -> datetime:
    """The one clock that all instances share."""
    moment: datetime = queries.now(connection)
    return moment


def is_owed(connection: Connection, night: date, due: datetime, now: datetime) -> bool:
    return bool(queries.is_owed(connection, night=night, due=due, now=now))


def take_turn(connection: Connection) -> bool:
    """True for one run at a time, until its connection ends."""
    return bool(queries.take_turn(connection))


def is_running(connection: Connection) -> bool:
    return bool(queries.is_running(connection))


def begin(connection: Connection, night: date | None) -> tuple[int, NightReport]:
    """The run's id and its report, which is that of the earlier start if the night has had one."""
    new = NightReport(night=night, started_at=now(connection))
    id, report = queries.begin(connection, night=night, started_at=new.started_at, report=_stored(new))
    return id, NightReport.model_validate(report)


def save(connection: Connection, id: int, report: NightReport) -> None:
    queries.save(connection, id=id, ended=report.ended_at is not None, report=_stored(report))


def reports(connection: Connection, most: int) -> list[NightReport]:
    """The newest first."""
    return [NightReport.model_validate(report) for (report,) in queries.reports(connection, most=most)]


def tokens_since(connection: Connection, start: datetime) -> int:
    """What models have read and written since then, for the documents that were stored before."""
    return int(queries.tokens_since(connection, start=start))


def count_reprocessings(connection: Connection, since: datetime) -> int:
    """Those that were begun since then, and have not ended."""
    return int(queries.count_reprocessings(connection, since=since))


def reprocessed(connection: Connection, since: datetime) -> dict[str, int]:
    """What the reprocessings that were begun since then have done, under the names of a report's fields."""
    names = ("stale", "failed", "embedded_passages", "llm_calls", "tokens", "refused")
    return {name: int(n or 0) for name, n in zip(names, queries.reprocessed(connection, since=since), strict=True)}


def retry_deserving(connection: Connection, setup: str, most: int) -> list[int]:
    """Queues failed work behind live work, and returns its ids.

    Each failure is tried once with each `setup`. Only work that broke its process, and needs no model, is tried
    more: the cause may have been the machine's. The pause doubles each time.
    """
    rule = {"model_steps": [SUMMARISE, EXTRACT], "retries": RETRIES_OF_BROKEN_WORK, "priority": Priority.BACKFILL}
    steps = dict(queries.retry(connection, setup=setup, most=most, **rule))
    for step in set(steps.values()):
        ledger.announce(connection, step)
    return list(steps)


def count_outstanding(connection: Connection, ids: list[int]) -> int:
    return int(queries.count_outstanding(connection, ids=ids))


def count_finished(connection: Connection, ids: list[int]) -> int:
    return int(queries.count_finished(connection, ids=ids))


def count_failed(connection: Connection) -> int:
    return int(queries.count_failed(connection))


def _stored(report: NightReport) -> Jsonb:
    return Jsonb(report.model_dump(mode="json"))
