"""Each source's history, and what the monitor asks of the ledger. Reprocessing is left out of every answer."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime, timedelta

from pydantic_core import to_json

from schemas.feeds import Subscription
from schemas.kinds import Kind
from schemas.ledger import Priority
from schemas.monitor import Activity, Backlog, History, Hour, Source
from store import feeds
from store.database import Connection, named_sql

queries = named_sql("monitor")

MOST_SOURCES, MOST_DAYS = 5000, 1200
HOURS_KEPT = timedelta(days=36)
UNWATCHED_AFTER = timedelta(seconds=20)


def record(connection: Connection, now: datetime, activities: Mapping[str, Activity]) -> None:
    """Past `MOST_SOURCES`, those that have arrived least often are forgotten."""
    if activities:
        rows = to_json([{"name": name} | asdict(activity) for name, activity in activities.items()])
        queries.record(connection, now=now, activities=rows.decode(), most_days=MOST_DAYS)
        queries.keep_best_known(connection, most=MOST_SOURCES)


def forget_old_hours(connection: Connection, now: datetime) -> None:
    queries.forget_hours(connection, before=now - HOURS_KEPT)


def watch(connection: Connection, now: datetime) -> None:
    """Says that the topics are being read. A long time since the last call is held against no source."""
    queries.watch(connection, now=now, slack=UNWATCHED_AFTER)


def sources(connection: Connection) -> list[Source]:
    return [Source(*row) for row in queries.sources(connection)]


def history(connection: Connection, name: str) -> History:
    arrived, dated = queries.days(connection, name=name) or ((), ())
    return History([Hour(*row) for row in queries.hours(connection, name=name)], sorted(arrived), sorted(dated))


def unseen_since_alert(connection: Connection, check_name: str, resolved: bool = False) -> set[str]:
    return {name for (name,) in queries.unseen_since_alert(connection, check_name=check_name, resolved=resolved)}


def last_rejection(connection: Connection) -> int:
    return int(queries.last_rejection(connection))


def rejections(connection: Connection, after: int) -> list[tuple[int, str | None, bytes]]:
    """The next ones: the number, the topic if it came through Kafka, and the first bytes."""
    return list(queries.rejections(connection, after=after, count=2000, bytes=16_384))


def count_failures(connection: Connection) -> int:
    return int(queries.count_failures(connection, priority=Priority.BACKFILL))


def work_by_source(connection: Connection, *, failed: bool) -> list[tuple[str | None, Kind, Priority, int]]:
    rows = queries.work_by_source(connection, failed=failed, priority=Priority.BACKFILL)
    return [(source, Kind(kind), Priority(priority), count) for source, kind, priority, count in rows]


def backlog(connection: Connection) -> Backlog:
    return Backlog(*queries.backlog(connection, live=Priority.LIVE, priority=Priority.BACKFILL))


def feed_identities(connection: Connection) -> list[tuple[str, bool]]:
    """Each with whether it is still subscribed to."""
    return list(queries.feeds(connection))


def failing_feeds(connection: Connection, failures: int) -> list[Subscription]:
    """Those that have failed so many times in a row, or are gone."""
    ids = {id for (id,) in queries.failing_feeds(connection, failures=failures)}
    return [feed for feed in feeds.subscriptions(connection) if feed.id in ids] if ids else []
