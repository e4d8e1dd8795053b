"""How the cost of each job grows with the store.

    python -m benchmarks.scale SMALLER_URL LARGER_URL

`benchmarks.large_store` has filled both, each in a server of its own on this machine that does nothing else. The
documents and work that are added here are removed again. Times are processor time, but for p95 and whole commands.
"""

import os
import re
import sys
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from unittest.mock import patch

from more_itertools import chunked, take

from benchmarks import search
from benchmarks.harness import scratch_stack
from benchmarks.meter import cost_of
from benchmarks.search import COMMON_WORDS, Service, target
from jobs.embedding.embedder import Embedder
from jobs.preparation import Prepare
from ops.stack.lifecycle import KVARN_SERVICES
from ray_cluster.preparing import prepare_batch
from schemas.events import Event
from schemas.kinds import Kind
from schemas.ledger import NO_RUN, PREPARE, Place, Priority, Record
from schemas.settings import Settings, load_settings
from store import ledger, monitor
from store.arrivals import accept
from store.database import Connection, connect
from store.erasure import erase
from store.tallies import counts, run_progress

ARRIVING, PUBLISHED, ERASED = 5000, 3, 20  # documents, batches and documents
BATCH = ledger.Appetite(count=16)
SEARCHES = 200
TEXTS = "SELECT text FROM seeds.texts WHERE kind = 'speech' ORDER BY md5(document_id) LIMIT %s"
BACKLOG = """INSERT INTO work (document_id, revision, step, priority, size, runs)
             SELECT id, revision, %s, %s, 4000, ARRAY[%s] FROM documents"""
SIZES = """SELECT regexp_replace(relname, '_[0-9a-f]{16}', ''), pg_table_size(oid) / 1e6::float8 FROM pg_class
           WHERE relnamespace = 'kvarn'::regnamespace AND pg_table_size(oid) > 1e6 ORDER BY 2 DESC"""

PREWARM = """CREATE EXTENSION IF NOT EXISTS pg_prewarm SCHEMA seeds;
             SELECT seeds.pg_prewarm(oid) FROM pg_class
             WHERE relnamespace = 'kvarn'::regnamespace AND relname ~ '_embedding_idx$|^terms$|^terms_by'"""

Figures = Iterator[tuple[str, float]]


def loading(connection: Connection, _: Settings) -> Figures:
    for name, seconds in connection.execute("SELECT name, server FROM seeds.stages WHERE name ~ 'index'").fetchall():
        yield f"building the {name}, s", seconds
    sizes = connection.execute(SIZES).fetchall()
    yield "disk, MB", sum(size for _, size in sizes)
    yield from ((f"disk: {name}, MB", size) for name, size in sizes)


def searching(connection: Connection, settings: Settings) -> Figures:
    fresh = search.queries(connection)
    exact = search.nearest_ten(connection, settings, asked := take(SEARCHES, fresh))
    connection.execute(PREWARM)  # as on a server that has been searched for a while
    kinds = {
        "semantic": [target(q, mode="semantic") for q in asked],
        "hybrid": [target(q) for q in take(SEARCHES, fresh)],
        "text": [target(q, mode="text") for q in take(SEARCHES, fresh)],
        "one party": [target(q, party="V") for q in take(30, fresh)],
        "one party and year": [target(q, party="V", since=2015, until=2015) for q in take(30, fresh)],
        "one kind": [target(q, kind="motion") for q in take(30, fresh)],
        "facets": [target(q, "/v1/search/facets") for q in take(30, fresh)],
        "facets of a common word": [target(word, "/v1/search/facets") for word in COMMON_WORDS],
    }
    with search.running(str(settings.database_url)) as service:
        search.print_headings()
        service.measure("warming up", [target(q) for q in take(SEARCHES, fresh)])
        for name, targets in kinds.items():
            answered = service.measure(name, targets)
            yield f"search: {name}, p95 ms", answered.p95
            yield f"search: {name}, ms", answered.own_cpu + answered.postgres_cpu
            if name == "semantic":
                yield "search: recall@10", search.recall(answered.replies, exact)
        yield from _pages(service)


