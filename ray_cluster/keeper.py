"""What every worker does beside its work: it renews its leases, reclaims those of the dead, and listens for news."""

import logging
import math
import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from schemas.errors import UnavailableError
from store import ledger
from store.database import Connection, connect
from store.stalls import Stalls

log = logging.getLogger(__name__)

ROUND_SECONDS = 2.0
# After Postgres or the machine has been away or frozen, every lease has run out. The living get time to renew theirs.
RESPITE_SECONDS = 3 * ROUND_SECONDS


class Keeper:
    def __init__(self, database_url: str | None, *steps: str, overhear: Callable[[str], None] = lambda _: None) -> None:
        self.stopped = threading.Event()
        self._url, self._steps, self._overhear = database_url, steps, overhear
        self._held_since: dict[UUID, float] = {}

    @contextmanager
    def holding(self, leases: Collection[UUID]) -> Iterator[None]:
        self._held_since.update(dict.fromkeys(leases, time.monotonic()))
        try:
            yield
        finally:
            for lease in leases:
                del self._held_since[lease]

    def longest_held(self) -> float:
        now = time.monotonic()
        return now - min(self._held_since.copy().values(), default=now)

    def keep(self, connection: Connection, each_round: Callable[[Connection], None], wake: Callable[[], None]) -> None:
        """Calls `wake` when there may be work: on news, and after every round."""
        next_round = renewed_at = reclaim_from = -math.inf
        stalls = Stalls()
        while not self.stopped.is_set():
            if time.monotonic() >= next_round:
                next_round = time.monotonic() + ROUND_SECONDS
                ledger.renew(connection, self._held_since.copy())
                if (now := time.monotonic()) - renewed_at > RESPITE_SECONDS:
                    reclaim_from = now + RESPITE_SECONDS
                renewed_at = now
                if now > reclaim_from:
                    stalls.end(connection)
                    ledger.reclaim(connection)
                each_round(connection)
            ledger.wait_for_news(connection, self._steps, max(0, next_round - time.monotonic()), self._overhear)
            wake()

    def through_outages(self, duty: Callable[..., None], *arguments: object) -> None:
        """Does the duty on a connection, and again on a new one for as long as Postgres keeps dropping it."""
        try:
            while not self.stopped.is_set():
                try:
                    with connect(self._url) as connection:
                        return duty(connection, *arguments)
                except UnavailableError as error:
                    log.warning("Work waits: %s", error)
                    self.stopped.wait(1)
        except BaseException:
            self.stopped.set()
            raise


def account_of(error: Exception) -> str:
    """For the ledger, which an erasure reaches. The log gets only the type, since the text may quote a document."""
    log.error("Work broke with %s", type(error).__name__)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.name} ({Path(frame.filename).name}:{frame.lineno}): {str(error)[:500]}"
