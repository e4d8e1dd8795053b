"""The feeds that a web page points to."""

import re
from collections.abc import Iterator

from streams.feeds.parsing.decoding import decoded
from streams.feeds.parsing.links import absolute
from streams.feeds.parsing.mending import PIECE, attributes_in
from streams.feeds.parsing.texts import UNSEEN

FEED_TYPE = re.compile(r"rss|atom|rdf|feed")
VAGUE_TYPES = ("", "application/xml", "text/xml", "application/json")
FEED_ADDRESS = re.compile(r"(?:[/.](?:rss2?|atom|rdf)|/feed|(?:rss|atom|feed|index)\.(?:xml|json))/?(?:\?|$)", re.I)
COMMENTS = re.compile(r"\b(?:comments?|kommentar(?:er|e|sflöde)|commentaires|comentarios)\b|コメント", re.IGNORECASE)


def find_feeds(html: bytes, url: str) -> list[str]:
    """In the page's order, comment feeds last. Ordinary links count only on a page that announces none."""
    tags = list(_tags(decoded(html)))
    base = next((absolute(tag["href"], url) for name, tag in tags if name == "base"), None) or url
    feeds = [tag for name, tag in tags if _announces_feed(tag)]
    feeds = feeds or [tag for name, tag in tags if name == "a" and FEED_ADDRESS.search(tag["href"])]
    feeds.sort(key=lambda tag: bool(COMMENTS.search(f"{tag.get('title')} {tag['href']}")))
    return list(dict.fromkeys(filter(None, (absolute(tag["href"], base) for tag in feeds))))


def _tags(page: str) -> Iterator[tuple[str, dict[str, str]]]:
    for piece in PIECE.finditer(UNSEEN.sub("", page)):
        if (name := (piece["name"] or "").lower()) in ("link", "a", "base"):
            attributes = {key.lower(): value for key, value in attributes_in(piece["rest"]).items()}
            if "href" in attributes:
                yield name, attributes


def _announces_feed(tag: dict[str, str]) -> bool:
    kind = tag.get("type", "").partition(";")[0].strip().lower()
    is_feed = FEED_TYPE.search(kind) or (kind in VAGUE_TYPES and FEED_ADDRESS.search(tag["href"]))
    return bool(is_feed and {"alternate", "feed"}.intersection(tag.get("rel", "").lower().split()))
