"""What one set holds for each document: its passages, their vectors, and the vector of an article's title."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pgvector import HalfVector

from schemas.embedding import Embeddable, Embedded
from schemas.ledger import Work
from schemas.results import EmbeddingRecipe, Prepared, Recipes, Span
from store.database import Connection, copy_rows, named_sql
from store.vectors import on, passage_table, vector_table

if TYPE_CHECKING:
    from schemas.results import Vector

queries = named_sql("passages")

PASSAGES = {
    "document_id": "text",
    "position": "int4",
    "start_offset": "int4",
    "end_offset": "int4",
    "digest": "bytea",
    "text": "text",
}


def embeddables(connection: Connection, ids: Collection[str]) -> dict[str, Embeddable]:
    """Those of these documents that are visible."""
    rows = queries.embeddables(connection, ids=list(ids))
    return {id: Embeddable(text, title, list(map(Span._make, clauses))) for id, text, title, clauses in rows}


def stored_vectors(
    connection: Connection, embedding: EmbeddingRecipe, digests: Collection[bytes]
) -> dict[bytes, "Vector"]:
    """The vectors that exist for these passages, from any revision of any document."""
    rows = connection.execute(on(embedding, queries.stored_vectors.sql), {"digests": list(digests)}, binary=True)
    return {digest: HalfVector.from_binary(vector).to_numpy().astype("float16") for digest, vector in rows}


def write_passages(
    connection: Connection,
    embedding: EmbeddingRecipe,
    results: Mapping[str, Prepared | Embedded],
    texts: Mapping[str, str],
) -> None:
    """With their vectors, for documents that have no passages in the set."""
    rows = (
        (id, position, *span, digest, span.of(texts[id]))
        for id, result in results.items()
        for position, (span, digest) in enumerate(result.passages)
    )
    copy_rows(connection, passage_table(embedding), PASSAGES, rows)
    write_vectors(connection, embedding, {id: result.vectors for id, result in results.items()})
    _keep_titles(connection, embedding, {id: r.title_vector for id, r in results.items() if r.title_vector})


def add_passages(
    connection: Connection, embedding: EmbeddingRecipe, results: Mapping[str, Embedded], texts: Mapping[str, str]
) -> None:
    """Passes over the documents that the set has already."""
    present = {id for (id,) in connection.execute(on(embedding, queries.holders.sql), {"ids": list(results)})}
    write_passages(connection, embedding, {id: r for id, r in results.items() if id not in present}, texts)


def write_vectors(
    connection: Connection, embedding: EmbeddingRecipe, vectors: Mapping[str, Mapping[bytes, "Vector"]]
) -> None:
    """Makes these the current vectors of their documents. Rows that are there already stay in the index untouched."""
    wanted = [(id, digest) for id, by_digest in vectors.items() for digest in by_digest]
    keys = {"documents": list(vectors), "ids": [id for id, _ in wanted], "digests": [digest for _, digest in wanted]}
    present = set(connection.execute(on(embedding, queries.keep_current.sql), keys))
    # A halfvec's wire format is sent as it is, which spares each connection a look-up of the type.
    columns = {"document_id": "text", "digest": "bytea", "current": "bool", "embedding": "bytea"}
    rows = ((id, d, True, HalfVector(vectors[id][d]).to_binary()) for id, d in wanted if (id, d) not in present)
    copy_rows(connection, vector_table(embedding), columns, rows)


@contextmanager
def lasting(
    connection: Connection, others: Collection[EmbeddingRecipe], work: Collection[Work], recipes: Recipes
) -> Iterator[None]:
    """Around a replacement of texts. The other sets keep their passages of a text that is prepared once more."""
    keys = {"ids": [piece.document_id for piece in work], "revisions": [piece.revision for piece in work]}
    same = keys | {"cleaning": recipes.cleaning, "splitting": recipes.passages}
    kept = {other: connection.execute(on(other, queries.lasting.sql), same).fetchall() for other in others}
    yield
    for other, rows in kept.items():
        if rows:
            copy_rows(connection, passage_table(other), PASSAGES, rows)


def _keep_titles(
    connection: Connection, embedding: EmbeddingRecipe, titles: Mapping[str, tuple[bytes, "Vector"]]
) -> None:
    """An edit reuses a title's vector as it does a passage's. It is never current, so search does not see it."""
    if titles:
        digests, vectors = zip(*titles.values(), strict=True)
        rows = {"ids": list(titles), "digests": list(digests), "titles": [HalfVector(v).to_text() for v in vectors]}
        connection.execute(on(embedding, queries.keep_titles.sql), rows)
