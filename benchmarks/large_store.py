"""A large store that can be searched and passes `kvarn check`, made of copies of some thousands of real documents.

    python -m benchmarks.large_store DATABASE_URL DOCUMENTS ARCHIVE.zip ...

The URL is a superuser's, of an empty database on this machine. Run again, it goes on after the last finished stage.

Real: the seeds go through intake and every step but the embedder, so each row is as Kvarn writes it, and so are both
search indexes. Long seeds are copied more often, for 8.8 passages to a document. Each word thus has a real share of
the documents, but the vocabulary is that of the archives, and does not grow with the store.

Stand-in: a copy's date is moved back by whole years. Only 3,000 passages are embedded. Every stored vector is a mix of
one from a nearby seed, one of that vector's hundred nearest, and noise with the real vectors' covariance. Where the
settings name a language model, each document has a summary under that model's recipe, though no model is asked.
"""

import struct
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from benchmarks.harness import events_in
from benchmarks.meter import cost_of
from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.llm.prompt_files import Prompts
from jobs.preparation import Prepare
from jobs.sentences import find_sentences
from jobs.summary import summarise
from jobs.written.step import WriteSummary
from ray_cluster.preparing import prepare_batch
from schemas.calls import Call, Reply
from schemas.events import Event
from schemas.ledger import PREPARE, SUMMARISE, Place, Record
from schemas.settings import Settings, load_settings
from store import ledger, written
from store.arrivals import accept
from store.changes import number_all
from store.database import Connection, connect, copy_rows
from store.deletions import record_additions
from store.model_calls import record_calls
from store.reader import provide_reader
from store.schema import migrate
from store.tallies import Tallies
from store.vectors import create_index, passage_table, use_embedding, vector_table

PASSAGES_TO_A_DOCUMENT = 8.8
GRAPH_KB = 16  # for each document, so that HNSW is built in memory
EMBEDDED, NEARBY, NEAREST = 3000, 3, 100
OWN, NEIGHBOUR, NOISE = 0.65, 0.4, 0.5
LOADING = {"default_toast_compression": "lz4", "idle_in_transaction_session_timeout": "0"}
TABLES = ("documents", "revisions", "texts", "speeches", "summaries", "terms", "labels", "outbox", "model_calls")
COLUMNS = """SELECT attname FROM pg_attribute
             WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped AND attidentity = ''"""
ANEW = {
    "id": "copies.id",
    "document_id": "copies.id",
    "terms.number": "copies.number",
    "published_at": "published_at - interval '365 days' * copies.years",
    "published_on": "published_on - 365 * copies.years",
    "spoken_on": "spoken_on - 365 * copies.years",
    "debate_id": "debate_id || '~' || copies.number / 10000",
}
SEARCH_INDEXES = """SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition FROM pg_index
                    WHERE pg_get_indexdef(indexrelid) ~ ' ON kvarn.(terms|vectors_\\w+) USING (gin|hnsw)'"""
COPIES = """CREATE TABLE seeds.copies AS
            SELECT regexp_replace(seed, ':', ':~' || lpad(place::text, 9, '0') || '-') AS id, seed,
                   (place %% 20)::int AS years, nextval('document_numbers') AS number
            FROM unnest(%s::text[]) WITH ORDINALITY AS drawn (seed, place)"""
PASSAGES = "SELECT text FROM seeds.passages ORDER BY document_id, position"
DIGESTS = "SELECT document_id, array_agg(DISTINCT digest) FROM seeds.passages GROUP BY 1 ORDER BY 1"

random = np.random.default_rng(0)


class Unread(Embedder):
    """Cuts passages as the model does, and reads none of them."""

    def embed(self, passages: Sequence[Sequence[int]], hurried: bool = False) -> Floats:
        return unit(np.ones((len(passages), self.recipe.dimensions), np.float32))


class Mixer:
    def __init__(self, real: Floats) -> None:
        self._mean = real.mean(0)
        self._offsets = real - self._mean
        self._nearest = np.argsort(-real @ real.T)[:, 1 : NEAREST + 1]
        _, spreads, axes = np.linalg.svd(self._offsets / len(real) ** 0.5, full_matrices=False)
        self._axes = spreads[:, None] * axes

    def near(self, places: NDArray[np.int64]) -> Floats:
        own = (places + random.integers(-NEARBY, NEARBY + 1, len(places))) % EMBEDDED
        neighbours = self._nearest[own, random.integers(NEAREST, size=len(own))]
        noise = random.standard_normal((len(own), len(self._axes)), np.float32) @ self._axes
        return unit(self._mean + OWN * self._offsets[own] + NEIGHBOUR * self._offsets[neighbours] + NOISE * noise)


