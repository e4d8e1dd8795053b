"""The `collector` service: runs every source that Kvarn fetches from by itself. Of several, one works at a time."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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
BEAT_SECONDS, PAUSE_SECONDS = 3, 10


def serve(settings: Settings, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            with connect(settings.database_url) as connection:
                _beat_until(connection, stop, lambda: take_post(connection, "collector"))
                _collect(settings, connection, stop)
        except UnavailableError as error:
            log.warning("Collection waits: %s", error)
            stop.wait(1)


def _collect(settings: Settings, connection: Connection, stop: threading.Event) -> None:
    """The post is lost with the connection, so the sources stop with it."""
    over = threading.Event()
    with ThreadPoolExecutor(len(SOURCES)) as threads:
        try:
            for name, source in SOURCES.items() if not stop.is_set() else ():
                threads.submit(_keep_running, name, source, settings, over)
            _beat_until(connection, stop, lambda: False)
        finally:
            over.set()


def _beat_until(connection: Connection, stop: threading.Event, done: Callable[[], bool]) -> None:
    beat(connection, "collector")
    while not (done() or stop.wait(BEAT_SECONDS)):
        beat(connection, "collector")


def _keep_running(name: str, source: Source, settings: Settings, over: threading.Event) -> None:
    while not over.is_set():
        try:
            return source(settings, over)
        except Exception as error:  # a flaw in one source must not stop the others
            log.warning("%s starts again: %s", name, error, exc_info=not isinstance(error, KvarnError))
            with suppress(UnavailableError), connect(settings.database_url) as connection:
                beat(connection, name, f"it starts again after {type(error).__name__}: see `kvarn logs collector`")
            over.wait(PAUSE_SECONDS)
