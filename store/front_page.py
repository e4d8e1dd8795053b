"""What leads a reader of the news on: other days, keywords and their articles."""

from datetime import datetime

from schemas.stories import Source
from store.database import Connection, named_sql

queries = named_sql("front_page")


def first_date(connection: Connection, since: datetime, until: datetime) -> datetime | None:
    found: datetime | None = queries.first_date(connection, since=since, until=until)
    return found


def keywords_between(connection: Connection, since: datetime, until: datetime, most: int) -> list[str]:
    """Those of the most stories first, so that one much-reported event does not fill the list."""
    return [keyword for (keyword,) in queries.keywords_between(connection, since=since, until=until, most=most)]


def keywords_of_stories(connection: Connection, stories: list[int], most: int) -> dict[int, list[str]]:
    return dict(queries.keywords_of_stories(connection, stories=stories, most=most))


def headlines(connection: Connection, ids: list[str]) -> list[Source]:
    """The newest first."""
    return [Source(*row) for row in queries.headlines(connection, ids=ids)]
