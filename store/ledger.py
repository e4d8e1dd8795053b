"""Leases: who may do a piece of work, for how long, and what happens when they do not finish it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from schemas.ledger import EMBED, PREPARE, NewWork, Priority, Work
from store.database import Connection, copy_rows, named_sql, storable

queries = named_sql("ledger")

LEASE_TIME = timedelta(seconds=15)
ATTEMPTS_ALONE, ATTEMPTS_IN_COMPANY = 3, 6
SILENCES_PER_ATTEMPT = 4
FIRST_DELAY = timedelta(seconds=3)
SILENCE = "its worker stopped answering"


@dataclass(frozen=True)
class Appetite:
    """What one batch may take. It has one priority, and always room for one piece of work."""

    budget: int = 2**31 - 1
    count: int = 256
    priority: Priority = Priority.REPROCESS
    largest: int = 2**31 - 1
    suspect: bool = False


@dataclass(frozen=True)
class Finished:
    """Who waited for a piece of work, the one that caused it first. What follows from it takes both fields over."""

    runs: list[UUID]
    priority: int


def add(connection: Connection, work: Collection[NewWork]) -> None:
    if work:
        types = ("text", "int4", "text", "int2", "int4", "uuid[]")
        copy_rows(connection, "work", dict(zip(NewWork._fields, types, strict=True)), work)
    for step in {piece.step for piece in work}:
        announce(connection, step)


def lease(connection: Connection, step: str, worker: UUID, appetite: Appetite) -> list[Work]:
    return [
        Work(*row) for row in queries.lease(connection, step=step, worker=worker, time=LEASE_TIME, **vars(appetite))
    ]


def leases_of(work: Iterable[Work]) -> list[UUID]:
    return [piece.lease for piece in work]


def renew(connection: Connection, leases: Collection[UUID]) -> None:
    queries.renew(connection, leases=list(leases), time=LEASE_TIME)


def release(connection: Connection, holders: Collection[UUID], delay: float = 0) -> None:
    """Hands back what these leases or workers hold, at no cost to it: the fault was not the document's."""
    queries.release(connection, holders=list(holders), delay=timedelta(seconds=delay))


def blame(connection: Connection, holders: Collection[UUID], reason: str) -> None:
    """Takes back what broken leases or crashed workers hold.

    Work that shared a process may be innocent. Preparing is quick, so it becomes a suspect and runs alone, and only
    those attempts count. Work that waits on a model would take hours that way. It returns after a random and growing
    delay, in other company each time, so that only the culprit uses up its attempts.
    """
    _take_back(connection, list(holders), reason, crashed=True)


def reclaim(connection: Connection, holders: Collection[UUID] | None = None, reason: str = SILENCE) -> None:
    """Takes back what lost workers hold, or with None all expired leases.

    The cause is nearly always a node, a driver or a freeze. But a document can take its whole node down, so every few
    silences count as one crash.
    """
    _take_back(connection, None if holders is None else list(holders), reason, crashed=False)


def _take_back(connection: Connection, holders: list[UUID] | None, reason: str, crashed: bool) -> None:
    queries.take_back(
        connection,
        holders=holders,
        reason=storable(reason),
        crashed=crashed,
        silences=SILENCES_PER_ATTEMPT,
        quick_steps=[PREPARE, EMBED],
        alone=ATTEMPTS_ALONE,
        in_company=ATTEMPTS_IN_COMPANY,
        delay=FIRST_DELAY,
    )


def fail(connection: Connection, work: Work, reason: str) -> None:
    queries.fail(connection, id=work.id, lease=work.lease, reason=storable(reason))


def retry(
    connection: Connection, ids: list[str] | None = None, pack: str | None = None, run: UUID | None = None
) -> set[str]:
    """Queues failed work again, and returns its documents. A `run` takes over other runs', and leaves its own."""
    queued = list(queries.retry(connection, ids=ids, pack=pack, run=run))
    for step in {step for _, step in queued}:
        announce(connection, step)
    return {id for id, _ in queued}


def lock_documents(connection: Connection, ids: Iterable[str | None]) -> None:
    queries.lock_documents(connection, ids=list(ids))


def finish(connection: Connection, work: Collection[Work]) -> dict[int, Finished]:
    """Removes what is still leased, by id. The caller publishes that and no more, in the same transaction."""
    lock_documents(connection, (piece.document_id for piece in work))
    rows = queries.finish(connection, ids=[piece.id for piece in work], leases=leases_of(work))
    return {id: Finished(runs, priority) for id, runs, priority in rows}


def holds(connection: Connection, work: Work) -> bool:
    """Whether the lease stands. If so, it does until the caller's transaction ends."""
    lock_documents(connection, [work.document_id])
    return bool(queries.holds(connection, id=work.id, lease=work.lease))


def originals(connection: Connection, work: Collection[Work]) -> dict[Work, bytes]:
    """The events behind the work. One that has been erased meanwhile is missing."""
    found = dict(queries.originals(connection, ids=[piece.id for piece in work]))
    return {piece: found[piece.id] for piece in work if piece.id in found}


def has_suspects(connection: Connection, step: str) -> bool:
    return bool(queries.has_suspects(connection, step=step))


def backlog(connection: Connection, step: str, enough: int) -> int:
    """The work that is waiting or running, counted no further than `enough`."""
    return int(queries.backlog(connection, step=step, enough=enough))


def announce(connection: Connection, step: str) -> None:
    queries.announce(connection, step=step)


def wait_for_news(
    connection: Connection, steps: Collection[str], seconds: float, overhear: Callable[[str], None] = lambda _: None
) -> None:
    """Returns when work for one of the steps is announced, or after `seconds`. Other news goes to `overhear`."""
    queries.listen(connection)
    for notice in connection.notifies(timeout=seconds):
        if notice.payload in steps:
            break
        overhear(notice.payload)
