"""Each receiver's queue of openings and resolutions. A row leaves it only once the receiver has taken it."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

from schemas.alerts import Receiver, StoredAlert, Undelivered
from store.database import Connection, named_sql, storable

queries = named_sql("deliveries")

TURN_SECONDS = 60
MOST_IN_A_TURN = 1000


def enrol(connection: Connection, receiver: Receiver) -> None:
    """A new receiver is owed what is open."""
    if not queries.is_enrolled(connection, id=receiver.id):
        with connection.transaction():
            queries.hold_alerts(connection)
            queries.enrol(connection, **asdict(receiver), replaced=[])


def enrol_only(connection: Connection, receivers: Collection[Receiver]) -> None:
    """A new one also inherits the queue of one that it replaces, so correcting a password loses nothing."""
    with connection.transaction():
        queries.hold_alerts(connection)
        others = [id for (id,) in queries.other_receivers(connection, ids=[receiver.id for receiver in receivers])]
        for receiver in receivers:
            queries.enrol(connection, **asdict(receiver), replaced=others)
        queries.dismiss(connection, ids=others)


def take_turn(connection: Connection, receiver: Receiver, paced: bool) -> list[StoredAlert]:
    """What to send now, in order. Nobody else gets any until the turn is ended or `TURN_SECONDS` have passed."""
    if not queries.take_turn(connection, id=receiver.id, paced=paced, seconds=TURN_SECONDS):
        return []
    return [StoredAlert(**row) for (row,) in queries.owed(connection, id=receiver.id, limit=MOST_IN_A_TURN)]


def end_turn(connection: Connection, receiver: Receiver, sent: Sequence[StoredAlert]) -> None:
    with connection.transaction():
        queries.delivered(connection, id=receiver.id)
        strike(connection, [receiver.id], sent)


def fail_turn(connection: Connection, receiver: Receiver, problem: str) -> None:
    """Each pause is half as long again as the last."""
    queries.failed(connection, id=receiver.id, problem=storable(problem))


def strike(connection: Connection, receiver_ids: Collection[str], news: Sequence[StoredAlert]) -> None:
    alerts, resolutions = [alert.id for alert in news], [alert.resolved_at is not None for alert in news]
    queries.strike(connection, receivers=list(receiver_ids), alerts=alerts, resolutions=resolutions)


def undelivered(connection: Connection) -> list[Undelivered]:
    return [Undelivered(*row) for row in queries.undelivered(connection)]
