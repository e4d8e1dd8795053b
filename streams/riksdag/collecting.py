"""The collector's part: a round of following whenever one is due."""

import logging
import threading
from contextlib import closing, suppress

from schemas.settings import Settings
from store import riksdag as store
from store.database import Connection, connect
from streams.delivery import Delivery

log = logging.getLogger(__name__)

GLANCE_SECONDS = 15


def collect(settings: Settings, stop: threading.Event) -> None:
    """Contacts nothing until `kvarn riksdag follow` has turned following on."""
    while not stop.is_set():
        with connect(settings.database_url) as connection:
            if store.round_is_due(connection, settings.riksdag_minutes) and store.try_turn(connection):
                _do_round(settings, connection, stop)
        stop.wait(min(GLANCE_SECONDS, 60 * settings.riksdag_minutes))


def _do_round(settings: Settings, connection: Connection, stop: threading.Event) -> None:
    from streams.riksdag.client import Client, StoppedError
    from streams.riksdag.following import Round

    def is_wanted() -> bool:
        return store.following(connection).url == settings.riksdag_url

    if is_wanted():
        with suppress(StoppedError), closing(Client(settings, stop)) as client:
            Round(Delivery(settings, connection, log.warning), client, log.debug).run(is_wanted)
    else:
        problem = (
            f"The collector's riksdag_url is {settings.riksdag_url}, and following was turned on for another. "
            "Start the stack with the right one, and run `kvarn riksdag follow`."
        )
        store.finish_round(connection, [problem])
    for problem in store.following(connection).problems:
        log.warning("Riksdag: %s", problem)
