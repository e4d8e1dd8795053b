"""One day of news, in the server's time zone."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from answers.news.digest import digest
from answers.news.periods import Period
from schemas.stories import Story
from store import front_page as store
from store.database import Connection, snapshot
from store.digest import latest_date

KEYWORDS_OF_DAY, KEYWORDS_OF_STORY = 24, 6


@dataclass(frozen=True)
class FrontPage:
    """`earlier` and `later` are the nearest days that have news. `total` counts the stories of the whole day."""

    day: date
    earlier: date | None
    later: date | None
    total: int
    stories: list[Story]
    story_keywords: dict[int, list[str]]
    keywords: list[str]


def front_page(connection: Connection, day: date | None, offset: int, limit: int) -> FrontPage:
    """With no `day`, the latest that has news. Nothing leads past today, where only a wrong date can stand."""
    today = datetime.now().astimezone().date()
    tonight = Period.of_days(today, today).until
    with snapshot(connection):
        day = day or _day(latest_date(connection, tonight)) or today
        period = Period.of_days(day, day)
        found = digest(connection, period, limit, offset)
        ids = [story.id for story in found.stories]
        return FrontPage(
            day=day,
            earlier=_day(latest_date(connection, min(period.since, tonight))),
            later=_day(store.first_date(connection, period.until, tonight)),
            total=len(found.stories) + found.left_out,
            stories=[_days_sources_first(story) for story in found.stories],
            story_keywords=store.keywords_of_stories(connection, ids, KEYWORDS_OF_STORY),
            keywords=store.keywords_between(connection, period.since, period.until, KEYWORDS_OF_DAY),
        )


def _days_sources_first(story: Story) -> Story:
    """A story that runs for weeks would otherwise show the same first few on each day."""
    return replace(story, sources=sorted(story.sources, key=lambda source: source.dated_at.date() != story.day))


def _day(moment: datetime | None) -> date | None:
    return moment.astimezone().date() if moment else None
