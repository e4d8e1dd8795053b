"""Subscriptions to feeds: their addresses, their positions, and who is polling them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from schemas.feeds import Address, Subscription
from store import arrivals
from store.database import Connection, named_sql, storable

queries = named_sql("feeds")

HEAD_START = timedelta(minutes=1)  # for the command that has added a feed, before the collector takes it


def subscriptions(connection: Connection) -> list[Subscription]:
    return _read(connection, [id for (id,) in queries.subscribed(connection)])


def due(connection: Connection) -> list[Subscription]:
    ids = [id for (id,) in queries.due(connection)]
    return _read(connection, ids) if ids else []


def subscription(connection: Connection, id: int | None) -> Subscription | None:
    return next(iter(_read(connection, [id])), None) if id else None


def known_as(connection: Connection, address: str) -> Subscription | None:
    """Also a feed that has been removed."""
    return subscription(connection, queries.known_as(connection, address=address))


def subscribe(
    connection: Connection,
    given: Address,
    trail: Sequence[str] = (),
    full_text: bool | None = None,
    title: str | None = None,
    folder: str | None = None,
) -> tuple[Subscription, bool]:
    """The feed, and whether it is new. `trail` runs from where the feed was found to where it has moved for good."""
    trail = trail or [given.url]
    with connection.transaction():
        queries.hold_addresses(connection)
        known = next(filter(None, (known_as(connection, url) for url in reversed(trail))), None)
        about = {
            "origin": given.access.origin,
            "title": title and storable(title),
            "folder": folder and storable(folder),
        }
        id = known.id if known else queries.add(connection, identity=trail[0], url=trail[-1], **about)
        queries.add_addresses(connection, id=id, addresses=[trail[0], given.url])
        queries.grant_access(connection, id=id, **given.access._asdict())
        queries.subscribe(connection, id=id, delay=HEAD_START)
        if full_text is not None:
            queries.choose_full_text(connection, id=id, full_text=full_text)
        return _read(connection, [id])[0], not (known and known.subscribed)


def remove(connection: Connection, feeds: Sequence[Subscription]) -> None:
    queries.remove(connection, ids=[feed.id for feed in feeds])


def move(connection: Connection, feed: Subscription, url: str) -> bool:
    """Two subscriptions that meet at one address become one. False if `feed` is the one that gives way."""
    with connection.transaction():
        queries.hold_addresses(connection)
        if (other := known_as(connection, url)) and other.id != feed.id:
            if not feed.succeeded_at or (other.succeeded_at and other.subscribed):
                queries.merge(connection, dropped=feed.id, kept=other.id)
                queries.subscribe(connection, id=other.id, delay=timedelta())
                return False
            queries.merge(connection, dropped=other.id, kept=feed.id)
        queries.move(connection, id=feed.id, url=url)
    return True


def become_poller(connection: Connection) -> None:
    queries.become_poller(connection)


def claim(connection: Connection, feed: Subscription) -> bool:
    """A claim is a lock of this connection. It ends with the process, and whoever has lost it can write nothing."""
    return bool(queries.claim(connection, id=feed.id))


def release(connection: Connection, feed: Subscription) -> None:
    queries.release(connection, id=feed.id)


def memory(connection: Connection, feed: Subscription) -> bytes:
    return bytes(queries.memory(connection, id=feed.id) or b"")


def erased(connection: Connection, document_ids: list[str]) -> set[str]:
    return {id for id, _ in arrivals.queries.erased_at(connection, ids=document_ids)}


def stored_whole(connection: Connection, document_ids: list[str]) -> set[str]:
    return {id for (id,) in queries.stored_whole(connection, ids=document_ids)}


def advance(connection: Connection, feed: Subscription, memory: bytes | None = None) -> None:
    queries.advance(connection, **_columns(feed), memory=memory)


def note_poll(connection: Connection, feed: Subscription) -> None:
    queries.note_poll(connection, **_columns(feed))


def pause(connection: Connection, host: str, address: str, not_before: datetime) -> None:
    queries.pause(connection, host=host, address=address, not_before=not_before)


def paused_until(connection: Connection, host: str, address: str) -> datetime | None:
    not_before: datetime | None = queries.paused_until(connection, host=host, address=address)
    return not_before


def _read(connection: Connection, ids: list[int]) -> list[Subscription]:
    return [Subscription(*row) for row in queries.read(connection, ids=ids)]


def _columns(feed: Subscription) -> dict[str, Any]:
    return {name: storable(value) if isinstance(value, str) else value for name, value in vars(feed).items()}
