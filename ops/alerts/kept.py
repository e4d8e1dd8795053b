"""`kvarn migrate` needs no stack, so its alerts and receipts are files under the home until Postgres has them."""

from contextlib import suppress
from uuid import uuid4

import psycopg
from pydantic import ValidationError

from ops.alerts.receivers import KAFKA
from ops.migration.receipts import Receipt, now, receipts
from ops.stack.layout import Layout, private_folder, write_private
from ops.stack.record import running
from schemas.alerts import Alert
from schemas.errors import KvarnError
from schemas.receipts import ReceiptSummary
from schemas.settings import Settings
from store.alerts import open_alert, resolve_alerts
from store.database import Connection, connect
from store.deliveries import enrol
from store.heartbeats import heartbeats
from store.receipts import record_receipts
from streams.alerts import send_alerts

OWN_STORE = "Kvarn's store"
KAFKA_SECONDS = 2


def report_migration(settings: Settings, receipt: Receipt) -> None:
    """Starts no stack, and gives up within seconds. Where no courier runs, a user's own Kafka is told directly."""
    news = [_refusal(receipt)] if receipt.outcome.refused else _resolutions(settings, receipt)
    for alert in news:
        file = private_folder(settings.home, "alerts") / f"{now():%Y%m%dT%H%M%S%f}-{uuid4().hex}.json"
        write_private(file, alert.model_dump_json())
    record = running(Layout(settings.home, settings.cache))
    settings = record.settings(settings) if record else settings
    if not send_kept_alerts(settings) and receipt.outcome.refused and settings.kafka_bootstrap:
        with suppress(KvarnError):
            send_alerts(settings, news, KAFKA_SECONDS)


def send_kept_alerts(settings: Settings) -> bool:
    """Returns whether a courier will take them on. A store that is away, closed or out of date leaves them kept."""
    with suppress(KvarnError, psycopg.Error), connect(settings.database_url) as connection:
        _record_receipts(settings, connection)
        record_kept_alerts(settings, connection)
        return any(beat.fresh for name, beat in heartbeats(connection).items() if name in ("collector", "monitor"))
    return False


def record_kept_alerts(settings: Settings, connection: Connection) -> None:
    """In their order, each deleted once it is committed."""
    files = sorted(settings.home.glob("alerts/*.json"))
    if files:
        enrol(connection, KAFKA)  # the topic is owed even one that was resolved before the first start
        _record_receipts(settings, connection)
    for file in files:
        with suppress(OSError, ValidationError):  # another process may just have recorded it
            alert = Alert.model_validate_json(file.read_bytes())
            if alert.resolved_at:
                resolve_alerts(connection, alert.check_name, [alert.subject], alert.resolved_at)
            else:
                open_alert(connection, alert)
            file.unlink()


def _record_receipts(settings: Settings, connection: Connection) -> None:
    record_receipts(connection, [ReceiptSummary.model_validate(one.flat()) for one in receipts(settings.home)])


def _refusal(receipt: Receipt) -> Alert:
    message = (
        f"{receipt.outcome.refused} See `kvarn migrate history {receipt.id}`. Once that is put right, run the "
        "migration again; if you give it up, close this with `kvarn alerts resolve`."
    )
    return Alert(check_name="migration", subject=_subject(receipt), message=message)


def _resolutions(settings: Settings, receipt: Receipt) -> list[Alert]:
    """Once the store has moved, it does not matter where earlier tries were to take it."""
    tries = [one for one in receipts(settings.home) if one.subject == receipt.subject == OWN_STORE]
    subjects = set(map(_subject, [receipt, *tries]))
    return [Alert(check_name="migration", subject=subject, message="", resolved_at=now()) for subject in subjects]


def _subject(receipt: Receipt) -> str:
    return f"{receipt.subject} from {receipt.source} to {receipt.destination}"
