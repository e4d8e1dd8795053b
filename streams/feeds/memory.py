"""What a feed's poller remembers of its entries, so that only news and edits are sent."""

import hashlib
import struct
from enum import IntEnum

from schemas.events import Event

DEPARTED_KEPT = 1000
ENTRY = struct.Struct("8s8sB")  # of the id, of the content, and an `Article`


class Article(IntEnum):
    """What has come of fetching an entry's own page."""

    UNTRIED = 0
    FAILED = 1
    FETCHED = 2


class Memory:
    """Holds the entries that are in the feed, and the latest that have left it, since some come back."""

    def __init__(self, stored: bytes, entries: list[Event]) -> None:
        self._before = {key: (digest, Article(article)) for key, digest, article in ENTRY.iter_unpack(stored)}
        self._now = {_key(entry): (_digest(entry), Article.UNTRIED) for entry in entries}
        self._now |= {key: self._before[key] for key in self._now if self._is_same(key)}

    def is_news(self, entry: Event) -> bool:
        return not self._is_same(_key(entry))

    def is_untried(self, entry: Event) -> bool:
        return self._now[_key(entry)][1] is Article.UNTRIED

    def had_full_text(self, entry: Event) -> bool:
        return self._before.get(_key(entry), (b"", Article.UNTRIED))[1] is Article.FETCHED

    def note(self, entry: Event, article: Article) -> None:
        key = _key(entry)
        self._now[key] = self._now[key][0], article

    def overlook(self, entry: Event) -> None:
        """An edit that was not sent is news again the next time."""
        self._now[_key(entry)] = self._before[_key(entry)]

    def to_bytes(self) -> bytes:
        departed = [(key, seen) for key, seen in self._before.items() if key not in self._now][:DEPARTED_KEPT]
        return b"".join(ENTRY.pack(key, *seen) for key, seen in (*self._now.items(), *departed))

    def _is_same(self, key: bytes) -> bool:
        return key in self._before and self._before[key][0] == self._now[key][0]


def _key(entry: Event) -> bytes:
    return hashlib.sha256(entry.source_id.encode()).digest()[:8]


def _digest(entry: Event) -> bytes:
    """Without the feed's title, which some feeds change at every poll."""
    return entry.model_copy(update={"metadata": entry.metadata | {"feed": None}}).content_digest()[:8]
