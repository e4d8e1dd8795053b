"""Polls feeds, each apart from the others.

A poll claims its feed, fetches it, sends the new and edited entries, and saves the position when Kafka has confirmed
them. A crash before that last step repeats events, which the store knows as repeats, and loses none.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from schemas.events import Event
from schemas.feeds import Fault, FeedError, Outcome, PausedError, Subscription
from schemas.ledger import Priority
from schemas.settings import Settings
from store import feeds
from store.database import Connection, connect
from streams.feeds.addresses import host_of, shown
from streams.feeds.articles import Selection, is_teaser
from streams.feeds.courier import Courier
from streams.feeds.fetching import Fetcher, Page, new_fetcher
from streams.feeds.memory import Memory
from streams.feeds.parsing import Feed
from streams.feeds.reading import read_feed
from streams.feeds.schedule import next_poll

MOST_POLLS, MOST_POLLS_OF_HOST = 200, 64
LIVE_EVENTS = 50


class Poller:
    """When Kafka or Postgres fails one of its `tasks`, they all end."""

    def __init__(
        self, settings: Settings, connection: Connection, fetcher: Fetcher, courier: Courier, tasks: asyncio.TaskGroup
    ) -> None:
        self.connection, self.fetcher, self.tasks = connection, fetcher, tasks
        self._interval, self._courier = settings.feed_interval_seconds, courier
        self._room = asyncio.Semaphore(MOST_POLLS)
        self._room_at: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(MOST_POLLS_OF_HOST))
        self._claimed: set[int] = set()
        self._first_events = 0

    async def poll(self, listed: Subscription, page: Page | None = None) -> Subscription | None:
        """The feed after a poll that ended later than it was listed, whoever made it. None if it is there no more."""
        async with self._room_at[host_of(listed.url)], self._room, self._claim(listed):
            feed = feeds.subscription(self.connection, listed.id)
            if not feed or not feed.subscribed:
                return None
            if feed.polled_at == listed.polled_at:
                await self._attempt(feed, page)
                feeds.note_poll(self.connection, feed)
            return feed

    @asynccontextmanager
    async def _claim(self, feed: Subscription) -> AsyncIterator[None]:
        while feed.id in self._claimed or not feeds.claim(self.connection, feed):
            await asyncio.sleep(0.1)
        self._claimed.add(feed.id)
        yield  # whatever is raised ends the poller, and its connection with it
        feeds.release(self.connection, feed)
        self._claimed.remove(feed.id)

    async def _attempt(self, feed: Subscription, page: Page | None) -> None:
        feed.sent = 0
        try:
            if feed.not_before and feed.not_before > datetime.now(UTC):
                raise PausedError(feed.not_before)
            page = page or await self.fetcher.get(feed.url, feed.access, feed.etag, feed.modified)
            feed.outcome = await self._take(feed, page)
            feed.succeeded_at, feed.failures, feed.not_before = datetime.now(UTC), 0, None
        except PausedError as pause:
            feed.outcome, feed.not_before = Outcome.DEFERRED, pause.not_before
        except FeedError as error:
            feed.outcome, feed.not_before, feed.failures = Outcome.FAILED, error.not_before, feed.failures + 1
            feed.error, feed.message = error.fault, shown(str(error))
        feed.run, feed.sent_in_run = self._courier.run, self._courier.sent
        feed.next_poll_at = None if feed.error == Fault.GONE else next_poll(feed, self._interval, datetime.now(UTC))

    async def _take(self, feed: Subscription, page: Page) -> Outcome:
        """Only a feed is followed to a new address: a lapsed domain that redirects to a shop takes nothing along."""
        parsed = None if page.body is None or page.digest == feed.digest else await read_feed(page, feed.identity)
        if parsed or feed.error != Fault.BAD_ENTRY:  # which lasts as long as the feed is unchanged
            feed.error = feed.message = None
        if page.trail[-1] != feed.url and not feeds.move(self.connection, feed, page.trail[-1]):
            return Outcome.UNCHANGED
        if parsed:
            return await self._take_entries(feed, page, parsed)
        if page.body is not None:
            self._advance(feed, page)
        return Outcome.UNCHANGED

    async def _take_entries(self, feed: Subscription, page: Page, parsed: Feed) -> Outcome:
        memory = Memory(feeds.memory(self.connection, feed), parsed.entries)
        selection = Selection(self.fetcher, feed, memory)
        events = await selection.events(self._not_erased(parsed.entries))
        await self._send(feed, self._sparing_full_texts(events) if feed.full_text else events)
        feed.title, feed.entries = feed.title or parsed.title, len(parsed.entries)
        self._advance(feed, None if parsed.cut_off or selection.postponed else page, memory)
        if parsed.cut_off:
            raise FeedError(Fault.CUT_OFF, "the feed is cut off: only its complete entries were taken")
        if parsed.faults:
            feed.error, feed.message = Fault.BAD_ENTRY, shown("; ".join(parsed.faults))
            return Outcome.FAILED
        return Outcome.CHANGED if feed.sent else Outcome.UNCHANGED

    def _not_erased(self, entries: list[Event]) -> list[Event]:
        erased = feeds.erased(self.connection, [entry.document_id for entry in entries])
        return [entry for entry in entries if entry.document_id not in erased]

    def _sparing_full_texts(self, events: list[Event]) -> list[Event]:
        """The feed's memory lacks a full text that was sent just before a crash, or long ago."""
        whole = feeds.stored_whole(self.connection, [event.document_id for event in events if is_teaser(event)])
        return [event for event in events if event.document_id not in whole]

    async def _send(self, feed: Subscription, events: list[Event]) -> None:
        """First loads are counted together, so that a thousand small ones do not hold up live work."""
        load, now = len(events), datetime.now(UTC)
        for event in events:
            event.updated_at = now  # so that a file that was saved earlier cannot undo it
        if not feed.succeeded_at:
            load = self._first_events = self._first_events + load
        await self._courier.deliver(shown(feed.url), events, Priority.BACKFILL if load > LIVE_EVENTS else Priority.LIVE)
        feed.sent = len(events)

    def _advance(self, feed: Subscription, page: Page | None, memory: Memory | None = None) -> None:
        """Without a page, the next poll reads the whole feed."""
        feed.etag, feed.modified = (page.validator(name) if page else None for name in ("ETag", "Last-Modified"))
        feed.digest = page.digest if page else None
        feeds.advance(self.connection, feed, memory.to_bytes() if memory else None)


@asynccontextmanager
async def new_poller(settings: Settings, courier: Courier) -> AsyncIterator[Poller]:
    """Name look-ups get a thread each, so that none waits for one that hangs."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MOST_POLLS, "resolver"))
    with connect(settings.database_url) as connection:
        feeds.become_poller(connection)
        async with new_fetcher(connection) as fetcher:
            try:
                async with asyncio.TaskGroup() as tasks:
                    yield Poller(settings, connection, fetcher, courier, tasks)
            except ExceptionGroup as group:
                raise group.exceptions[0] from None
