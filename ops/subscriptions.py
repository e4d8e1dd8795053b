"""`kvarn feeds import`, `export`, `list` and `remove`: the subscriptions, with no request made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from schemas.errors import BadInputError
from schemas.feeds import FeedError, Subscription
from schemas.telling import Tell
from store import feeds
from store.database import Connection
from streams.feeds.addresses import host_of, readings, shown, shown_as_typed
from streams.feeds.parsing import opml
from streams.feeds.parsing.decoding import MAX_FEED_BYTES


@dataclass(frozen=True)
class Problem:
    url: str
    error: str
    message: str

    def __str__(self) -> str:
        return f"{self.url}: {self.error}: {self.message}"


@dataclass
class ImportReport:
    added: int = 0
    known: int = 0
    refused: int = 0
    errors: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class Health:
    url: str
    title: str | None
    state: str
    entries: int | None
    last_success: datetime | None
    next_poll: datetime | None
    failures: int
    error: str | None
    message: str | None
    full_text: bool


def import_opml(connection: Connection, path: Path, full_text: bool | None) -> ImportReport:
    outlines, report = _outlines(path), ImportReport()
    with connection.transaction():
        for url, title, folder in outlines:
            try:
                _, new = feeds.subscribe(connection, readings(url)[0], (), full_text, title, folder)
            except FeedError as error:
                report.refused += 1
                report.errors.append(Problem(shown_as_typed(url), error.fault, str(error)))
            else:
                report.added += new
                report.known += not new
    return report


def export_opml(connection: Connection, path: Path | None, tell: Tell) -> tuple[bytes, int]:
    """The file's bytes, and the number of feeds in it. A key in an address's query stays, so the file is private."""
    listed = feeds.subscriptions(connection)
    written = opml.write_opml(opml.Subscription(feed.url, feed.title, feed.folder) for feed in listed)
    if logins := sum(bool(feed.login) for feed in listed):
        tell(f"Logins are not exported. Feeds that have one: {logins:,}.")
    if path:
        try:
            path.touch(0o600)
            path.write_bytes(written)
        except OSError as error:
            raise BadInputError(f"{path} cannot be written: {error.strerror}. Name another file.") from error
    return written, len(listed)


def health(connection: Connection) -> list[Health]:
    return [_health(connection, feed) for feed in feeds.subscriptions(connection)]


def unsubscribe(connection: Connection, typed: Sequence[str]) -> list[str]:
    found = named(connection, typed)
    feeds.remove(connection, found)
    return [shown(feed.url) for feed in found]


def named(connection: Connection, typed: Sequence[str]) -> list[Subscription]:
    """By any address that the user has given for it, or as it is listed."""
    return list({feed.id: feed for feed in (_named(connection, address) for address in typed)}.values())


def _named(connection: Connection, typed: str) -> Subscription:
    try:
        urls = [given.url for given in readings(typed)]
    except FeedError:
        urls = []
    found = [feed for url in urls if (feed := feeds.known_as(connection, url)) and feed.subscribed][:1]
    found = found or [feed for feed in feeds.subscriptions(connection) if shown(feed.url) in urls]
    if not found:
        raise BadInputError(f"{shown_as_typed(typed)} is not a subscription. `kvarn feeds list` shows them.")
    if len(found) > 1:
        raise BadInputError(f"{shown_as_typed(typed)} stands for {len(found)} feeds. Give the address with its key.")
    return found[0]


def _outlines(path: Path) -> list[opml.Subscription]:
    try:
        with path.open("rb") as file:
            return opml.read_opml(file.read(MAX_FEED_BYTES + 1))
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}.") from error
    except BadInputError as error:
        raise BadInputError(f"{path} {error}.") from error


def _health(connection: Connection, feed: Subscription) -> Health:
    now = datetime.now(UTC)
    pause = max(now, feed.not_before or now, feeds.paused_until(connection, host_of(feed.url), feed.url) or now)
    states = {
        "gone": feed.gone,
        "waiting": pause > now,
        "failing": feed.failures,
        "faulty": feed.error,
        "ok": feed.succeeded_at,
    }
    return Health(
        url=shown(feed.url),
        title=feed.title,
        state=next(filter(states.get, states), "new"),
        entries=feed.entries,
        last_success=feed.succeeded_at,
        next_poll=feed.next_poll_at and max(feed.next_poll_at, pause),
        failures=feed.failures,
        error=feed.error,
        message=feed.message,
        full_text=feed.full_text,
    )
