"""JSON Feed 1 and 1.1. A value of the wrong type counts as missing."""

import json
from typing import Any

from more_itertools import first_true

from schemas.errors import BadInputError
from streams.feeds.parsing.entries import Channel, Entry, labels
from streams.feeds.parsing.links import absolute, article_address
from streams.feeds.parsing.texts import guessed_body, html_body, line, plain_body

MAX_VALUES = 1_000_000

Record = dict[str, Any]


def read_channel(text: str, url: str | None) -> Channel:
    feed = _load(text)
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise BadInputError('is JSON, but not a JSON Feed, which has a list of "items": check the address')
    address, site = (article_address(_string(feed.get(key)), url) for key in ("feed_url", "home_page_url"))
    authors = _authors(feed)
    entries = (_entry(item, url or address or site, authors) for item in feed["items"] if isinstance(item, dict))
    return Channel(line(_string(feed.get("title"))), site, address, entries)


def _load(text: str) -> object:
    if text.count("{") + text.count("[") > MAX_VALUES:
        raise BadInputError(f"is over the limit of {MAX_VALUES:,} objects: ask for a feed with fewer entries")
    try:
        return json.loads(text.rstrip("\x1a"), strict=False, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise BadInputError(f"is cut off, or is not valid JSON: {error}. Download it again") from None
    except RecursionError:
        raise BadInputError("is nested too deeply to be a JSON Feed") from None


def _entry(item: Record, base: str | None, feed_authors: list[str]) -> Entry:
    def field(key: str) -> str:
        return _string(item.get(key))

    files = [field("image"), *(_string(file.get("url")) for file in _records(item.get("attachments")))]
    return Entry(
        guid=field("id"),
        link=article_address(field("url") or field("external_url"), base) or article_address(field("id")),
        title=line(field("title")),
        content=html_body(field("content_html")) or plain_body(field("content_text")),
        summary=guessed_body(field("summary")),
        media=first_true(absolute(file, base) for file in files),
        published=field("date_published"),
        updated=field("date_modified"),
        authors=_authors(item) or feed_authors,
        categories=labels([line(_string(tag)) for tag in _listed(item.get("tags"))]),
    )


def _authors(record: Record) -> list[str]:
    people = _listed(record.get("authors") or record.get("author"))
    return labels([line(_string(person.get("name") if isinstance(person, dict) else person)) for person in people])


def _records(value: object) -> list[Record]:
    return [record for record in _listed(value) if isinstance(record, dict)]


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _string(value: object) -> str:
    """Without the half of an emoji that is left where a publisher shortens a text."""
    return value.encode(errors="ignore").decode().strip() if isinstance(value, str) else ""