def fill(settings: Settings, events: Sequence[Event], documents: int) -> None:
    """The schema `seeds` keeps what the copies are made from, and the cost of each stage. Foreign keys go unchecked."""
    migrate(settings.database_url)
    embedder = Unread(settings.embedding, settings.cache, 1)
    passages = passage_table(embedder.recipe)
    with connect(settings.database_url) as connection:
        for setting in (LOADING | {"maintenance_work_mem": f"{64_000 + documents * GRAPH_KB}kB"}).items():
            connection.execute("SELECT set_config(%s, %s, false)", setting)
        connection.execute("CREATE SCHEMA IF NOT EXISTS seeds")
        connection.execute("CREATE TABLE IF NOT EXISTS seeds.stages (name text, wall real, own real, server real)")
        stage = partial(_stage, connection)
        stage("seeds", lambda: _sow(connection, settings, embedder, events))
        stage("real vectors", lambda: _embed_some(connection, Embedder(settings.embedding, settings.cache, 2)))
        connection.execute("SET session_replication_role = replica")
        stage("copies", lambda: _draw_copies(connection, documents))
        for table in TABLES:
            stage(table, partial(_multiply, connection, table, table))
        stage("passages", partial(_multiply, connection, passages, "passages"))
        stage("vectors", lambda: _mix_vectors(connection, vector_table(embedder.recipe)))
        stage("change feed", lambda: number_all(connection))
        stage("text index", lambda: _build_text_index(connection))
        stage("vector index", lambda: create_index(connection, embedder.recipe))
        connection.execute("VACUUM ANALYZE")


def _stage(connection: Connection, name: str, work: Callable[[], object]) -> None:
    if connection.execute("SELECT FROM seeds.stages WHERE name = %s", [name]).rowcount:
        return
    with connection.transaction():
        cost = cost_of(connection, work)
        connection.execute("INSERT INTO seeds.stages VALUES (%s, %s, %s, %s)", [name, *cost])
    print(f"{name}: {cost.wall:.0f} s, with {cost.own + cost.server:.0f} s of processor time", flush=True)


def _sow(connection: Connection, settings: Settings, embedder: Unread, events: Sequence[Event]) -> None:
    use_embedding(connection, embedder.recipe)
    provide_reader(connection, settings)
    connection.execute(f"CREATE TABLE seeds.indexes AS {SEARCH_INDEXES}")
    for (index,) in connection.execute("SELECT name FROM seeds.indexes").fetchall():
        connection.execute(f"DROP INDEX {index}")
    _publish(connection, Prepare(embedder, settings), events)
    _write_summaries(connection, settings)
    for table in (*TABLES, "passages"):
        connection.execute(f"CREATE TABLE seeds.{table} AS TABLE {table}")
        connection.execute(f"CREATE INDEX ON seeds.{table} ({_key(table)}); ANALYZE seeds.{table}")


def _publish(connection: Connection, step: Prepare, events: Sequence[Event]) -> None:
    accept(connection, [Record("seed", None, event.to_bytes(), Place(1, n)) for n, event in enumerate(events)])
    while batch := ledger.lease(connection, PREPARE, uuid.uuid4(), ledger.Appetite(2_000_000, count=500)):
        prepare_batch(connection, step, batch)


def _write_summaries(connection: Connection, settings: Settings) -> None:
    if not (casting := settings.casting("summariser")):
        return
    recipe = WriteSummary(casting, Prompts(settings.prompts)).recipe
    while batch := ledger.lease(connection, SUMMARISE, uuid.uuid4(), ledger.Appetite(count=500)):
        calls, summaries = [], []
        for work, document in zip(batch, written.documents_to_read(connection, batch), strict=True):
            summary = summarise(document, find_sentences(document.text))
            reply = Reply(summary.summary, None, "stop", 1000, 200, 1)
            calls.append((work, Call(uuid.uuid4().bytes, reply, [], len(document.text), False)))
            summaries.append((work, replace(summary, sentences=[], method=casting.model.name, recipe=recipe)))
        record_calls(connection, calls, casting, recipe)
        written.publish_written(connection, summaries, casting, recipe)


