"""Carries each receiver's queue to it, in a thread of its own. Any number of couriers may run.

A turn is taken, the message sent, and only then are its rows struck. After a crash in between, the turn runs out and
the message goes again.
"""

import logging
import threading

from ops.alerts.receivers import Channel, channels
from schemas.errors import KvarnError, UnavailableError
from schemas.settings import Settings
from store.database import Connection, connect
from store.deliveries import end_turn, enrol, enrol_only, fail_turn, take_turn

log = logging.getLogger(__name__)

ROUND_SECONDS = 1.0


def deliver(settings: Settings, stop: threading.Event) -> None:
    """Outlasts Postgres being away. At `stop`, a message that hangs is left."""
    all_channels = channels(settings)
    while not stop.is_set():
        try:
            with connect(settings.database_url) as connection:
                enrol_only(connection, [channel.receiver for channel in all_channels])
        except UnavailableError:
            stop.wait(ROUND_SECONDS)
        else:
            for channel in all_channels:
                threading.Thread(target=_serve, args=(settings, channel, stop), daemon=True).start()
            stop.wait()


def carry(connection: Connection, channel: Channel) -> None:
    """One message, if any is due and no other courier is at it."""
    receiver = channel.receiver
    enrol(connection, receiver)  # an instance with other settings may have dismissed it
    if news := take_turn(connection, receiver, channel.paced):
        try:
            told = channel.send(news)
        except KvarnError as error:
            log.warning("Alerts wait for %s. %s", receiver.name, error)
            fail_turn(connection, receiver, str(error))
        else:
            end_turn(connection, receiver, news[:told])


def _serve(settings: Settings, channel: Channel, stop: threading.Event) -> None:
    while not stop.is_set():
        try:
            with connect(settings.database_url) as connection:
                while not stop.is_set():
                    carry(connection, channel)
                    stop.wait(ROUND_SECONDS)
        except Exception as error:  # noqa: BLE001  # nothing may end the thread, and the error's text may hold a secret
            if not isinstance(error, UnavailableError):
                log.warning("The courier for %s starts again after %s.", channel.receiver.name, type(error).__name__)
            stop.wait(ROUND_SECONDS)
