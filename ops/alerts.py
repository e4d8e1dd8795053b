"""An alert is a file under the home until Kafka has confirmed it, so it arrives at least once."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from pydantic import ValidationError

from ops.stack.layout import Layout, private_folder, write_private
from ops.stack.record import running
from schemas.alerts import Alert
from schemas.settings import Settings
from streams.alerts import send_alerts


def raise_alert(settings: Settings, alert: Alert) -> None:
    """Starts no stack. With no Kafka at hand, the next start sends it."""
    file = private_folder(settings.home, "alerts") / f"{alert.opened_at:%Y%m%dT%H%M%S%f}-{uuid4().hex}.json"
    write_private(file, alert.model_dump_json())
    record = running(Layout(settings.home, settings.cache))
    send_kept_alerts(record.settings(settings) if record else settings)


def send_kept_alerts(settings: Settings) -> None:
    kept: dict[Path, Alert] = {}
    for file in sorted(settings.home.glob("alerts/*.json")):
        with suppress(OSError, ValidationError):  # another command may just have sent it
            kept[file] = Alert.model_validate_json(file.read_bytes())
    if kept and settings.kafka_bootstrap:
        send_alerts(settings, kept, lambda file: file.unlink(missing_ok=True))
