"""What has failed, and trying it again."""

from collections.abc import Sequence
from uuid import UUID

from schemas.ledger import Failure, Place, Priority, Record
from store import ledger
from store.arrivals import accept, hold_intake
from store.database import Connection, named_sql, storable
from store.erasure import erase
from store.rejections import rejection_numbers
from store.tallies import Tallies

queries = named_sql("failures")


def failures(
    connection: Connection, run: UUID | None = None, offset: int = 0, limit: int | None = None
) -> list[Failure]:
    """All failures, or those that befell one run's events after Kafka had confirmed them."""
    return [Failure(*row) for row in queries.failures(connection, run=run, offset=offset, limit=limit)]


def retry(connection: Connection, ids: Sequence[str] = ()) -> list[Failure]:
    """Queues the named failures again, or all of them, and returns those queued. Unreadable input stays as it is."""
    before = failures(connection)
    named = list(map(storable, ids)) or None
    queued = ledger.retry(connection, named)
    for (number,) in list(queries.rejected_events(connection, numbers=named and rejection_numbers(named))):
        if _accept_again(connection, number):
            queued.add(f"rejected:{number}")
    return [failure for failure in before if failure.id in queued]


def discard_rejections(connection: Connection) -> list[Failure]:
    rejected = [failure for failure in failures(connection) if failure.origin is not None]
    erase(connection, [failure.id for failure in rejected])
    return rejected


def _accept_again(connection: Connection, number: int) -> bool:
    """The event keeps its first place in Kafka, so it cannot overtake an edit that came after it."""
    with connection.transaction() as transaction:
        hold_intake(connection)
        if row := queries.take_rejected_event(connection, number=number):
            origin, key, value, run, *place = row
            record = Record(origin, key, value, Place(*place), run, Priority.BACKFILL)
            if not accept(connection, [record]):
                counted_twice = Tallies()
                counted_twice.add(run, accepted=-1)
                counted_twice.write(connection)
                return True
        transaction.force_rollback = True
    return False
