"""A backfill as a GPU would feed it, into a live vector index and with the collector seeing to the index.

python -m benchmarks.backfill DATABASE_URL ARCHIVE.zip DOCUMENTS live|kept

The database must be empty. Real speeches are prepared once, and two lanes lease and publish copies of them, each with
stand-in vectors of its own. Any size counts as large, and looks come five times as often, so that a small one will do.
"""

import statistics
import sys
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import events_in
from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.preparation import Prepare
from ops import backfills
from schemas.events import Event
from schemas.ledger import PREPARE, Place, Record
from schemas.results import Prepared, Recipes
from schemas.settings import Settings, load_settings
from store import indexing, ledger, search
from store.arrivals import accept
from store.database import Connection, connect
from store.results import publish
from store.schema import migrate
from store.vectors import use_embedding

SEEDS, TOPICS, DIRECTIONS, DIMENSIONS = 500, 200, 48, 384
WORKER, BATCH = uuid.uuid4(), ledger.Appetite(count=50)

random = np.random.default_rng(0)
CENTRES, AXES = random.normal(size=(TOPICS, DIRECTIONS)), random.normal(size=(DIRECTIONS, DIMENSIONS))


def stand_ins(count: int) -> Floats:
    """Near one topic, and in few directions, as a speech's own are."""
    return unit(((random.choice(CENTRES) + random.normal(size=(count, DIRECTIONS))) @ AXES).astype(np.float32))


def prepare(settings: Settings, seeds: Sequence[Event]) -> tuple[list[Prepared], Recipes]:
    embedder = Embedder(settings.embedding, settings.cache, 1)
    embedder.embed = lambda passages: stand_ins(len(passages))  # type: ignore[method-assign, assignment, misc]
    step = Prepare(embedder, settings)
    prepared = step.run([event.to_bytes() for event in seeds], lambda _: {}, None)  # type: ignore[arg-type]
    return [own for own in prepared if isinstance(own, Prepared)], step.recipes


def copy_of(prepared: Sequence[Prepared], id: str) -> Prepared:
    seed = prepared[int(id.removeprefix("speech:")) % len(prepared)]
    vectors = dict(zip(seed.vectors, stand_ins(len(seed.vectors)).astype(np.float16), strict=True))
    return replace(seed, document=replace(seed.document, id=id), vectors=vectors)


def run_lane(settings: Settings, prepared: Sequence[Prepared], recipes: Recipes) -> None:
    with connect(settings.database_url) as connection:
        while batch := ledger.lease(connection, PREPARE, WORKER, BATCH):
            results = {work: copy_of(prepared, work.document_id) for work in batch}
            publish(connection, results, recipes, [], {})


def search_milliseconds(connection: Connection) -> float:
    times = []
    for vector in map(search.literal, stand_ins(15)):
        started = time.perf_counter()
        with search.searching(connection):
            search.nearest(connection, search.Scope(), vector, 40)
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def main(url: str, archive: str, documents: str, mode: str) -> None:
    settings, events = load_settings().replacing({"database_url": url}), events_in(Path(archive))
    seeds = events[:: len(events) // SEEDS]
    prepared, recipes = prepare(settings, seeds)
    migrate(url)
    with connect(url) as connection, ThreadPoolExecutor() as pool:
        use_embedding(connection, recipes.embedding)
        copies = (seeds[n % len(seeds)].model_copy(update={"source_id": str(n)}) for n in range(int(documents)))
        accept(connection, [Record("copy", None, event.to_bytes(), Place(1, n)) for n, event in enumerate(copies)])
        started, stop = time.perf_counter(), threading.Event()
        if mode == "kept":
            backfills.LARGE, backfills.BUSY_SECONDS, backfills.IDLE_SECONDS = 0, 0.1, 1
            pool.submit(backfills.keep_index, settings, stop)
        for lane in [pool.submit(run_lane, settings, prepared, recipes) for _ in range(2)]:
            lane.result()
        published = time.perf_counter() - started
        while indexing.owed(connection):
            time.sleep(0.1)
        stop.set()
        indexed, [(count,)] = time.perf_counter() - started, connection.execute("SELECT count(*) FROM vectors")
        print(f"{count:,} vectors published in {published:.1f} s, and indexed after {indexed:.1f} s")
        print(f"The nearest by the index: {search_milliseconds(connection):.0f} ms")
        indexing.drop(connection, recipes.embedding)
        print(f"The nearest by a scan: {search_milliseconds(connection):.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
