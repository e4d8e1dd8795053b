"""A large store, and the time that an idle `kvarn reprocess` and `kvarn check` take on it.

python -m benchmarks.large_store DATABASE_URL [ARCHIVE.zip DOCUMENTS]

With an archive it first fills the database, which must be empty. Where the settings name a language model, each
document also gets a summary under that model's recipe, though no model is asked.
"""

import sys
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from psycopg import errors

from benchmarks.harness import events_in
from jobs.embedding.embedder import Embedder
from jobs.llm.prompt_files import Prompts
from jobs.preparation import Prepare
from jobs.sentences import find_sentences
from jobs.summary import summarise
from jobs.written.step import WriteSummary
from ops.quality.run import check
from ops.reprocess import reprocess
from ray_cluster.batches import prepare_batch
from schemas.calls import Call, Reply
from schemas.events import Event
from schemas.ledger import PREPARE, SUMMARISE, Place, Record
from schemas.reprocessing import Selection, Terms
from schemas.settings import Settings, load_settings
from store import ledger, written
from store.arrivals import accept
from store.database import Connection, connect
from store.deletions import record_additions
from store.model_calls import record_calls
from store.reader import provide_reader
from store.schema import migrate
from store.tallies import Tallies
from store.vectors import passage_table, use_embedding, vector_table

SEEDS = 100
SHORTEST_LEFT_OUT = 0.42  # which gives speeches the nine passages each of an archive that has motions too
TABLES = ("documents", "revisions", "texts", "speeches", "summaries", "terms", "labels", "outbox", "model_calls")
RENAMED = "split_part({0}, ':', 1) || ':~' || lpad(copy::text, 6, '0') || '-' || split_part({0}, ':', 2)"
ANEW = {
    "documents.id": RENAMED.format("id"),
    "document_id": RENAMED.format("document_id"),
    "terms.number": "nextval('document_numbers')",
    "terms.words": "''",
    "terms.entries": "''::tsvector",
}
SEARCH_INDEXES = """SELECT c.oid::regclass::text FROM pg_class c JOIN pg_am a ON a.oid = relam
                    WHERE relnamespace = 'kvarn'::regnamespace AND amname IN ('gin', 'hnsw')"""
LOGGED = (
    "SELECT relname FROM pg_class WHERE relnamespace = 'kvarn'::regnamespace AND (relkind, relpersistence) = ('r', 'p')"
)
COLUMNS = """SELECT attname FROM pg_attribute
             WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped AND attidentity = ''"""


def fill(settings: Settings, seeds: Sequence[Event], documents: int) -> None:
    """Takes speeches or motions through the real steps, and copies their rows until there are about `documents`.

    The store cannot be searched: it has no GIN or HNSW index, and the copies have no words in the text index. Its
    tables are unlogged, so a crash of the server empties them.
    """
    migrate(settings.database_url)
    embedder = Embedder(settings.embedding, settings.cache, 2)
    with connect(settings.database_url) as connection:
        connection.execute("SET default_toast_compression = lz4")
        use_embedding(connection, embedder.recipe)
        provide_reader(connection, settings)
        _publish(connection, Prepare(embedder, settings), seeds)
        _write_summaries(connection, settings)
        for (index,) in connection.execute(SEARCH_INDEXES).fetchall():
            connection.execute(f"DROP INDEX {index}")
        _stop_logging(connection)
        _multiply(connection, [*TABLES, passage_table(embedder.recipe), vector_table(embedder.recipe)], documents)
        connection.execute("VACUUM ANALYZE")


def _publish(connection: Connection, step: Prepare, seeds: Sequence[Event]) -> None:
    accept(connection, [Record("seed", None, event.to_bytes(), Place(1, n)) for n, event in enumerate(seeds)])
    while batch := ledger.lease(connection, PREPARE, uuid.uuid4(), ledger.Appetite(200_000)):
        prepare_batch(connection, step, batch)


def _write_summaries(connection: Connection, settings: Settings) -> None:
    if not (casting := settings.casting("summariser")):
        return
    recipe = WriteSummary(casting, Prompts(settings.prompts)).recipe
    batch = ledger.lease(connection, SUMMARISE, uuid.uuid4(), ledger.Appetite(count=10_000))
    for work, document in zip(batch, written.documents_to_read(connection, batch), strict=True):
        summary = summarise(document, find_sentences(document.text))
        call = Call(work.lease.bytes, Reply(summary.summary, None, "stop", 1000, 200, 1), [], len(document.text), False)
        record_calls(connection, [(work, call)], casting, recipe)
        by_model = replace(summary, sentences=[], method=casting.model.name, recipe=recipe)
        written.publish_written(connection, [(work, by_model)], casting, recipe)


def _stop_logging(connection: Connection) -> None:
    """A table can only follow those that refer to it."""
    while tables := connection.execute(LOGGED).fetchall():
        for (table,) in tables:
            with suppress(errors.InvalidTableDefinition):
                connection.execute(f"ALTER TABLE {table} SET UNLOGGED")


def _multiply(connection: Connection, tables: Sequence[str], documents: int) -> None:
    """Copy after copy, so that each table is in the order of arrival. Foreign keys go unchecked, for speed."""
    [(seeds,)] = connection.execute("SELECT count(*) FROM documents")
    copies, tallies = documents // seeds - 1, Tallies()
    connection.execute("SET session_replication_role = replica")
    for table in tables:
        names = [name for (name,) in connection.execute(COLUMNS, [table])]
        values = ", ".join(ANEW.get(f"{table}.{name}") or ANEW.get(name, name) for name in names)
        connection.execute(f"CREATE TEMPORARY TABLE seeds AS SELECT * FROM {table}")
        connection.execute(
            f"INSERT INTO {table} ({', '.join(names)}) SELECT own.* FROM generate_series(1, {copies}) AS copy,"
            f" LATERAL (SELECT {values} FROM seeds OFFSET 0) AS own; DROP TABLE seeds"
        )
    record_additions(connection, "documents", seeds * copies)
    tallies.add(uuid.uuid4(), accepted=seeds * copies, done=seeds * copies)
    tallies.write(connection)


def main(url: str, archive: str | None = None, documents: str = "500000") -> None:
    settings = load_settings().replacing({"database_url": url})
    if archive:
        events = sorted(events_in(Path(archive)), key=lambda event: len(event.html or event.text or ""))
        longer = events[int(len(events) * SHORTEST_LEFT_OUT) :]
        fill(settings, [longer[(2 * n + 1) * len(longer) // (2 * SEEDS)] for n in range(SEEDS)], int(documents))
    with connect(url) as connection:
        [sizes] = connection.execute("SELECT (SELECT count(*) FROM texts), (SELECT count(*) FROM passages)")
    started = time.perf_counter()
    stale = reprocess(settings, Selection(), Terms(unattended=True), print, print, wait=False).stale
    print(f"{stale:,} found out of date in {time.perf_counter() - started:.1f} s")
    report = check(settings)
    print(f"{sizes[0]:,} documents and {sizes[1]:,} passages checked in {report.seconds:.0f} s")
    for failure in report.failed:
        print(f"{failure.check_name}: {failure.message}")


if __name__ == "__main__":
    main(*sys.argv[1:])