def _pages(service: Service) -> Figures:
    pages = {"overview": "/", "change feed": "/v1/changes", "list of ids": "/v1/changes/documents"}
    for name, page in pages.items():
        answered = service.measure(name, [page] * 50)
        yield f"{name}, ms", answered.own_cpu + answered.postgres_cpu


def writing(connection: Connection, settings: Settings) -> Figures:
    events = _new_speeches(connection)
    now, run = int(time.time() * 1000), uuid.uuid4()
    records = [Record("scale", None, event.to_bytes(), Place(now, n), run) for n, event in enumerate(events)]
    ids = [event.document_id for event in events]
    step = Prepare(Embedder(settings.embedding, settings.cache, 1), settings)
    try:
        taking = [partial(accept, connection, batch) for batch in chunked(records, 1000)]
        yield "intake of 1,000 events, ms", _mean(connection, taking)
        batches = [ledger.lease(connection, PREPARE, uuid.uuid4(), BATCH) for _ in range(PUBLISHED)]
        cost = cost_of(connection, lambda: [prepare_batch(connection, step, batch) for batch in batches])
        passages = run_progress(connection, run).embedded_passages
        yield "publishing, Postgres's ms for each passage", 1000 * cost.server / passages
        yield "erasing one document, ms", _mean(connection, [partial(erase, connection, [id]) for id in ids[:ERASED]])
    finally:
        erase(connection, ids)


def _new_speeches(connection: Connection) -> list[Event]:
    """Common words are doubled, so that the store has none of the passages."""
    texts = [re.sub(r" (och|att|i)\b", r"\g<0>\g<0>", text) for (text,) in connection.execute(TEXTS, [ARRIVING])]
    return [Event(kind=Kind.SPEECH, source_id=uuid.uuid4().hex, text=text) for text in texts]


def with_backlog(connection: Connection, _: Settings) -> Figures:
    """Every document waits."""
    yield "status, ms", _mean(connection, [partial(counts, connection)] * 500)
    connection.execute(BACKLOG, [PREPARE, Priority.BACKFILL, NO_RUN])
    try:
        connection.execute("VACUUM ANALYZE work")
        lease = partial(ledger.lease, connection, PREPARE, uuid.uuid4(), ledger.Appetite(count=64))
        yield "backlog: leasing 64, ms", _mean(connection, [lease] * 200)
        yield "backlog: status, ms", _mean(connection, [partial(counts, connection)] * 20)
        yield "backlog: a run's progress, ms", _mean(connection, [partial(run_progress, connection, NO_RUN)] * 20)
        yield "backlog: the monitor's look, ms", _mean(connection, [partial(monitor.backlog, connection)] * 20)
    finally:
        connection.execute("TRUNCATE work")


def on_a_stack(connection: Connection, settings: Settings) -> Figures:
    with patch.dict(os.environ, KVARN_DATABASE_URL=settings.database_url), scratch_stack() as stack:
        for word in COMMON_WORDS[:3]:
            stack.run("search", word)
        cost = cost_of(connection, partial(time.sleep, 20))
        yield "an idle stack, Postgres's ms each second", 1000 * cost.server / cost.wall
        for service in ("kafka", "ray", *KVARN_SERVICES):
            yield f"memory: {service}, MiB", 1024 * stack.memory(service)
        for command in ("status", "reprocess", "check"):
            yield f"kvarn {command}, s", stack.seconds(command)


def _mean(connection: Connection, calls: Sequence[Callable[[], object]]) -> float:
    """Milliseconds of processor time for a call, here and in the server."""
    cost = cost_of(connection, lambda: [call() for call in calls])
    return 1000 * (cost.own + cost.server) / len(calls)


def measure(url: str) -> Figures:
    settings = load_settings().replacing({"database_url": url})
    with connect(url) as connection:
        for part in (loading, searching, writing, with_backlog, on_a_stack):
            yield from part(connection, settings)


def main(smaller_url: str, larger_url: str) -> None:
    smaller, larger = dict(measure(smaller_url)), dict(measure(larger_url))
    for name in filter(smaller.get, larger):
        print(f"{name:50}{smaller[name]:12,.3f}{larger[name]:12,.3f}{larger[name] / smaller[name]:8.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
