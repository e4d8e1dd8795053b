"""The operator's lists, a part at a time. Each has the troubled or the newest first."""

from schemas.overview import FailedItem, FeedHealth, Missteps, SourceHealth
from store.database import Connection, named_sql

queries = named_sql("overview")

MISSTEPS_COUNTED = 10_000


def failed_items(connection: Connection, limit: int, offset: int) -> list[FailedItem]:
    """Failed work, and then rejected input."""
    return [FailedItem(*row) for row in queries.failed_items(connection, limit=limit, offset=offset)]


def missteps(connection: Connection, limit: int, offset: int) -> list[Missteps]:
    return [Missteps(*row) for row in queries.missteps(connection, limit=limit, offset=offset)]


def missteps_by_kind(connection: Connection) -> list[Missteps]:
    """Among the latest `MISSTEPS_COUNTED`, the commonest first."""
    return [Missteps(*row) for row in queries.missteps_by_kind(connection, among=MISSTEPS_COUNTED)]


def sources(connection: Connection, limit: int, offset: int) -> list[SourceHealth]:
    return [SourceHealth(*row) for row in queries.sources(connection, limit=limit, offset=offset)]


def feeds(connection: Connection, limit: int, offset: int) -> list[FeedHealth]:
    return [FeedHealth(*row) for row in queries.feeds(connection, limit=limit, offset=offset)]
