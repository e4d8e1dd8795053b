"""Alerts. One is open for each check and subject at most, however often its cause is seen.

The statement that opens or resolves one also queues the news for every receiver.
"""

import re
from collections.abc import Collection
from datetime import datetime

from schemas.alerts import Alert, StoredAlert
from store.database import Connection, named_sql, storable

queries = named_sql("alerts")

MAX_CHARACTERS = 10_000  # one that is too large for a receiver would hold up all that follow


def open_alert(connection: Connection, alert: Alert) -> None:
    """One that is open already gets the newer message, and no one is told again."""
    texts = {"subject": _kept(alert.subject), "message": _kept(alert.message)}
    queries.open(connection, check_name=alert.check_name, opened_at=alert.opened_at, **texts)


def resolve_alerts(
    connection: Connection, check_name: str, subjects: Collection[str], at: datetime | None = None
) -> None:
    queries.resolve(connection, check_name=check_name, subjects=list(map(_kept, subjects)), resolved_at=at)


def open_subjects(connection: Connection, check_name: str) -> set[str]:
    return {subject for (subject,) in queries.open_subjects(connection, check_name=check_name)}


def settle_alerts(connection: Connection, check_name: str, found: Collection[Alert]) -> None:
    """`found` is all that the check objects to now. Its other alerts are resolved."""
    with connection.transaction():
        gone = open_subjects(connection, check_name) - {_kept(alert.subject) for alert in found}
        resolve_alerts(connection, check_name, gone)
        for alert in found:
            open_alert(connection, alert)


def list_alerts(connection: Connection, resolved_too: bool = False, limit: int | None = None) -> list[StoredAlert]:
    """The open ones first, and the newest first among each."""
    return [StoredAlert(**row) for (row,) in queries.alerts(connection, resolved_too=resolved_too, limit=limit)]


def count_open(connection: Connection) -> int:
    return int(queries.count_open(connection))


def long_silent(connection: Connection, services: Collection[str], seconds: float) -> dict[str, datetime]:
    """The last beat of each of these services that has had `seconds` to beat again."""
    return dict(queries.long_silent(connection, services=list(services), seconds=seconds))


def erase_mentions(connection: Connection, ids: Collection[str]) -> None:
    """An alert about one of these documents goes, and any other loses their ids."""
    for number, message, named in list(queries.mentioning(connection, ids=list(ids))):
        whole_id = rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(named, reverse=True)))})(?![-./:]?\w)"
        queries.reword(connection, id=number, message=re.sub(whole_id, "(erased)", message))


def _kept(text: str) -> str:
    text = storable(text)
    return text if len(text) <= MAX_CHARACTERS else f"{text[: MAX_CHARACTERS - 1]}…"
