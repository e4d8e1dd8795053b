"""The news of a period as stories, or the articles of one story."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, Field

from answers import library
from answers.news import digest
from answers.news.periods import read_period
from answers.resources import Resources
from answers.tools.arguments import Arguments, Offset, at_most
from answers.tools.citations import quoted
from answers.tools.results import Result, blurb, fitting, label, paging
from answers.tools.tool import Tool
from schemas.access import Grant
from schemas.errors import NotFoundError
from schemas.kinds import Kind
from schemas.sources import Source
from schemas.stories import Story
from store.database import Connection
from store.digest import latest_date, stories_between

MOST_LISTED = 20
ARTICLES_SHOWN = 2
OPENING = 300


class Asked(Arguments):
    since: str = Field("7d", description="The first day: today, yesterday, 7d, 2024-06 or 2024-06-15.")
    until: str = Field("today", description="The last day, included.")
    timezone: str = Field("", description="Whose days, such as Europe/Stockholm. By default the server's.")
    story_id: int = Field(0, ge=0, lt=2**63, description="Lists the articles of this one story instead.")
    limit: Annotated[int, at_most(MOST_LISTED)] = Field(10, description=f"At most {MOST_LISTED}.")
    offset: Offset = 0


class Event(BaseModel):
    story_id: int
    date: str
    title: str | None = None
    summary_not_citable: str | None = Field(None, description="Never quote or cite it: cite an article.")
    outlets: int
    articles: list[Source] = Field(description="How its first articles open.")
    rest: str | None = Field(None, description="How to get its other articles.")


class Stories(Result):
    total: int
    stories: list[Event] | None = None
    articles: list[Source] | None = Field(None, description="With story_id: how each opens, the earliest first.")


def stories(resources: Resources, grant: Grant, asked: Asked) -> Stories:
    grant.require_reading(Kind.ARTICLE)
    with resources.pool.connection() as connection:
        return (_one_story if asked.story_id else _of_period)(connection, grant, asked)


def _of_period(connection: Connection, grant: Grant, asked: Asked) -> Stories:
    period = read_period(asked.since, asked.until, asked.timezone, datetime.now(UTC))
    found, total = stories_between(connection, period.since, period.until, asked.offset + asked.limit, period.zone)
    if not total:
        latest = latest_date(connection, period.until)
        advice = f" The latest earlier ones: since={latest.astimezone(period.zone).date()}." if latest else ""
        return Stories(note=f"This period has no news.{advice}", total=0, stories=[])
    events = fitting(_event(connection, grant, story) for story in found[asked.offset :])
    note, following = paging("stories", asked.offset, len(events), total)
    return Stories(note=note, next_offset=following, total=total, stories=events)


def _event(connection: Connection, grant: Grant, story: Story) -> Event:
    ids = [source.document_id for source in story.sources]
    rest = f"It has {len(ids)} articles. For all, call stories with story_id={story.id}."
    return Event(
        story_id=story.id,
        date=story.day.isoformat(),
        title=label(story.title),
        summary_not_citable=blurb(story.summary),
        outlets=story.outlets,
        articles=list(_openings(connection, grant, ids[:ARTICLES_SHOWN])),
        rest=rest if len(ids) > ARTICLES_SHOWN else None,
    )


def _one_story(connection: Connection, grant: Grant, asked: Asked) -> Stories:
    ids = [source.document_id for source in digest.story(connection, asked.story_id).sources]
    articles = fitting(_openings(connection, grant, ids[asked.offset : asked.offset + asked.limit]))
    note, following = paging("articles", asked.offset, len(articles), len(ids))
    return Stories(note=note, next_offset=following, total=len(ids), articles=articles)


def _openings(connection: Connection, grant: Grant, ids: Iterable[str]) -> Iterator[Source]:
    for id in ids:
        with suppress(NotFoundError):  # deleted since it was listed
            article = library.document(connection, grant, id)
            yield Source(**quoted(article, 0, len(article.text), OPENING))


STORIES = Tool(
    "stories",
    "List the news of some days as stories, the most widely reported first. A story is one event, with the articles "
    "that report it, each with an id to cite. For news on a certain topic, search with kind=article instead.",
    Asked,
    Stories,
    stories,
    lambda grant: grant.sees(Kind.ARTICLE),
)
