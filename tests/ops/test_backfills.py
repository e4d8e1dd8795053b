import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import psycopg
import pytest

from ops import backfills, waiting
from ops.backfills import LOOKS, PACE_SECONDS, IndexKeeper
from schemas.errors import SetupError
from schemas.ledger import NO_RUN, PREPARE
from schemas.settings import Settings
from store import custody, indexing, ledger, search, vectors
from store.database import connect
from store.passages import write_vectors
from store.search import Scope
from streams.status import index_status
from tests.events import speech
from tests.eventually import eventually

INVALIDATE = "UPDATE pg_index SET indisvalid = false WHERE indexrelid = '{index}'::regclass"
WAITING_BUILD = (
    "SELECT count(*) FROM pg_stat_progress_create_index WHERE datname = current_database() AND phase ~ 'old'"
)


@pytest.fixture
def backlog(database, send):
    """Documents of about 200,000 vectors in all."""
    send(*(speech(str(n)) for n in range(200)))
    database.execute("UPDATE work SET size = 500000; SET maintenance_work_mem = '1GB'")


def store_vectors(database, embedder, count, id="speech:0"):
    noise = np.random.default_rng(count).normal(size=(count, embedder.recipe.dimensions))
    write_vectors(database, embedder.recipe, {id: {uuid.uuid4().bytes: vector for vector in noise}})


def watch(keeper, database, monkeypatch, inserting):
    monkeypatch.setattr(indexing, "inserting", lambda *_: inserting)
    for _ in range(LOOKS):
        keeper.tend(database, 0)


@pytest.mark.usefixtures("backlog")
def test_index_goes_only_for_a_large_backfill_that_it_holds_up(database, embedder, monkeypatch):
    def stays(inserting=2.0):
        watch(IndexKeeper(), database, monkeypatch, inserting)
        return vectors.has_index(database, embedder.recipe)

    assert stays(inserting=0.1)
    for change in ("UPDATE work SET size = 5000", "UPDATE work SET priority = 2", "SET maintenance_work_mem = '1MB'"):
        with database.transaction(force_rollback=True):
            database.execute(f"UPDATE work SET size = 50000000; {change}" if change.startswith("SET") else change)
            assert stays()
    with monkeypatch.context() as large_store:
        large_store.setattr(indexing, "stored", lambda *_: 70_000)
        assert stays()
    assert not stays()


@pytest.mark.usefixtures("backlog")
def test_index_comes_back_when_the_backfill_slows_and_stays_until_the_store_doubles(database, embedder, monkeypatch):
    monkeypatch.setattr(backfills, "QUICK", 1)
    keeper = IndexKeeper()
    watch(keeper, database, monkeypatch, 2.0)
    keeper.tend(database, 0)
    store_vectors(database, embedder, 2 * PACE_SECONDS)
    keeper.tend(database, PACE_SECONDS)
    assert indexing.owed(database)
    keeper.tend(database, 2 * PACE_SECONDS)
    assert not indexing.owed(database)
    watch(keeper, database, monkeypatch, 2.0)
    assert not indexing.owed(database)
    store_vectors(database, embedder, 3 * PACE_SECONDS)
    watch(keeper, database, monkeypatch, 2.0)
    assert indexing.owed(database)


@pytest.mark.usefixtures("backlog")
def test_inserts_under_way_are_counted(database, database_url, embedder):
    assert indexing.inserting(database, embedder.recipe) is None
    ledger.lease(database, PREPARE, uuid.uuid4(), ledger.Appetite())
    assert indexing.inserting(database, embedder.recipe) == 0
    with ThreadPoolExecutor() as pool, connect(database_url) as lane, database.transaction():
        database.execute("SELECT FROM documents FOR UPDATE")
        pool.submit(store_vectors, lane, embedder, 1)
        with connect(database_url) as keeper:
            eventually(lambda: indexing.inserting(keeper, embedder.recipe) == 1)
        lane.cancel_safe()


def test_broken_build_is_made_again_beside_writers_and_waited_for(database, database_url, embedder, publish):
    publish([speech("0")])
    database.execute(vectors.on(embedder.recipe, INVALIDATE))
    database.execute("UPDATE tallies SET embedded_passages = %s", [backfills.LARGE])
    settings, lines = Settings(database_url=database_url), []
    assert "waits for the collector" in index_status(settings)
    with ThreadPoolExecutor() as pool, connect(database_url) as own, connect(database_url) as reader:
        waited = pool.submit(waiting.wait_for_run, settings, NO_RUN, 1, 0, lambda _: None, lines.append)
        with search.searching(reader):
            built = pool.submit(IndexKeeper().tend, own, 0)
            eventually(lambda: any("is being built (99%)" in line for line in lines))
            publish([speech("1", "Ett nytt tal.")])
            assert not waited.done()
        assert built.result()
        assert waited.result().taken == 1
    assert index_status(settings) is None


def test_move_stops_a_build_and_none_begins(database, database_url, embedder, publish):
    publish([speech("0")])
    indexing.drop(database, embedder.recipe)
    with ThreadPoolExecutor() as pool, connect(database_url) as own, connect(database_url) as reader:
        with search.searching(reader):
            built = pool.submit(IndexKeeper().tend, own, 0)
            eventually(lambda: database.execute(WAITING_BUILD).fetchone() == (1,))
            custody.close(database, replace(custody.custody(database), state="leaving", move=uuid.uuid4(), other="b"))
        assert isinstance(built.exception(), psycopg.errors.QueryCanceled)
    with pytest.raises(SetupError, match="has not finished"):
        IndexKeeper().tend(database, 0)


def test_search_without_the_index_is_exact(database, embedder, publish):
    publish([speech(str(n), f"Tal {n}.", metadata={"party": "SM"[n % 2]}) for n in range(12)])
    indexing.drop(database, embedder.recipe)
    store_vectors(database, embedder, 300)
    vector = search.literal(embedder.embed_query("Tal 3."))
    for scope in (Scope(), Scope(parties=["S"])):
        with search.searching(database):
            exact = search.similarities(database, search.members(database, scope, None), vector)
            found = search.nearest(database, scope, vector, 4)
        assert list(found.items()) == sorted(exact.items(), key=lambda pair: -pair[1])[:4]
