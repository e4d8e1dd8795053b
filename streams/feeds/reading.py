"""Turns fetched pages into feeds and articles, off the event loop."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from schemas.errors import BadInputError
from schemas.feeds import Fault, FeedError
from streams.feeds.fetching import Page
from streams.feeds.parsing import Feed, parse_feed

T = TypeVar("T")

FAULTS = {"is cut off": Fault.CUT_OFF, "is over the limit": Fault.TOO_LARGE, "is an HTML page": Fault.HTML_PAGE}

log = logging.getLogger(__name__)
# One large page leaves a thread for the rest. More would only starve the event loop.
readers = ThreadPoolExecutor(2, "reader")


async def read_feed(page: Page, identity: str) -> Feed:
    return await read(lambda: parse_feed(page.body or b"", page.url, page.headers.get("Content-Type"), identity))


async def read(reading: Callable[[], T]) -> T:
    try:
        return await asyncio.get_running_loop().run_in_executor(readers, reading)
    except BadInputError as error:
        fault = next((fault for start, fault in FAULTS.items() if str(error).startswith(start)), Fault.NOT_A_FEED)
        raise FeedError(fault, f"the answer {error}") from None
    except Exception as error:  # a page that breaks a parser must not stop the other feeds at every poll
        log.exception("A page could not be read")
        raise FeedError(Fault.NOT_A_FEED, f"reading it failed with {type(error).__name__}") from error
