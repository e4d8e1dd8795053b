"""The stories that a message calls for, in the order that suits the reader."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from answers.chat.news.fitting import Topics
from answers.chat.news.quoting import READ_CHARACTERS, as_sources, lead
from answers.chat.news.ranking import Pick, Stories
from answers.chat.news.subjects import subject_in
from answers.chat.scene import Scene, latest_list
from answers.clipping import clipped
from answers.news.periods import Period
from schemas.chat import Act, Item
from schemas.kinds import Kind
from schemas.sources import Source
from store import news as store
from store.database import Connection
from store.digest import latest_date
from store.news import Report
from store.search import searching

MOST_STORIES, MOST_INTERESTS = 30, 60
DAY, WEEK, YEAR = timedelta(1), timedelta(6), timedelta(364)  # the last two go back from a day that counts too
FIRST_DAY, LAST_DAY = date(1000, 1, 1), date(9000, 1, 1)
SHOWN_ARTICLES, SHOWN_SENTENCES, SHOWN_BYTES = 3, 4, 700
LONGEST_TITLE = 200


class Entry(NamedTuple):
    """A story, with its articles of the period. The one to quote is the first."""

    item: Item
    reports: list[Report]
    interest: str | None


@dataclass(frozen=True)
class Listing:
    """`since` and `until` are the first and last day that were really used. `topic` is what the stories are on.

    `last_day` is the latest day with news, where the period that was meant has none. `left` counts stories not listed.
    """

    since: date
    until: date
    entries: list[Entry] = field(default_factory=list)
    sources: list[list[Source]] = field(default_factory=list)
    left: int = 0
    topic: str = ""
    last_day: date | None = None
    is_last_24_hours: bool = False
    is_empty_store: bool = False

    @property
    def items(self) -> list[Item]:
        return [entry.item for entry in self.entries]


def stories_for(scene: Scene) -> Listing:
    """Small talk gets stories on what it is about, or else those that the reader would care for."""
    intent, today = scene.intent, scene.now.date()
    if not scene.grant.sees(Kind.ARTICLE):
        return Listing(today, today)
    if intent.act is not Act.TALK:
        return _find(scene, intent.topic)
    topic = ", ".join(intent.likes) or subject_in(scene.message) or intent.topic
    on_topic = _find(scene, topic) if topic and not intent.dislikes else None
    return on_topic if on_topic and on_topic.entries else _find(scene, "")


def _find(scene: Scene, topic: str) -> Listing:
    with scene.resources.pool.connection() as connection:
        selection = Selection(connection, scene, topic)
        with searching(connection):
            return selection.listing()


class Selection:
    def __init__(self, connection: Connection, scene: Scene, topic: str) -> None:
        self._connection, self._scene, self._topic, self._zone = connection, scene, topic, scene.zone
        self._interests = scene.interests[:MOST_INTERESTS]
        self._topics = Topics(connection, scene.resources, [topic, *(interest.topic for interest in self._interests)])
        self._is_talk = scene.intent.act is Act.TALK
        self._earlier = latest_list(scene.history) if scene.intent.goes_on and not self._is_talk else []
        self._tomorrow = Period.of_days(scene.now.date(), scene.now.date(), self._zone).until

    def listing(self) -> Listing:
        """From the first period that has anything. The next ones are tried only if the reader has named none."""
        periods = self._periods()
        for period in periods:
            picks, total, has_any = self._rank(period)
            if picks or (has_any and self._earlier):
                return self._listing(period, picks, total, is_meant=period is periods[0])
        last_day, (since, until) = self._last_day(period), self._days(period)
        is_unused = last_day and not since <= last_day <= until
        return Listing(
            since, until, topic=self._topic, last_day=last_day if is_unused else None, is_empty_store=not last_day
        )

    def _periods(self) -> list[Period]:
        """A topic is sought over a longer time than the news at large."""
        intent, now, today, zone = self._scene.intent, self._scene.now, self._scene.now.date(), self._zone
        if (intent.since or intent.until) and not self._is_talk:
            last = _bounded(intent.until or max(today, intent.since or today))
            return [Period.of_days(_bounded(intent.since or last - WEEK), last, zone)]
        is_wide = self._topic and not self._is_talk
        recent = Period.of_days(today - WEEK, today, zone) if is_wide else Period(now - DAY, self._tomorrow, zone)
        if not (last_day := self._last_day(recent)):
            return [recent]
        reach = YEAR if is_wide else WEEK if self._is_talk else timedelta(0)
        return [recent, Period.of_days(last_day - reach, last_day, zone)]

    def _rank(self, period: Period) -> tuple[list[Pick], int, bool]:
        """The best, how many there are to choose from, and whether there are any with those already told."""
        scene, since, until = self._scene, period.since, period.until
        articles = store.articles_between(self._connection, since, until, scene.intent.language, self._topics.recipe)
        if not len(articles.facts):
            return [], 0, False
        stories = Stories(articles.facts)
        fits = stories.fits(self._topics.fits(articles))
        relevance = fits[0] if self._topic else np.ones_like(fits[0])
        untold = relevance * ~np.isin(stories.ids, self._told())
        wanted = min(max(scene.intent.count or scene.mode.items, 1), MOST_STORIES)
        picks = stories.ranked(untold, self._interests, fits[1:])
        picks = takewhile(lambda pick: not (self._is_talk and pick.is_disliked), picks)
        return list(islice(picks, wanted)), int(np.count_nonzero(untold)), bool(relevance.any())

    def _told(self) -> list[int]:
        """By their documents, since a story may have merged with another since then."""
        ids = [id for item in self._earlier for id in item.document_ids]
        if self._is_talk:
            ids += [source.document_id for exchange in self._scene.history for source in exchange.turn.sources]
        return store.stories_of(self._connection, ids) if ids else []

    def _listing(self, period: Period, picks: list[Pick], total: int, is_meant: bool) -> Listing:
        entries = list(self._entries(period, picks))
        sources = [
            [one for report in entry.reports[:SHOWN_ARTICLES] for one in self._shown(report)] for entry in entries
        ]
        since, until = self._days(period)
        is_last_24_hours = period.since == self._scene.now - DAY and not self._scene.intent.since
        last_day = None if is_meant else until
        return Listing(since, until, entries, sources, total - len(picks), self._topic, last_day, is_last_24_hours)

    def _entries(self, period: Period, picks: list[Pick]) -> Iterator[Entry]:
        members = store.members(self._connection, [pick.story for pick in picks], period.since, period.until)
        ids = [id for own in members.values() for id in own]
        found = store.reports(self._connection, ids, [Kind.ARTICLE], READ_CHARACTERS)
        first = max((item.number for item in self._earlier), default=0) + 1
        for number, pick in enumerate(picks, first):
            reports = sorted((found[id] for id in members[pick.story]), key=lambda one: self._merit(one, period))[::-1]
            title = clipped(" ".join((reports[0].title or reports[0].text).split()), LONGEST_TITLE)
            item = Item(number=number, title=title, document_ids=[r.document_id for r in reports], story_id=pick.story)
            yield Entry(item, [report for report in reports if report.dated_at in period], pick.interest)

    def _merit(self, report: Report, period: Period) -> tuple[object, ...]:
        is_in_language = report.language.lower().startswith(self._scene.intent.language)
        return report.dated_at in period, is_in_language, bool(report.title), not report.is_teaser, len(report.text)

    def _shown(self, report: Report) -> list[Source]:
        return as_sources(report, lead(report, SHOWN_SENTENCES, SHOWN_BYTES), self._zone)

    def _last_day(self, period: Period) -> date | None:
        """Up to the period's end, or else up to today. An article that is dated later than today is dated wrongly."""
        ends = (min(period.until, self._tomorrow), self._tomorrow)
        latest = next(filter(None, (latest_date(self._connection, end) for end in ends)), None)
        return latest.astimezone(self._zone).date() if latest else None

    def _days(self, period: Period) -> tuple[date, date]:
        return period.since.date(), period.until.date() - DAY


def _bounded(day: date) -> date:
    return min(max(day, FIRST_DAY), LAST_DAY)
