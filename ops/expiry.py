"""Deletes chats as they pass their seven days. The nightly run may be off, so this is a duty of its own."""

import threading
from contextlib import suppress

from schemas.errors import UnavailableError
from schemas.settings import Settings
from store import chats
from store.database import connect

PAUSE_SECONDS = 60


def expire_chats(settings: Settings, stop: threading.Event) -> None:
    while not stop.is_set():
        with suppress(UnavailableError), connect(settings.database_url) as connection:
            chats.expire(connection)
        stop.wait(PAUSE_SECONDS)
