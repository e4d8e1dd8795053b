"""Feeds, the pages that announce them and lists of them, read from bytes. Nothing here touches the network."""

from streams.feeds.parsing.announcements import find_feeds
from streams.feeds.parsing.feed import Feed, parse_feed
from streams.feeds.parsing.opml import Subscription, read_opml, write_opml

__all__ = ["Feed", "Subscription", "find_feeds", "parse_feed", "read_opml", "write_opml"]
