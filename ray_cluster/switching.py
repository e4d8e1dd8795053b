"""The end of a reprocessing that has built the vectors of another embedding model."""

from uuid import UUID

from jobs.stories import sketching
from schemas.ledger import Priority
from store import stale, switching
from store.database import Connection
from store.vectors import active_embedding


def finish_switch(connection: Connection, run: UUID) -> bool:
    """False means: call again when the run has no work left. A failed check raises, and the old model stays in use.

    After the switch the articles' sketches are made again, from the vectors that are stored.
    """
    if not switching.advance(connection, run):
        return False
    if active := active_embedding(connection):
        stale.queue_stale(connection, stale.sketches(sketching.recipe(active)), run, Priority.REPROCESS)
    return True
