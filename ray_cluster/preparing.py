"""One leased batch of the step `prepare`: what it reads from the store, and what it writes back."""

from collections.abc import Sequence
from functools import partial

from jobs.embedding.embedder import Embedder
from jobs.preparation import Prepare
from ray_cluster.embedding import embed_ahead
from ray_cluster.riders import RIDERS
from ray_cluster.tender_files import local_copy
from schemas.errors import BadInputError, UnavailableError
from schemas.ledger import Work
from store import ledger
from store.database import Connection
from store.heartbeats import beat
from store.passages import stored_vectors
from store.results import publish

SECONDS_BETWEEN_FETCHES = 5


def prepare_batch(
    connection: Connection, step: Prepare, batch: Sequence[Work], successor: Embedder | None = None
) -> None:
    """`successor` is the model that is about to take over. The documents are written to its set too."""
    originals, results = ledger.originals(connection, batch), {}
    reusable = partial(stored_vectors, connection, step.recipes.embedding)
    opener = partial(local_copy, connection, step.settings.file_prefixes)
    for work, outcome in zip(originals, step.run(list(originals.values()), reusable, opener), strict=True):
        if isinstance(outcome, BadInputError):
            ledger.fail(connection, work, str(outcome))
        elif isinstance(outcome, UnavailableError):
            ledger.release(connection, [work.lease], SECONDS_BETWEEN_FETCHES)
            beat(connection, "files", str(outcome))
        else:
            results[work] = outcome
    ahead = embed_ahead(connection, successor, results) if successor else {}
    by_id = {work.document_id: prepared for work, prepared in results.items()}
    publish(connection, results, step.recipes, [rider(by_id) for rider in RIDERS], ahead)
