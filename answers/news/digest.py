"""The stories of a period, and one story by its id."""

from dataclasses import dataclass
from datetime import date
from operator import attrgetter

from answers.news.periods import Period, zone_named
from schemas.errors import NotFoundError
from schemas.stories import Story
from store.database import Connection
from store.digest import latest_date, stories_between, story_numbered


@dataclass(frozen=True)
class Digest:
    """`last_day` is that of the latest article before the period, if the period has none."""

    stories: list[Story]
    left_out: int = 0
    last_day: date | None = None


def digest(connection: Connection, period: Period, limit: int | None = None, offset: int = 0) -> Digest:
    """The latest day first. A story is listed once, under the first day of the period on which it was reported."""
    stories, total = stories_between(connection, period.since, period.until, limit and offset + limit, period.zone)
    if not stories:
        latest = latest_date(connection, period.until)
        return Digest([], last_day=latest.astimezone(period.zone).date() if latest else None)
    return Digest(sorted(stories[offset:], key=attrgetter("day"), reverse=True), total - len(stories[offset:]))


def story(connection: Connection, id: int, timezone: str | None = None) -> Story:
    if not (found := story_numbered(connection, id, zone_named(timezone))):
        raise NotFoundError(f"No story has the id {id}. One that has merged with an older story has that one's id.")
    return found
