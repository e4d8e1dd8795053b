"""Deletes what has had its time. The nightly run may be off or never get that far, so these are duties of their own."""

import threading
from contextlib import suppress

from schemas.errors import UnavailableError
from schemas.settings import Settings
from store import chats
from store.database import connect
from store.retention import apply_retention, vacuum_ledger

PAUSE_SECONDS = 60
PAUSES_BETWEEN_RETENTIONS = 360


def expire_chats(settings: Settings, stop: threading.Event) -> None:
    while not stop.is_set():
        with suppress(UnavailableError), connect(settings.database_url) as connection:
            chats.expire(connection)
        stop.wait(PAUSE_SECONDS)


def keep_bounds(settings: Settings, stop: threading.Event) -> None:
    """Retention comes first, since a laptop's stack may never run for long."""
    pauses = 0
    while not stop.wait(PAUSE_SECONDS):
        with suppress(UnavailableError), connect(settings.database_url) as connection:
            vacuum_ledger(connection)
            if pauses % PAUSES_BETWEEN_RETENTIONS == 0:
                apply_retention(connection, settings.nightly)
            pauses += 1
