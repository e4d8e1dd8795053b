"""The `collector` service: does what Kvarn does by itself. Of several, one at a time fetches and keeps the schedule."""

import logging
import threading
from collections.abc import Callable

from ops import drop_folder
from ops.backfills import keep_index
from ops.duties import VIGILS, Duty, running
from ops.expiry import expire_chats, keep_bounds
from ops.nightly.schedule import keep_schedule
from schemas.errors import UnavailableError
from schemas.settings import Settings
from store.database import Connection, connect
from store.heartbeats import beat, take_post
from streams.feeds import collecting as feeds
from streams.relay import relay
from streams.riksdag import collecting as riksdag

log = logging.getLogger(__name__)

DUTIES: dict[str, Duty] = {
    "feeds": feeds.collect,
    "riksdag": riksdag.collect,
    "drop folder": drop_folder.collect,
    "nightly": keep_schedule,
    "relay": relay,
    "vector index": keep_index,
    "chat expiry": expire_chats,
    "retention": keep_bounds,
}
BEAT_SECONDS = 3


def serve(settings: Settings, stop: threading.Event) -> None:
    with running(VIGILS, settings):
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
            with running(DUTIES, settings):
                _beat_until(connection, stop, lambda: False)


def _beat_until(connection: Connection, stop: threading.Event, done: Callable[[], bool]) -> None:
    beat(connection, "collector")
    while not (done() or stop.wait(BEAT_SECONDS)):
        beat(connection, "collector")
