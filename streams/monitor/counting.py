"""Counts records by source. Only a record's first bytes are parsed, and nothing in them is trusted."""

import codecs
import re
import threading
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

from pydantic_core import from_json

from schemas.events import CONTROL
from schemas.kinds import Kind
from schemas.monitor import Activity
from store.monitor import MOST_DAYS, MOST_SOURCES

HEAD_BYTES, LONGEST_NAME = 2**18, 600
KINDS = {kind.value for kind in Kind}
SEND_TIME = re.compile(rb'"updated_at"\s{0,9}:\s{0,9}"[^"]{0,40}"')  # a producer may stamp each copy anew
OTHERS = "other sources"
REMEMBERED_RECORDS, REMEMBERED_TIME = 100_000, timedelta(hours=1)
COPIES_IN_A_BACKFILL = 3  # an archive may well be sent again on purpose


class Sighting(NamedTuple):
    source: str | None
    kind: str | None
    day: date | None
    fingerprint: int


def sight(raw: bytes | None) -> Sighting:
    raw, head, day = raw or b"", None, None
    with suppress(ValueError):
        head = from_json(raw[:HEAD_BYTES].removeprefix(codecs.BOM_UTF8), allow_partial=True, cache_strings="keys")
    source, kind, published = (_text(head, name) for name in ("source", "kind", "published_at"))
    with suppress(ValueError):
        day = date.fromisoformat(published[:10])
    return Sighting(source or None, kind.lower() if kind.lower() in KINDS else None, day, hash(SEND_TIME.sub(b"", raw)))


def _text(head: object, name: str) -> str:
    value = head.get(name) if isinstance(head, dict) else None
    text = str(value) if isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**64) else ""
    return CONTROL.sub(" ", text[:LONGEST_NAME]).strip()


class Counts:
    """The consumer's thread adds, and the judge's takes."""

    def __init__(self, now: datetime) -> None:
        self._lock = threading.Lock()
        self._activities: dict[str, Activity] = {}
        self._copies: Counter[int] = Counter()
        self._older_copies: Counter[int] = Counter()
        self._now = self._turned_at = now

    def add(self, sighting: Sighting, topic: str, run: bytes | None, live: bool) -> None:
        """`run` marks what Kvarn has sent. Two runs that send the same are not each other's duplicates."""
        with self._lock:
            activity = activity_of(self._activities, sighting.source or topic)
            is_duplicate = self._count_copy(hash((sighting.fingerprint, run))) > (1 if live else COPIES_IN_A_BACKFILL)
            activity.events += 1
            activity.duplicates += is_duplicate
            if sighting.kind and activity is not self._activities.get(OTHERS):
                activity.kind, activity.sent_by_kvarn = sighting.kind, run is not None
                activity.live |= live and not is_duplicate
                if sighting.day and sighting.day <= self._now.date() and len(activity.document_days) < MOST_DAYS:
                    activity.document_days.add(sighting.day)

    def take(self, now: datetime) -> dict[str, Activity]:
        """All since the last call."""
        with self._lock:
            taken, self._activities, self._now = self._activities, {}, now
            if now - self._turned_at > REMEMBERED_TIME:
                self._forget_older_copies()
        return taken

    def _count_copy(self, key: int) -> int:
        if len(self._copies) >= REMEMBERED_RECORDS:
            self._forget_older_copies()
        self._copies[key] += 1
        return self._copies[key] + self._older_copies[key]

    def _forget_older_copies(self) -> None:
        self._older_copies, self._copies, self._turned_at = self._copies, Counter(), self._now


def activity_of(activities: dict[str, Activity], source: str) -> Activity:
    name = source if source in activities or len(activities) < MOST_SOURCES else OTHERS
    return activities.get(name) or activities.setdefault(name, Activity())
