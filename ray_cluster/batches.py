"""One leased batch of a worker's: what it reads from the store, and what it writes back."""

from collections.abc import Mapping, Sequence
from functools import partial

from jobs.embedding.embedder import Embedder
from jobs.pieces import cut, embed
from jobs.preparation import Prepare, embeddable
from ray_cluster.placing import place_articles
from ray_cluster.tender_files import clause_ids, local_copy
from schemas.embedding import Embeddable, Embedded
from schemas.errors import BadInputError, UnavailableError
from schemas.ledger import Work
from schemas.results import Prepared
from store import ledger
from store.database import Connection
from store.heartbeats import beat
from store.passages import embeddables, stored_vectors
from store.results import Ahead, publish, publish_embedded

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
    ahead = _ahead(connection, successor, results) if successor else {}
    publish(connection, results, step.recipes, clause_ids, place_articles, ahead)


def embed_batch(connection: Connection, embedder: Embedder, batch: Sequence[Work]) -> None:
    """Adds visible documents to the embedder's set, from their stored texts."""
    read = embeddables(connection, [work.document_id for work in batch])
    results = _embed(connection, embedder, list(read.values()))
    publish_embedded(connection, embedder.recipe, batch, read, dict(zip(read, results, strict=True)))


def _ahead(connection: Connection, successor: Embedder, results: Mapping[Work, Prepared]) -> Ahead:
    """A new document never fails or waits for a model that is not in use. It meets that later, in work of its own."""
    documents = [embeddable(p.document, p.survey.paper if p.survey else None) for p in results.values()]
    try:
        return {successor.recipe.recipe: dict(zip(results, _embed(connection, successor, documents), strict=True))}
    except (BadInputError, UnavailableError, OverflowError):
        return {}


def _embed(connection: Connection, embedder: Embedder, documents: Sequence[Embeddable]) -> list[Embedded]:
    cuts = [cut(document, embedder.tokenizer) for document in documents]
    return embed(embedder, cuts, partial(stored_vectors, connection, embedder.recipe))
