"""Chooses the entries to send, and replaces teasers with the articles that they link to."""

import asyncio
import time
import warnings

from schemas.events import Event
from schemas.feeds import Fault, FeedError, PausedError, Subscription
from streams.feeds.fetching import Fetcher, Page
from streams.feeds.memory import Article, Memory
from streams.feeds.parsing.decoding import decoded
from streams.feeds.reading import read

AT_ONCE = 4
SECONDS_FOR_ARTICLES = 60
MAX_PAGE_BYTES = 8 * 2**20

warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # for trafilatura's own downloads, which are not used


class Selection:
    """For one poll of one feed. `postponed` says that some articles are left for the next."""

    def __init__(self, fetcher: Fetcher, feed: Subscription, memory: Memory) -> None:
        self.postponed = False
        self._fetcher, self._feed, self._memory = fetcher, feed, memory
        self._turn = asyncio.Semaphore(AT_ONCE)
        self._deadline = time.monotonic() + SECONDS_FOR_ARTICLES

    async def events(self, entries: list[Event]) -> list[Event]:
        wanted = [entry for entry in entries if self._wants_article(entry)]
        articles = await asyncio.gather(*map(self._article, wanted))
        whole = {article.source_id: article for article in articles if article}
        return [whole.get(e.source_id, e) for e in entries if e.source_id in whole or self._stands(e)]

    def _wants_article(self, entry: Event) -> bool:
        return self._feed.full_text and is_teaser(entry) and self._memory.is_untried(entry)

    def _stands(self, entry: Event) -> bool:
        """Whether an entry is sent as the feed has it. A teaser never takes the place of a full text."""
        if self._memory.is_news(entry) and is_teaser(entry) and self._memory.had_full_text(entry):
            self._memory.overlook(entry)
            return False
        return self._memory.is_news(entry)

    async def _article(self, teaser: Event) -> Event | None:
        async with self._turn:
            try:
                if time.monotonic() < self._deadline:
                    return await self._fetch(teaser)
            except FeedError as error:
                if error.fault is not Fault.RATE_LIMITED:
                    self._memory.note(teaser, Article.FAILED)
                    return None
                self._deadline = 0
            except PausedError:
                pass
        self.postponed = True
        return None

    async def _fetch(self, teaser: Event) -> Event | None:
        page = await self._fetcher.get(teaser.url or "", self._feed.access)
        article = await read(lambda: _extract(page, teaser))
        self._memory.note(teaser, Article.FETCHED if article else Article.FAILED)
        return article


def is_teaser(entry: Event) -> bool:
    return bool(entry.metadata.get("teaser"))


def _extract(page: Page, teaser: Event) -> Event | None:
    """A page that says no more than the teaser is a paywall or an error."""
    import trafilatura  # takes most of a second

    content_type = page.headers.get("Content-Type", "text/html")
    if not page.body or len(page.body) > MAX_PAGE_BYTES or "html" not in content_type.lower():
        return None
    text = trafilatura.extract(decoded(page.body, content_type), include_comments=False) or ""
    if len(text) <= len(teaser.text or trafilatura.html2txt(f"<html><body>{teaser.html}</body></html>")):
        return None
    metadata = {name: value for name, value in teaser.metadata.items() if name != "teaser"}
    return teaser.model_copy(update={"text": text, "html": None, "metadata": metadata})
