"""Changing the embedding model. The other model is the default one, cut to shorter passages and vectors."""

import threading
import uuid
from dataclasses import replace

import psycopg
import pytest
from alembic import command

from answers.search import search
from jobs.embedding.embedders import Embedders, with_key
from ops.embedding_model import adopt_embedding
from ray_cluster.forecast import to_embed
from ray_cluster.preparing import prepare_batch
from ray_cluster.runner import Runner
from ray_cluster.steps import Steps
from ray_cluster.switching import finish_switch
from schemas.embedding import EmbeddingChoice
from schemas.errors import KvarnError, UnavailableError
from schemas.ledger import EMBED, PREPARE, Place, Record
from schemas.results import EmbeddingRecipe
from schemas.search import Search
from schemas.settings import Settings
from store import ledger, schema, switching, vectors
from store.alerts import open_subjects
from store.arrivals import accept
from store.changes import read_changes
from store.database import connect
from store.erasure import erase
from store.search import searching
from store.tallies import counts, run_progress
from tests.events import deletion, speech, tender
from tests.eventually import eventually
from tests.threads import in_thread

OLD, NEW = Settings(), Settings(embedding_dimensions=64, embedding_passage_tokens=32)
LONG = " ".join(f"Bro nummer {n} över älven behöver nya pelare före vintern." for n in range(6))
ARTICLE = {"kind": "article", "source_id": "a", "language": "sv", "title": "Bron stängs", "text": "Bron stängs i maj."}
EVENTS = [speech("1", LONG), speech("2", "Skolan behöver fler lärare."), ARTICLE]
RUN = uuid.uuid4()
RELEASED = f"""
INSERT INTO embedding_recipes VALUES ('RECIPE', '{OLD.embedding_model}', 384, true);
INSERT INTO documents VALUES ('speech:1', 'speech', NULL, 1, 'x', NULL, false, 1, 1);
INSERT INTO revisions VALUES ('speech:1', 1, now(), 'x', 'x');
INSERT INTO texts
VALUES ('speech:1', 1, 'speech', NULL, 'sv', NULL, NULL, NULL, ARRAY[''], ARRAY[''], '', '', '', '0', 'Ja.');
INSERT INTO passages VALUES ('speech:1', 0, 0, 3, 'x', 'Ja.');
CREATE TABLE vectors_RECIPE AS
SELECT document_id, digest, true AS current, array_fill(1, ARRAY[384])::halfvec(384) AS embedding FROM passages;
CREATE VIEW vectors AS TABLE vectors_RECIPE;
CREATE VIEW api.passages AS SELECT text, embedding FROM passages JOIN vectors USING (document_id, digest)
"""


