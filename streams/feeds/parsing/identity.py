"""Which feed an entry belongs to, and which document it is, from one poll to the next."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import time

from streams.feeds.parsing.dates import read_date
from streams.feeds.parsing.entries import Channel, Entry
from streams.feeds.parsing.links import absolute, comparable

HOST = re.compile(r"[\w.-]{1,200}")


def source_of(channel: Channel, identity: str | None) -> str:
    address = identity or channel.address
    return source_at(address) if address else source_at(channel.site or "", f" {channel.title}")


def source_at(address: str, title: str = "") -> str:
    """A host and a digest, since the address of a private feed holds its secret."""
    place = comparable(address)
    host = HOST.match(place) if absolute(address) else None
    return f"{host[0] if host else 'feed'}/{digest(place + title)}"


def keys(entries: list[Entry], site: str | None) -> Iterator[tuple[str, bool]]:
    """For each entry, the least that tells it from the others, and whether its link leads to it alone."""
    links = [comparable(entry.link or "") for entry in entries]
    guids = [comparable(entry.guid) for entry in entries]
    marks = [
        guid or (entry.title or _words(entry), entry.published) for guid, entry in zip(guids, entries, strict=True)
    ]
    users = Counter(link for link, _ in set(zip(links, marks, strict=True)))
    general = {"", comparable(site or "")} | {link for link, count in users.items() if count > 1}
    times = [_time(entry) if link in general else ("", False) for entry, link in zip(entries, links, strict=True)]
    at_once = Counter((link, when) for link, (when, _), _ in set(zip(links, times, marks, strict=True)))
    for entry, guid, link, (when, is_exact) in zip(entries, guids, links, times, strict=True):
        if guid or link not in general:
            yield guid or link, link not in general
        elif is_exact and at_once[link, when] == 1:
            yield f"{link} {when}", False
        else:
            yield f"{link} {when} {entry.title or _words(entry)}", False


def digest(key: str) -> str:
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=8).hexdigest()


def _time(entry: Entry) -> tuple[str, bool]:
    """And whether it has a time of day. A bare day is no name for an entry: tomorrow's poll may bring a second."""
    with suppress(ValueError):
        moment = read_date(entry.published)
        return str(moment.timestamp()), moment.time() != time()
    return entry.published, False


def _words(entry: Entry) -> str:
    body = entry.content or entry.summary
    return " ".join(body.words.split()) if body else entry.media or ""
