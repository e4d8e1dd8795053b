"""A set's HNSW index: building and dropping it beside readers and writers, and what it costs them.

The catalogue is the only record. An index that is missing or not valid is owed, whatever has brought that about.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from schemas.ledger import PREPARE, Priority
from schemas.results import EmbeddingRecipe
from store import vectors
from store.custody import lift_time_limits
from store.database import Connection, named_sql
from store.vectors import on, vector_table

queries = named_sql("indexing")

EVENT_BYTES_TO_A_VECTOR = 500
ROW_BYTES, GRAPH_BYTES = 100, 800  # beside a vector's own, in its table and in the memory of a build
LEAST_MEMORY = 2**26


@contextmanager
def turn(connection: Connection) -> Iterator[bool]:
    """No one waits for the turn, since the building of an index would in turn wait for them."""
    own = queries.take_turn(connection)
    try:
        yield own
    finally:
        if own:
            with suppress(psycopg.Error):
                queries.end_turn(connection)


def build(connection: Connection, embedding: EmbeddingRecipe) -> None:
    """If it is owed. A parallel build takes its memory from /dev/shm, of which a container may have little."""
    if vectors.has_index(connection, embedding):
        return
    lift_time_limits(connection)
    ample = LEAST_MEMORY + _graph_bytes(embedding) * stored(connection, embedding) * 5 // 4
    with _using_memory(connection, min(ample, queries.build_memory(connection))):
        try:
            _build_anew(connection, embedding)
        except (psycopg.errors.DiskFull, psycopg.errors.OutOfMemory):
            queries.build_alone(connection)
            _build_anew(connection, embedding)
    connection.execute(on(embedding, queries.analyse.sql))


def drop(connection: Connection, embedding: EmbeddingRecipe) -> None:
    connection.execute(on(embedding, queries.drop_index.sql))


def owed(connection: Connection) -> EmbeddingRecipe | None:
    """The active set, if search has to do without its index."""
    active = vectors.active_embedding(connection)
    return active if active and not vectors.has_index(connection, active) else None


def account(connection: Connection) -> str | None:
    """Where an index that is owed stands."""
    if not (embedding := owed(connection)):
        return None
    done = queries.progress(connection, table=vector_table(embedding))
    state = "waits for the collector to build it" if done is None else f"is being built ({done:.0%})"
    return f"The vector index {state}. Search by meaning finds everything meanwhile, but is slower."


def stored(connection: Connection, embedding: EmbeddingRecipe) -> int:
    """About how many vectors the set has. The table's size is never out of date, as its statistics are."""
    return int(queries.table_size(connection, table=vector_table(embedding))) // (2 * embedding.dimensions + ROW_BYTES)


def coming(connection: Connection) -> int:
    """About how many vectors the waiting documents will add."""
    return int(queries.bytes_waiting(connection, step=PREPARE, priority=Priority.BACKFILL)) // EVENT_BYTES_TO_A_VECTOR


def fitting(connection: Connection, embedding: EmbeddingRecipe) -> int:
    """How many vectors a build can hold in memory. It inserts the rest as slowly as a live index does."""
    return int(queries.build_memory(connection)) // _graph_bytes(embedding)


def inserting(connection: Connection, embedding: EmbeddingRecipe) -> float | None:
    """How many batches are having their vectors inserted at this moment, for each busy worker. None if all rest."""
    batches: float | None = queries.inserting(connection, table=vector_table(embedding), step=PREPARE)
    return batches


@contextmanager
def _using_memory(connection: Connection, size: int) -> Iterator[None]:
    """The session gets its own setting back, or a small build would limit every later one."""
    before = queries.memory_setting(connection)
    queries.use_memory(connection, amount=f"{size // 1024}kB")
    try:
        yield
    finally:
        with suppress(psycopg.Error):
            queries.use_memory(connection, amount=before)


def _build_anew(connection: Connection, embedding: EmbeddingRecipe) -> None:
    """A build that was interrupted has left an index that is not valid."""
    drop(connection, embedding)
    vectors.create_index(connection, embedding, concurrently=True)


def _graph_bytes(embedding: EmbeddingRecipe) -> int:
    return 2 * embedding.dimensions + GRAPH_BYTES
