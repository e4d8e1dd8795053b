"""A feed that someone has saved. A web page or a list of feeds is also recognised, to say what it is."""

import logging
import re
from collections.abc import Iterator
from typing import IO

from schemas.events import Rejection, Sourced
from streams.feeds.parsing import parse_feed
from streams.feeds.parsing.decoding import MAX_FEED_BYTES
from streams.feeds.parsing.feed import CUT_OFF, NOT_FEEDS
from streams.feeds.parsing.xml_tree import FEED_ROOTS, find_root

JSON = re.compile(r"\s*+[{\[]")
JSON_FEED = re.compile(
    r'"version"\s*+:\s*+"https?:[\\/]++jsonfeed\.org|"(?:feed_url|home_page_url|content_html|content_text)"'
)
EVENT = re.compile(r'"source_id"\s*+:')

log = logging.getLogger(__name__)


def recognises(suffix: str, start: str) -> bool:
    """By content, since feeds are saved under any name. An event may have a feed's keys in its metadata."""
    if JSON.match(start):
        return bool(JSON_FEED.search(start)) and not EVENT.search(start)
    return find_root(start)[0] in (*FEED_ROOTS, *NOT_FEEDS)


def read(origin: str, stream: IO[bytes]) -> Iterator[Sourced | Rejection]:
    feed = parse_feed(stream.read(MAX_FEED_BYTES + 1))
    for number, event in enumerate(feed.entries, 1):
        yield Sourced(f"{origin}, entry {number}", event)
    for fault in feed.faults:
        if fault == CUT_OFF:
            yield Rejection(origin, fault)
        else:
            log.warning("In %r, %s", origin, fault)
