"""Throughput, backlog and model use, minute by minute."""

from datetime import datetime, timedelta

from schemas.overview import Period
from store.database import Connection, named_sql

queries = named_sql("samples")

KEPT = timedelta(days=8)


def take_sample(connection: Connection, now: datetime, backlog: int, unread: int | None) -> None:
    queries.take(connection, now=now, backlog=backlog, unread=unread, oldest=now - KEPT)


def forget_old_samples(connection: Connection, now: datetime) -> None:
    queries.forget(connection, before=now - KEPT)


def periods(connection: Connection, starts: list[datetime]) -> list[Period]:
    """Each lasts until the next one starts. What was done between two samples belongs to the later."""
    return [Period(*row) for row in queries.periods(connection, starts=starts)]


def unread_in_kafka(connection: Connection) -> int | None:
    """None if Kafka did not answer at the last sample, or there is no recent one."""
    unread: int | None = queries.unread(connection)
    return unread
