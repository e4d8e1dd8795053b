"""A feed's bytes as events."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from schemas.errors import BadInputError
from schemas.events import Event
from schemas.kinds import Kind
from streams.feeds.parsing import json_feed, xml_feed
from streams.feeds.parsing.dates import read_date
from streams.feeds.parsing.decoding import decoded
from streams.feeds.parsing.entries import MAX_LABEL, Channel, Entry
from streams.feeds.parsing.identity import digest, keys, source_of
from streams.feeds.parsing.links import absolute
from streams.feeds.parsing.teasers import is_teaser
from streams.feeds.parsing.texts import Body
from streams.feeds.parsing.xml_tree import FEED_ROOTS, PAGE, find_root

MAX_ENTRIES, MAX_FAULTS, MAX_TITLE, MAX_AUTHORS = 50_000, 10, 10_000, 1000
EARLIEST = datetime(1970, 1, 2, tzinfo=UTC)  # 1970-01-01 and the year 1 are what programs write for no date
LEEWAY = timedelta(days=1)  # a local time passed off as UTC is some hours ahead
CUT_OFF = "is cut off: only its complete entries were taken. Download it again"
NOT_FEEDS = {
    PAGE: "is an HTML page, not a feed: give `kvarn feeds add` a site's address to find its feed",
    "opml": "is an OPML list of feeds, not a feed: give it to `kvarn feeds import`",
}


@dataclass(frozen=True)
class Feed:
    """`faults` says what was wrong, without costing the sound entries their place."""

    title: str | None
    site: str | None
    entries: list[Event]
    faults: list[str]

    @property
    def cut_off(self) -> bool:
        return CUT_OFF in self.faults


def parse_feed(
    raw: bytes, url: str | None = None, content_type: str | None = None, identity: str | None = None
) -> Feed:
    """`url` is where it was fetched, and `identity` the address that it was subscribed under: none for a saved file."""
    channel = _read_channel(decoded(raw, content_type), absolute(url or ""))
    entries = list(islice(channel.entries, MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise BadInputError(f"is over the limit of {MAX_ENTRIES:,} entries: ask for a feed with fewer")
    entries = [entry for entry in entries if entry.guid or _body(entry)]
    if channel.cut_off and not entries:
        raise BadInputError("is cut off before the end of its first entry: download it again")
    articles = _Articles(channel, identity)
    for entry, (key, has_own_page) in zip(entries, keys(entries, channel.site), strict=True):
        articles.add(entry, key, has_own_page)
    return Feed(articles.feed or None, channel.site, list(articles.events.values()), _shortened(articles.faults))


def _read_channel(text: str, url: str | None) -> Channel:
    if not text:
        raise BadInputError("is empty: download it again")
    if text.startswith(("{", "[")):
        return json_feed.read_channel(text, url)
    root, start = find_root(text)
    if root not in FEED_ROOTS:
        raise BadInputError(
            NOT_FEEDS.get(root or "", "is not a feed in RSS, RDF, Atom or JSON Feed: check the address")
        )
    return xml_feed.read_channel(text, start, url)


class _Articles:
    """One feed's events. Of entries with the same key, the first stands."""

    def __init__(self, channel: Channel, identity: str | None) -> None:
        self.feed = channel.title[:MAX_LABEL]
        self.events: dict[str, Event] = {}
        self.faults = [CUT_OFF] if channel.cut_off else []
        self._source, self._now = source_of(channel, identity), datetime.now(UTC)
        self._is_saved, self._built = identity is None, _built(channel)

    def add(self, entry: Entry, key: str, has_own_page: bool) -> None:
        if not (body := _body(entry)):
            self._fault(entry, "has no title, text or link, and was left out")
        elif key not in self.events:
            self.events[key] = self._event(entry, key, body, has_own_page)
        elif self.events[key].url != entry.link and self.events[key].title != entry.title:
            self._fault(entry, "has the id of another entry, and was left out")

    def _event(self, entry: Entry, key: str, body: Body, has_own_page: bool) -> Event:
        """A saved file may be old, so its events are dated. The poller dates its own, whatever the feed says."""
        published, updated = self._moment(entry, entry.published), self._moment(entry, entry.updated)
        as_of = updated or self._built
        metadata = {
            "feed": self.feed,
            "author": ", ".join(entry.authors)[:MAX_AUTHORS],
            "categories": entry.categories,
            "teaser": has_own_page and is_teaser(entry),
        }
        return Event(
            kind=Kind.ARTICLE,
            source=self._source,
            source_id=f"{self._source}/{digest(key)}",
            title=entry.title[:MAX_TITLE] or None,
            text=None if body.html else body.words,
            html=body.html,
            url=entry.link,
            published_at=published or updated,
            updated_at=as_of if self._is_saved and as_of and as_of <= self._now else None,
            metadata={name: value for name, value in metadata.items() if value},
        )

    def _moment(self, entry: Entry, written: str) -> datetime | None:
        if not written:
            return None
        try:
            moment = read_date(written)
        except ValueError as error:
            cause = str(error)
        else:
            if EARLIEST <= moment <= self._now + LEEWAY:
                return moment
            cause = "is in the future" if moment > self._now else "stands for no date"
        self._fault(entry, f"has a wrong date, which was left out: {written[:60]!r} {cause}")
        return None

    def _fault(self, entry: Entry, fault: str) -> None:
        self.faults.append(f"the entry {(entry.title or entry.link or entry.guid)[:60]!r} {fault}")


def _built(channel: Channel) -> datetime | None:
    with suppress(ValueError):
        if channel.built and (moment := read_date(channel.built)) >= EARLIEST:
            return moment
    return None


def _body(entry: Entry) -> Body | None:
    """A document needs some text, so an entry without any gets its title or address."""
    stand_in = entry.title or entry.link or entry.media
    return entry.content or entry.summary or (Body(stand_in) if stand_in else None)


def _shortened(faults: list[str]) -> list[str]:
    more = len(faults) - MAX_FAULTS
    return [*faults[:MAX_FAULTS], f"and {more:,} more faults"] if more > 0 else faults
