"""Finds the feed that a typed address means."""

from pathlib import PurePosixPath
from urllib.parse import urljoin

from yarl import URL

from schemas.feeds import Address, Fault, FeedError
from streams.feeds.fetching import Fetcher, Page
from streams.feeds.parsing import find_feeds
from streams.feeds.reading import read, read_feed

USUAL_PATHS = ("feed", "rss", "feed.xml", "rss.xml", "atom.xml", "index.xml", "feed.json")
MOST_LINKS = 5
NO_FEED = "the answer is an HTML page, not a feed, and no feed was found from it. Give the feed's own address"


async def discover(fetcher: Fetcher, readings: list[Address]) -> tuple[Address, Page]:
    """Takes the next reading only if nothing answers at this one."""
    given, *others = readings
    try:
        return given, await _feed_at_or_near(fetcher, given)
    except FeedError as error:
        if others and error.fault in (Fault.UNREACHABLE, Fault.TIMEOUT):
            return await discover(fetcher, others)
        raise


async def _feed_at_or_near(fetcher: Fetcher, given: Address) -> Page:
    try:
        page = await fetcher.get(given.url, given.access)
    except FeedError as error:
        if error.fault is not Fault.HTTP_ERROR or error.not_before or URL(given.url).path != "/":
            raise
        return await _first_feed(fetcher, given, [], _usual(given.url), error)  # a site without a front page
    try:
        await read_feed(page, page.trail[0])
    except FeedError as error:
        if error.fault not in (Fault.HTML_PAGE, Fault.NOT_A_FEED):
            raise
        links = await read(lambda: find_feeds(page.body or b"", page.url))
        cause = FeedError(error.fault, NO_FEED) if error.fault is Fault.HTML_PAGE else error
        return await _first_feed(fetcher, given, links[:MOST_LINKS], _usual(page.url), cause)
    return page


async def _first_feed(fetcher: Fetcher, given: Address, links: list[str], guesses: list[str], cause: FeedError) -> Page:
    """Where there is none, the fault of a link says more than that of the page or of a guess."""
    causes = []
    for url in dict.fromkeys(links + guesses):
        try:
            page = await fetcher.get(url, given.access)
            await read_feed(page, page.trail[0])
            return page
        except FeedError as error:
            if url in links:
                causes.append(FeedError(error.fault, f"the page links to a feed that fails: {error}"))
            elif error.fault in (Fault.TIMEOUT, Fault.RATE_LIMITED):
                break
    raise next(iter(causes), cause)


def _usual(page_url: str) -> list[str]:
    """None beside a broken `news.xml`, since that would subscribe to another feed than the one named."""
    url = URL(page_url)
    suffix = "" if url.path.endswith("/") else PurePosixPath(url.path).suffix
    if suffix and not url.name.startswith("index.htm"):
        return []
    folder = urljoin(page_url, "." if suffix else url.raw_path.rstrip("/") + "/")
    return [urljoin(folder, path) for path in USUAL_PATHS]
