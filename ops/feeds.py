"""`kvarn feeds add` and `poll`: polling in the command's own process."""

import asyncio
from dataclasses import dataclass, field
from uuid import UUID

from ops.subscriptions import Problem, named
from ops.waiting import wait_for_run
from schemas.feeds import Fault, FeedError, Outcome, PausedError, Subscription
from schemas.settings import Settings
from schemas.telling import Tell
from store import feeds
from streams.feeds.addresses import readings, shown, shown_as_typed
from streams.feeds.courier import Courier
from streams.feeds.discovery import discover
from streams.feeds.polling import Poller, new_poller


@dataclass
class PollReport:
    """Also counts what the collector polled while the command waited for it. The last three come from a wait."""

    polled: int = 0
    unchanged: int = 0
    failed: int = 0
    deferred: int = 0
    events: int = 0
    errors: list[Problem] = field(default_factory=list)
    failed_documents: int | None = None
    embedded_passages: int | None = None
    llm_calls: int | None = None


@dataclass(frozen=True)
class Added:
    url: str
    title: str | None
    new: bool


@dataclass
class AddReport(PollReport):
    feeds: list[Added] = field(default_factory=list)
    refused: int = 0


class Round:
    """One command's polls. `tell` gets each thing that goes wrong."""

    def __init__(self, settings: Settings, tell: Tell, progress: Tell) -> None:
        self._settings, self._tell, self._progress = settings, tell, progress
        self._courier = Courier(settings)
        self._sent_in: dict[UUID, int] = {}

    def poll(self, typed: list[str], wait: bool) -> PollReport:
        """The named feeds, or all that are not gone."""
        report = PollReport()
        asyncio.run(self._poll_all(typed, report))
        if wait:
            self._wait(report)
        return report

    def add(self, typed: list[str], full_text: bool | None, wait: bool) -> AddReport:
        report = AddReport()
        asyncio.run(self._add_all(typed, full_text, report))
        if wait:
            self._wait(report)
        return report

    async def _poll_all(self, typed: list[str], report: PollReport) -> None:
        async def poll(feed: Subscription) -> None:
            self._count(feed if feed.gone else await poller.poll(feed), report)

        async with new_poller(self._settings, self._courier) as poller:
            if typed:
                wanted = named(poller.connection, typed)
            else:
                wanted = [feed for feed in feeds.subscriptions(poller.connection) if not feed.gone]
            for feed in wanted:
                poller.tasks.create_task(poll(feed))

    async def _add_all(self, typed: list[str], full_text: bool | None, report: AddReport) -> None:
        async def add(address: str) -> None:
            try:
                await self._add(poller, address, full_text, report)
            except (FeedError, PausedError) as error:
                report.refused += 1
                fault = error.fault if isinstance(error, FeedError) else Fault.RATE_LIMITED
                self._complain(Problem(shown_as_typed(address), fault, shown(str(error))), report)

        async with new_poller(self._settings, self._courier) as poller:
            for address in dict.fromkeys(typed):
                poller.tasks.create_task(add(address))

    async def _add(self, poller: Poller, typed: str, full_text: bool | None, report: AddReport) -> None:
        """A feed that has worked is not looked for again, so adding it twice is no error while its server is down."""
        connection, candidates = poller.connection, readings(typed)
        for given in candidates:
            known = feeds.known_as(connection, given.url)
            if known and known.subscribed and (known.succeeded_at or known.not_before) and not known.gone:
                page = None
                break
        else:
            given, page = await discover(poller.fetcher, candidates)
        feed, new = feeds.subscribe(connection, given, page.trail if page else (), full_text)
        if page or feed.failures or not feed.digest:
            polled = await poller.poll(feed, page)
            self._count(polled, report)
            feed = polled or feed
        report.feeds.append(Added(shown(feed.url), feed.title, new))

    def _count(self, feed: Subscription | None, report: PollReport) -> None:
        if feed is None:
            return
        if feed.outcome == Outcome.DEFERRED and feed.not_before:
            report.deferred += 1
            self._tell(f"{shown(feed.url)}: {PausedError(feed.not_before)}")
            return
        report.polled += 1
        report.unchanged += feed.outcome == Outcome.UNCHANGED
        report.events += feed.sent
        if feed.outcome == Outcome.FAILED:
            report.failed += 1
            self._complain(Problem(shown(feed.url), str(feed.error), str(feed.message)), report)
        if feed.sent and feed.run:
            self._sent_in[feed.run] = max(feed.sent_in_run, self._sent_in.get(feed.run, 0))
        self._progress(f"Polling: {report.polled:,} feeds done, {report.events:,} events sent")

    def _complain(self, problem: Problem, report: PollReport) -> None:
        report.errors.append(problem)
        self._tell(str(problem))

    def _wait(self, report: PollReport) -> None:
        """The collector's run is waited for too, but its counts reach back before this command."""
        report.failed_documents = report.embedded_passages = report.llm_calls = 0
        for run, sent in self._sent_in.items():
            done = wait_for_run(self._settings, run, sent, 0, self._tell, self._progress)
            if run == self._courier.run:
                report.failed_documents = done.failed
                report.embedded_passages, report.llm_calls = done.embedded_passages, done.llm_calls
