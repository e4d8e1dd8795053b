"""The `collector` service: runs every source that Kvarn fetches from by itself. Of several, one works at a time."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ops import drop_folder
from schemas.errors import KvarnError, UnavailableError
from schemas.settings import Settings
from store.database import Connection, connect
from store.heartbeats import beat, take_post
from streams.feeds import collecting as feeds
from streams.riksdag import collecting as riksdag

log = logging.getLogger(__name__)

Source = Callable[[Settings, threading.Event], None]

SOURCES: dict[str, Source] = {"feeds": feeds.collect, "riksdag": riksdag.collect, "drop folder": drop_folder.collect}
BEAT_SECONDS, PAUSE_SECONDS, GRACE_SECONDS = 3, 10, 1


def serve(settings: Settings, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            with connect(settings.database_url) as connection:
                _beat_until(connection, stop, lambda: take_post(connection, "collector"))
                if not stop.is_set():
                    _collect(settings, connection, stop)
        except UnavailableError as error:
            log.warning("Collection waits: %s", error)
            stop.wait(1)


def _collect(settings: Settings, connection: Connection, stop: threading.Event) -> None:
    """The sources stop when the connection is lost, and the post with it. One that waits for a server is left."""
    over = threading.Event()
    threads = [
        threading.Thread(target=_keep_running, args=(name, source, settings, over), daemon=True)
        for name, source in SOURCES.items()
    ]
    for thread in threads:
        thread.start()
    try:
        _beat_until(connection, stop, lambda: False)
    finally:
        over.set()
        deadline = time.monotonic() + GRACE_SECONDS
        for thread in threads:
            thread.join(deadline - time.monotonic())


def _beat_until(connection: Connection, stop: threading.Event, done: Callable[[], bool]) -> None:
    beat(connection, "collector")
    while not (done() or stop.wait(BEAT_SECONDS)):
        beat(connection, "collector")


def _keep_running(name: str, source: Source, settings: Settings, over: threading.Event) -> None:
    while not over.is_set():
        try:
            source(settings, over)
            return
        except Exception as error:  # a flaw in one source must not stop the others
            log.warning("%s starts again: %s", name, error, exc_info=not isinstance(error, KvarnError))
            with suppress(UnavailableError), connect(settings.database_url) as connection:
                beat(connection, name, f"it starts again after {type(error).__name__}: see `kvarn logs collector`")
            over.wait(PAUSE_SECONDS)
