"""The stories of a period."""

from datetime import datetime, tzinfo
from typing import Any

from schemas.stories import Source, Story
from store.database import Connection, named_sql

queries = named_sql("digest")


def stories_between(
    connection: Connection, since: datetime, until: datetime, most: int | None, zone: tzinfo | None
) -> tuple[list[Story], int]:
    """The most widely reported first, and how many there are in all. With no `zone`, times are the system's."""
    rows = list(queries.stories(connection, since=since, until=until, most=most))
    return [_story(row[1:], zone) for row in rows], rows[0][0] if rows else 0


def story_numbered(connection: Connection, id: int, zone: tzinfo | None) -> Story | None:
    row = queries.story(connection, id=id)
    return _story(row, zone) if row else None


def latest_date(connection: Connection, until: datetime) -> datetime | None:
    found: datetime | None = queries.latest_date(connection, until=until)
    return found


def _story(row: tuple[Any, ...], zone: tzinfo | None) -> Story:
    def source(dated_at: str, **about: str) -> Source:
        return Source(dated_at=datetime.fromisoformat(dated_at).astimezone(zone), **about)

    first, id, title, summary, method, outlets, sources = row
    return Story(first.astimezone(zone).date(), id, title, summary, method, outlets, [source(**s) for s in sources])
