"""What a service does in threads beside its own work."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ops.alerts.courier import deliver
from ops.alerts.watch import watch_services
from schemas.errors import KvarnError, UnavailableError
from schemas.settings import Settings
from store.database import connect
from store.heartbeats import beat

log = logging.getLogger(__name__)

Duty = Callable[[Settings, threading.Event], None]

# Both the collector and the monitor have these, so that either's death is told. They go on while Postgres is away.
VIGILS: dict[str, Duty] = {"courier": deliver, "watch": watch_services}
PAUSE_SECONDS, GRACE_SECONDS = 10, 1


@contextmanager
def running(duties: dict[str, Duty], settings: Settings) -> Iterator[None]:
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


def _keep_running(name: str, duty: Duty, settings: Settings, over: threading.Event) -> None:
    while not over.is_set():
        try:
            duty(settings, over)
            return
        except Exception as error:  # a flaw in one duty must not stop the others
            log.warning("%s starts again: %s", name, error, exc_info=not isinstance(error, KvarnError))
            with suppress(UnavailableError), connect(settings.database_url) as connection:
                beat(connection, name, f"it starts again after {type(error).__name__}: see `kvarn logs`")
            over.wait(PAUSE_SECONDS)
