"""What an operator does with alerts: reads them, and closes those whose cause Kvarn cannot see go."""

from collections.abc import Collection

from ops.alerts.watch import notice_silence
from schemas.alerts import StoredAlert, Undelivered
from schemas.errors import BadInputError
from schemas.settings import Settings
from store.alerts import list_alerts, resolve_alerts
from store.database import connect
from store.deliveries import undelivered


def current_alerts(settings: Settings, resolved_too: bool) -> tuple[list[StoredAlert], list[Undelivered]]:
    with connect(settings.database_url) as connection:
        notice_silence(connection)
        return list_alerts(connection, resolved_too), undelivered(connection)


def resolve_by_hand(settings: Settings, wanted: Collection[str]) -> list[StoredAlert]:
    """Each is an alert's number, or a check's name for all of its alerts. One that matches none stops them all."""
    with connect(settings.database_url) as connection, connection.transaction():
        chosen = [alert for alert in list_alerts(connection) if not _names(alert).isdisjoint(wanted)]
        if unknown := set(wanted).difference(*map(_names, chosen)):
            raise BadInputError(
                f"No open alert has the number or check {', '.join(sorted(unknown))}, so none was resolved. "
                "`kvarn alerts` lists them."
            )
        for alert in chosen:
            resolve_alerts(connection, alert.check_name, [alert.subject])
    return chosen


def _names(alert: StoredAlert) -> set[str]:
    return {str(alert.id), alert.check_name}
