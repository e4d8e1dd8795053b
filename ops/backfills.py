"""Drops the vector index while it holds up a large backfill, and builds it whenever it is owed and no backfill gains.

docs/architecture.md has the arithmetic behind the figures.
"""

import logging
import threading
import time
from collections import deque
from statistics import fmean

from schemas.errors import UnavailableError
from schemas.ledger import PREPARE
from schemas.results import EmbeddingRecipe
from schemas.settings import Settings
from store import indexing, ledger, vectors
from store.custody import require_open
from store.database import Connection, connect

log = logging.getLogger(__name__)

LARGE = 100_000  # vectors
TIMES_THE_STORE = 3
HELD_UP = 1.0  # of a worker's two lanes
LOOKS, BUSY_SECONDS, IDLE_SECONDS = 30, 0.5, 5
FEW_DOCUMENTS = 100
QUICK = 250  # vectors a second: what one lane inserts into a live index, and half of what one worker can make
PACE_SECONDS = 60


def keep_index(settings: Settings, stop: threading.Event) -> None:
    keeper = IndexKeeper()
    while not stop.is_set():
        try:
            with connect(settings.database_url) as connection:
                while not stop.wait(BUSY_SECONDS if keeper.tend(connection, time.monotonic()) else IDLE_SECONDS):
                    pass
        except UnavailableError as error:
            log.warning("The vector index is not seen to. %s", error)
            stop.wait(IDLE_SECONDS)


class IndexKeeper:
    def __init__(self) -> None:
        self._inserting = deque[float](maxlen=LOOKS)
        self._paced_since: tuple[float, int] | None = None
        self._last_built = 0

    def tend(self, connection: Connection, now: float) -> bool:
        """Returns whether there is work to watch."""
        if not (active := vectors.active_embedding(connection)):
            return False
        if not vectors.has_index(connection, active):
            if not self._backfill_gains(connection, active, now):
                self._build(connection, active)
            return True
        self._paced_since = None
        if (inserting := indexing.inserting(connection, active)) is None:
            self._inserting.clear()
            return False
        self._inserting.append(inserting)
        if len(self._inserting) == LOOKS and fmean(self._inserting) >= HELD_UP:
            self._inserting.clear()
            self._drop_if_worthwhile(connection, active)
        return True

    def _drop_if_worthwhile(self, connection: Connection, active: EmbeddingRecipe) -> None:
        """After a build the store must double first, so that all builds together cost no more than twice the last."""
        stored, coming = indexing.stored(connection, active), indexing.coming(connection)
        if stored < 2 * self._last_built or coming < max(LARGE, TIMES_THE_STORE * stored):
            return
        with indexing.turn(connection) as own:
            if own and stored + coming <= 2 * indexing.fitting(connection, active):
                log.warning("Dropping the vector index, to build it after about %d more vectors", coming)
                indexing.drop(connection, active)

    def _backfill_gains(self, connection: Connection, active: EmbeddingRecipe, now: float) -> bool:
        """It goes on, and more quickly than a live index would let it."""
        if ledger.backlog(connection, PREPARE, FEW_DOCUMENTS) < FEW_DOCUMENTS:
            return False
        stored = indexing.stored(connection, active)
        since, before = self._paced_since = self._paced_since or (now, stored)
        if now - since < PACE_SECONDS:
            return True
        if is_quick := stored - before >= QUICK * (now - since):
            self._paced_since = now, stored
        return is_quick

    def _build(self, connection: Connection, active: EmbeddingRecipe) -> None:
        require_open(connection)
        with indexing.turn(connection) as own:
            if own:
                self._last_built = indexing.stored(connection, active)
                log.warning("Building the index of about %d vectors", self._last_built)
                indexing.build(connection, active)