@pytest.fixture(scope="module")
def models(embedder):
    """As in a stack that was started with the new settings. The weights are the same, so one engine serves both."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("jobs.embedding.embedder._start", lambda *_: (embedder._engine, embedder.way))
        loaded = Embedders(NEW, 2)
        loaded._open = lambda stored: embedder.of(stored)
        yield loaded


@pytest.fixture(scope="module")
def steps(models):
    return Steps(models, NEW)


@pytest.fixture
def changed(database, publish, models):
    """A filled store, whose settings have since been changed."""
    adopt_embedding(database, OLD, print)
    publish(EVENTS)
    adopt_embedding(database, NEW, print)
    return vectors.wanted_embedding(database)


def lease(connection, step):
    return ledger.lease(connection, step, uuid.uuid4(), ledger.Appetite())


def work_off(connection, steps):
    for name, step in {PREPARE: steps.prepare, EMBED: steps.embed}.items():
        while batch := lease(connection, name):
            step(connection, batch)


def reprocess(connection, steps):
    run = uuid.uuid4()
    for _ in range(3):
        switched = finish_switch(connection, run)
        work_off(connection, steps)
        if switched:
            return run_progress(connection, run)
    raise AssertionError("no switch")


def found(connection, models, query):
    return [hit.document_id for hit in search(connection, models, Search(q=query, mode="semantic"))]


def widths(connection):
    return {width for (width,) in connection.execute("SELECT vector_dims(embedding) FROM api.passages")}


def test_switched_store_equals_one_that_was_filled_with_the_new_model(
    database, new_database, changed, publish, steps, models, prepare_with, monkeypatch
):
    examples = prepare_with()._embed_texts
    monkeypatch.setattr("jobs.preparation.Prepare._embed_texts", lambda _, texts: examples(texts)[:, :64])
    publish([tender(f"1. Krav\n\nLeverantören ska ha en försäkring. Den ska gälla i hela landet.\n\n{LONG}")])
    assert (widths(database), found(database, models, "lärare")[0]) == ({384}, "speech:2")
    ids = [id for (id,) in database.execute("SELECT id FROM documents")]
    expected, seconds = to_embed(database, NEW, ids)

    assert reprocess(database, steps).embedded_passages == expected > 0

    assert seconds > 0
    assert [c.document_id for c in read_changes(database, "", (), 99).changes if c.change == "embedded"] == sorted(ids)
    assert (widths(database), found(database, models, "lärare")[0]) == ({64}, "speech:2")
    assert counts(database).accepted == counts(database).done
    originals = database.execute("SELECT original FROM revisions").fetchall()
    with connect(new_database()) as fresh:
        adopt_embedding(fresh, NEW, print)
        accept(fresh, [Record("again", None, value, Place(1, n)) for n, (value,) in enumerate(originals)])
        work_off(fresh, steps)
        sketches = "SELECT document_id, recipe FROM sketches"
        for query in ("TABLE api.passages ORDER BY 1, 2", "TABLE vectors ORDER BY 1, 2", sketches):
            assert database.execute(query).fetchall() == fresh.execute(query).fetchall()


def test_way_back_embeds_only_what_is_new_and_needs_no_run_if_nothing_is(database, changed, send, steps, embedder):
    reprocess(database, steps)
    assert adopt_embedding(database, OLD, print) == embedder.recipe
    assert adopt_embedding(database, NEW, print) == changed
    send(speech("3", "Elnätet byggs ut."), speech("1", f"{LONG}\n\nEtt nytt stycke."), deletion("2"))
    work_off(database, steps)
    assert adopt_embedding(database, OLD, print) == changed
    assert [(own.state, own.done) for own in switching.report_sets(database)] == [("in use", 1), ("wanted", 1 / 3)]
    assert switching.drop_kept_sets(database) == []

    assert reprocess(database, steps).embedded_passages == 2

    assert widths(database) == {384}
    assert not database.execute("SELECT FROM vectors WHERE document_id = 'speech:2' AND current").rowcount
    erase(database, ["speech:1"])
    for table in (vectors.passage_table(changed), vectors.vector_table(changed)):
        assert not database.execute(f"SELECT FROM {table} WHERE document_id = 'speech:1'").rowcount
    assert [own.recipe for own in switching.drop_kept_sets(database)] == [changed.recipe]
    assert not database.execute("SELECT FROM pg_class WHERE strpos(relname, %s) > 0", [changed.recipe]).rowcount


def test_switch_ends_although_documents_keep_arriving(database, changed, send, steps, monkeypatch):
    def arrive(*_):
        send(speech(uuid.uuid4().hex))
        steps.prepare(database, lease(database, PREPARE))

    assert not finish_switch(database, RUN)
    work_off(database, steps)
    arrive()
    switch = switching._switch
    monkeypatch.setattr(switching, "_switch", lambda *arguments: arrive() or switch(*arguments))
    assert finish_switch(database, RUN)
    assert database.execute("SELECT count(DISTINCT document_id) FROM api.passages").fetchone() == (5,)


def test_document_that_misses_the_new_set_during_its_check_puts_the_switch_off(
    database, changed, publish, steps, monkeypatch
):
    finish_switch(database, RUN)
    work_off(database, steps)
    switch = switching._switch
    with monkeypatch.context() as patch:
        patch.setattr(switching, "_switch", lambda *arguments: publish([speech("late")]) or switch(*arguments))
        assert not finish_switch(database, RUN)
    assert reprocess(database, steps).embedded_passages == 1


def test_batch_and_query_from_before_the_switch_are_done_again(
    database, changed, send, steps, models, prepare_with, embedder, monkeypatch
):
    send(speech("late"))
    in_flight, embed_query = lease(database, PREPARE), embedder.embed_query
    monkeypatch.setattr(embedder, "embed_query", lambda text: reprocess(database, steps) and embed_query(text))
    assert found(database, models, "lärare")[0] == "speech:2"
    prepare_batch(database, prepare_with(), in_flight)
    assert database.execute("SELECT state, attempts FROM work").fetchall() == [("waiting", 0)]
    work_off(database, steps)
    assert (widths(database), found(database, models, speech()["text"])[0]) == ({64}, "speech:late")


def test_switch_waits_for_a_search_and_keeps_grants(database, database_url, changed, steps):
    database.execute("GRANT SELECT ON api.passages TO pg_monitor; GRANT SELECT (text) ON api.passages TO PUBLIC")
    rights = (
        "SELECT relacl::text, array_agg(attacl::text ORDER BY attnum) FROM pg_class JOIN pg_attribute ON attrelid = oid"
        " WHERE oid = 'api.passages'::regclass GROUP BY 1"
    )
    before = database.execute(rights).fetchall()
    finish_switch(database, RUN)
    work_off(database, steps)
    with connect(database_url) as reader, connect(database_url) as observer:
        with searching(reader):
            (thread := threading.Thread(target=finish_switch, args=(database, RUN))).start()
            waits = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'embedding_recipes'::regclass"
            eventually(lambda: observer.execute(waits).rowcount)
            assert widths(reader) == {384}
        thread.join()
    assert (widths(database), database.execute(rights).fetchall()) == ({64}, before)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("UPDATE {vectors} SET embedding = embedding - embedding", "damaged for .* and 2 more"),
        ("DELETE FROM {passages} WHERE position > 0", "damaged for speech:1"),
        ("CREATE VIEW public.mine AS TABLE api.passages", "view mine depends"),
    ],
)
def test_failed_check_keeps_the_old_model_and_alerts_until_a_success(database, changed, steps, damage, cause):
    finish_switch(database, RUN)
    work_off(database, steps)
    database.execute(vectors.on(changed, damage))
    with pytest.raises(KvarnError, match=cause):
        finish_switch(database, RUN)
    assert (widths(database), open_subjects(database, "embedding_switch")) == ({384}, {changed.model})
    database.execute("DROP VIEW IF EXISTS mine")
    reprocess(database, steps)
    assert (widths(database), open_subjects(database, "embedding_switch")) == ({64}, set())


def test_failed_work_ends_the_switch_and_goes_with_the_settings(database, changed, steps):
    finish_switch(database, RUN)
    first, *rest = lease(database, EMBED)
    ledger.fail(database, first, "refused")
    steps.embed(database, rest)
    with pytest.raises(KvarnError, match=f"failed for {first.document_id}"):
        finish_switch(database, RUN)
    adopt_embedding(database, OLD, print)
    assert (counts(database).accepted, open_subjects(database, "embedding_switch")) == (counts(database).done, set())


def test_new_set_is_built_while_the_old_model_is_away(database, database_url, changed, send, steps):
    def away(*_):
        raise UnavailableError("gone")

    send(speech("waits"))
    finish_switch(database, RUN)
    runner = Runner(database_url, uuid.uuid4(), {PREPARE: away, EMBED: steps.embed})
    with in_thread(runner.run, runner.stop):
        eventually(lambda: not run_progress(database, RUN).outstanding)
    assert finish_switch(database, RUN)


def test_interrupted_index_is_built_again(database, changed, steps):
    vectors.create_index(database, changed)
    interrupted = "UPDATE pg_index SET indisvalid = false WHERE indexrelid = '{index}'::regclass"
    database.execute(vectors.on(changed, interrupted))
    assert not vectors.has_index(database, changed)
    reprocess(database, steps)
    assert vectors.has_index(database, changed)


def test_empty_store_switches_at_once_and_a_view_outlasts_a_model_of_the_same_width(database):
    first, second = (EmbeddingRecipe(name, name, 8) for name in ("first", "second"))
    vectors.use_embedding(database, first)
    database.execute("CREATE VIEW public.mine AS TABLE api.passages")
    vectors.use_embedding(database, second)
    assert [(own.embedding, own.active) for own in vectors.embedding_sets(database)] == [(second, True)]
    assert database.execute("TABLE mine").fetchall() == []


def test_released_store_opens_with_other_settings(new_database, embedder, models, steps, monkeypatch):
    upgrade, url, said = command.upgrade, new_database(), []
    with psycopg.connect(url, autocommit=True) as bare:
        bare.execute("DROP SCHEMA kvarn, api CASCADE")
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "0012"))
        schema.migrate(url)
    with connect(url) as connection:
        connection.execute(RELEASED.replace("RECIPE", embedder.recipe.recipe))
        schema.migrate(url)
        assert adopt_embedding(connection, NEW, said.append) == embedder.recipe
        assert vectors.active_set(connection).choice == OLD.embedding
        assert connection.execute("SELECT text FROM api.passages").fetchall() == [("Ja.",)]
        assert Embedders._open(models, vectors.active_set(connection)).recipe == embedder.recipe
        reprocess(connection, steps)
        assert widths(connection) == {64}
    assert ["kvarn reprocess" in line for line in said] == [True]


def test_one_servers_key_goes_to_no_other_and_into_no_store(database, changed):
    earlier = EmbeddingChoice("m", url="http://127.0.0.1:1/v1")
    assert with_key(earlier, Settings(embedding_url=earlier.url, embedding_api_key="new")).api_key == "new"
    moved = {"embedding_url": "http://127.0.0.1:2/v1", "embedding_api_key": "new"}
    assert with_key(earlier, Settings(**moved)).api_key is None
    assert with_key(earlier, Settings(**moved, embedding_old_api_key="old")).api_key == "old"
    vectors.remember_choice(database, changed, replace(earlier, api_key="secret"))
    assert vectors.wanted_set(database).choice.api_key is None
