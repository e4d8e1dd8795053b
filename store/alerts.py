"""Alerts. One is open for each check and subject at most, however often its cause is seen."""

from collections.abc import Collection

from schemas.alerts import Alert
from store.database import Connection, named_sql, storable

queries = named_sql("alerts")


def open_alert(connection: Connection, alert: Alert) -> None:
    """One that is open already gets the newer message, and no one is told again."""
    texts = {"subject": storable(alert.subject), "message": storable(alert.message)}
    queries.open(connection, check_name=alert.check_name, opened_at=alert.opened_at, **texts)


def resolve_alerts(connection: Connection, check_name: str, subjects: Collection[str]) -> None:
    queries.resolve(connection, check_name=check_name, subjects=list(map(storable, subjects)))


def open_subjects(connection: Connection, check_name: str) -> set[str]:
    return {subject for (subject,) in queries.open_subjects(connection, check_name=check_name)}


def settle_alerts(connection: Connection, check_name: str, found: Collection[Alert]) -> None:
    """`found` is all that the check objects to now. Its other alerts are resolved."""
    with connection.transaction():
        gone = open_subjects(connection, check_name) - {storable(alert.subject) for alert in found}
        resolve_alerts(connection, check_name, gone)
        for alert in found:
            open_alert(connection, alert)