def _embed_some(connection: Connection, embedder: Embedder) -> None:
    texts = [text for (text,) in connection.execute(PASSAGES)]
    real = embedder.embed([embedder.tokenizer.encode(texts[n * len(texts) // EMBEDDED]) for n in range(EMBEDDED)])
    connection.execute("CREATE TABLE seeds.embedded AS SELECT %b::bytea AS vectors", [real.tobytes()])


def _draw_copies(connection: Connection, documents: int) -> None:
    digests = dict(connection.execute(DIGESTS).fetchall())
    lengths = np.array([len(own) for own in digests.values()])
    weights = (lengths**power for power in np.arange(-2, 2, 0.002))
    weight = next(w for w in weights if np.average(lengths, weights=w) >= PASSAGES_TO_A_DOCUMENT)
    connection.execute(COPIES, [random.choice(list(digests), documents, p=weight / weight.sum()).tolist()])
    connection.execute("ANALYZE seeds.copies")
    [(more,)] = connection.execute("SELECT %s - count(*) FROM documents", [documents])
    record_additions(connection, "documents", more)
    tallies = Tallies()
    tallies.add(uuid.uuid4(), accepted=more, done=more)
    tallies.write(connection)


def _multiply(connection: Connection, table: str, seeds: str) -> None:
    """Copy after copy, as they would arrive. After TRUNCATE, a server with `wal_level = minimal` logs none of it."""
    names = [name for (name,) in connection.execute(COLUMNS, [table])]
    values = ", ".join(ANEW.get(f"{table}.{name}") or ANEW.get(name, f"own.{name}") for name in names)
    connection.execute(f"TRUNCATE {table} CASCADE")
    connection.execute(
        f"INSERT INTO {table} ({', '.join(names)}) SELECT {values} FROM seeds.copies,"
        f" LATERAL (SELECT * FROM seeds.{seeds} WHERE {_key(seeds)} = copies.seed OFFSET 0) AS own"
    )


def _key(table: str) -> str:
    return "id" if table == "documents" else "document_id"


def _mix_vectors(connection: Connection, table: str) -> None:
    [(real,)] = connection.execute("SELECT vectors FROM seeds.embedded", binary=True)
    mixer = Mixer(np.frombuffer(real, np.float32).reshape(EMBEDDED, -1))
    digests = dict(connection.execute(DIGESTS).fetchall())
    copies = connection.execute("SELECT id, seed FROM seeds.copies ORDER BY number").fetchall()
    connection.execute(f"TRUNCATE {table}")
    columns = {"document_id": "text", "digest": "bytea", "current": "bool", "embedding": "bytea"}
    copy_rows(connection, table, columns, _vector_rows(mixer, digests, copies))


def _vector_rows(
    mixer: Mixer, digests: dict[str, list[bytes]], copies: Sequence[Sequence[str]]
) -> Iterator[tuple[str, bytes, bool, bytes]]:
    """Each vector is in the wire format of a halfvec."""
    starts = np.cumsum([0, *map(len, digests.values())])
    places = dict(zip(digests, starts[:-1] * EMBEDDED // starts[-1], strict=True))
    for batch in chunked(copies, 200):
        keys = [(id, digest, places[seed]) for id, seed in batch for digest in digests[seed]]
        vectors = mixer.near(np.array([place for *_, place in keys])).astype(">f2")
        head = struct.pack(">HH", vectors.shape[1], 0)
        yield from ((id, digest, True, head + v.tobytes()) for (id, digest, _), v in zip(keys, vectors, strict=True))


def _build_text_index(connection: Connection) -> None:
    [(definition,)] = connection.execute("SELECT definition FROM seeds.indexes WHERE definition ~ 'USING gin'")
    connection.execute(definition)


def main(url: str, documents: str, *archives: str) -> None:
    events = [event for archive in archives for event in events_in(Path(archive))]
    fill(load_settings().replacing({"database_url": url}), events, int(documents))


if __name__ == "__main__":
    main(*sys.argv[1:])
