"""Fills the set of another embedding model than the one in use."""

from collections.abc import Mapping, Sequence
from functools import partial

from jobs.embedding.embedder import Embedder
from jobs.pieces import cut, embed
from jobs.preparation import embeddable
from schemas.embedding import Embeddable, Embedded
from schemas.errors import BadInputError, UnavailableError
from schemas.ledger import Work
from schemas.results import Prepared
from store.database import Connection
from store.passages import embeddables, stored_vectors
from store.results import Ahead, publish_embedded


def embed_batch(connection: Connection, embedder: Embedder, batch: Sequence[Work]) -> None:
    """Adds visible documents to the embedder's set, from their stored texts."""
    read = embeddables(connection, [work.document_id for work in batch])
    results = _embed(connection, embedder, list(read.values()))
    publish_embedded(connection, embedder.recipe, batch, read, dict(zip(read, results, strict=True)))


def embed_ahead(connection: Connection, successor: Embedder, results: Mapping[Work, Prepared]) -> Ahead:
    """A new document never fails or waits for a model that is not in use. It meets that later, in work of its own."""
    documents = [embeddable(p.document, p.survey.paper if p.survey else None) for p in results.values()]
    try:
        return {successor.recipe.recipe: dict(zip(results, _embed(connection, successor, documents), strict=True))}
    except (BadInputError, UnavailableError, OverflowError):
        return {}


def _embed(connection: Connection, embedder: Embedder, documents: Sequence[Embeddable]) -> list[Embedded]:
    cuts = [cut(document, embedder.tokenizer) for document in documents]
    return embed(embedder, cuts, partial(stored_vectors, connection, embedder.recipe))
