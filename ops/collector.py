"""The `collector` service: does what Kvarn does by itself. Of several, one at a time fetches and keeps the schedule."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ops import drop_folder
from ops.alerts.courier import deliver
from ops.alerts.watch import watch_services
from ops.nightly.schedule import keep_schedule
from schemas.errors import KvarnError, UnavailableError
from schemas.settings import Settings
from store.database import Connection, connect
from store.heartbeats import beat, take_post
from streams.feeds import collecting as feeds
from streams.riksdag import collecting as riksdag

log = logging.getLogger(__name__)

Duty = Callable[[Settings, threading.Event], None]

DUTIES: dict[str, Duty] = {
    "feeds": feeds.collect,
    "riksdag": riksdag.collect,
    "drop folder": drop_folder.collect,
    "nightly": keep_schedule,
}
# Every instance has these, and goes on with them while Postgres is away.
VIGILS: dict[str, Duty] = {"courier": deliver, "watch": watch_services}
BEAT_SECONDS, PAUSE_SECONDS, GRACE_SECONDS = 3, 10, 1


def serve(settings: Settings, stop: threading.Event) -> None:
    with _running(VIGILS, settings):
        while not stop.is_set():
            try:
                _hold_post(settings, stop)
            except UnavailableError as error:
                log.warning("Collection waits: %s", error)
                stop.wait(1)


def _hold_post(settings: Settings, stop: threading.Event) -> None:
    """The duties stop when the connection is lost, and the post with it."""
    with connect(settings.database_url) as connection:
        _beat_until(connection, stop, lambda: take_post(connection, "collector"))
        if not stop.is_set():
            with _running(DUTIES, settings):
                _beat_until(connection, stop, lambda: False)


@contextmanager
def _running(duties: dict[str, Duty], settings: Settings) -> Iterator[None]:
    """At the end, one that waits for a server is left."""
    over = threading.Event()
    threads = [
        threading.Thread(target=_keep_running, args=(name, duty, settings, over), daemon=True)
        for name, duty in duties.items()
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        over.set()
        deadline = time.monotonic() + GRACE_SECONDS
        for thread in threads:
            thread.join(deadline - time.monotonic())


def _beat_until(connection: Connection, stop: threading.Event, done: Callable[[], bool]) -> None:
    beat(connection, "collector")
    while not (done() or stop.wait(BEAT_SECONDS)):
        beat(connection, "collector")


def _keep_running(name: str, duty: Duty, settings: Settings, over: threading.Event) -> None:
    while not over.is_set():
        try:
            duty(settings, over)
            return
        except Exception as error:  # a flaw in one duty must not stop the others
            log.warning("%s starts again: %s", name, error, exc_info=not isinstance(error, KvarnError))
            with suppress(UnavailableError), connect(settings.database_url) as connection:
                beat(connection, name, f"it starts again after {type(error).__name__}: see `kvarn logs collector`")
            over.wait(PAUSE_SECONDS)
