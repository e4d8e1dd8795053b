"""The change feed on real Postgres, with transactions that really overlap."""

import random
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from alembic import command
from psycopg.conninfo import make_conninfo

from benchmarks.stories import add_texts
from schemas.edits import EditedRow, Edits
from schemas.errors import ExpiredError
from schemas.kinds import Kind
from schemas.nightly import Nightly
from schemas.stories import Placement
from store import changes, stories
from store.changes import note_no_topic, note_relayed, note_switch, read_changes, visible_ids
from store.database import connect, snapshot
from store.decisions import apply_edits
from store.erasure import erase
from store.retention import apply_retention
from store.schema import migrate
from tests.events import deletion, speech, tender
from tests.store.test_stories import ROWS_READ


class Follower:
    def __init__(self, connection, cursor="", kinds=(), limit=100):
        self.connection, self.cursor, self.kinds, self.limit, self.seen = connection, cursor, kinds, limit, []

    def news(self):
        start = len(self.seen)
        while True:
            page = read_changes(self.connection, self.cursor, self.kinds, self.limit)
            self.cursor = page.cursor
            self.seen += page.changes
            if not page.changes:
                return [f"{change.change} {change.document_id}" for change in self.seen[start:]]


def add(connection, *ids, days_ago=0):
    connection.execute(
        "INSERT INTO outbox (document_id, change, changed_at)"
        " SELECT unnest(%s::text[]), 'published', now() - make_interval(days => %s)",
        [list(ids), days_ago],
    )


def trim(connection):
    return apply_retention(connection, Nightly())["outbox"]


def test_late_commit_is_not_missed_and_no_open_transaction_holds_the_feed_up(database, database_url):
    follower = Follower(database)
    database.execute("SET lock_timeout = '5s'")
    with connect(database_url) as slow, connect(database_url) as backup, snapshot(backup):
        backup.execute("TABLE outbox")
        with slow.transaction():
            add(slow, "speech:slow")
            add(database, "speech:quick")
            assert follower.news() == ["published speech:quick"]
        assert follower.news() == ["published speech:slow"]
    assert follower.news() == []


def test_older_transaction_that_changes_a_document_last_comes_last(database, database_url, publish, send):
    publish([speech()])
    follower = Follower(database)
    with connect(database_url) as older, older.transaction():
        add(older, "speech:other")
        publish([speech(text="Ändrad.")])
        older.execute("INSERT INTO outbox (document_id, change) VALUES ('speech:1', 'deleted')")
    assert [line for line in follower.news() if "speech:1" in line][-2:] == ["published speech:1", "deleted speech:1"]


def test_followers_of_racing_writers_end_with_the_stores_state(database, database_url, monkeypatch):
    monkeypatch.setattr(changes, "AT_ONCE", 4)
    database.execute("CREATE TABLE state AS SELECT 'speech:' || n AS id, 0 AS edits FROM generate_series(0, 11) AS n")

    def write(seed):
        chance = random.Random(seed)
        with connect(database_url) as connection:
            for _ in range(40):
                with connection.transaction(force_rollback=chance.random() < 0.2):
                    for id in sorted(f"speech:{n}" for n in chance.sample(range(12), 2)):
                        connection.execute(
                            "WITH edited AS (UPDATE state SET edits = edits + 1 WHERE id = %s RETURNING *)"
                            " INSERT INTO outbox (document_id, change, changed_at)"
                            " SELECT id, 'published', to_timestamp(edits) FROM edited",
                            [id],
                        )
                        connection.execute("SELECT pg_sleep(%s)", [chance.random() / 500])

    def follow(limit):
        with connect(database_url) as connection:
            follower = Follower(connection, limit=limit)
            while not all(writer.done() for writer in writers):
                follower.news()
            follower.news()
            return follower.seen

    with ThreadPoolExecutor(6) as threads:
        writers = [threads.submit(write, seed) for seed in range(4)]
        one, other = threads.map(follow, (3, 100))
    assert [writer.result() for writer in writers] == [None] * 4
    assert one == other
    for id, edits in database.execute("TABLE state"):
        assert [c.changed_at.timestamp() for c in one if c.document_id == id] == list(range(1, edits + 1)) != []


def test_edit_deletion_and_erasure_are_told_and_a_repeat_only_if_it_names_the_source(database, publish):
    follower = Follower(database)
    for event in (speech(source=None), speech(source=None), speech(), speech(), speech(text="Ändrad."), deletion()):
        publish([event])
    assert follower.news() == ["published speech:1"] * 3 + ["deleted speech:1"]
    erase(database, ["speech:1"])
    assert follower.news() == Follower(database).news() == ["deleted speech:1"]


def test_erasure_reads_no_other_documents_changes(database):
    add(database, *(f"speech:{n}" for n in range(2000)))
    database.execute("ANALYZE outbox")
    with database.transaction():
        before = dict(database.execute(ROWS_READ))
        erase(database, ["speech:1"])
        assert dict(database.execute(ROWS_READ))["outbox"] - before["outbox"] < 20


def test_manifests_and_decisions_are_told_and_erased_with_the_pack(database, publish):
    def manifest(**fields):
        publish([{"kind": "tender", "pack": "bridge", "source_id": "list"} | fields])
        return follower.news()

    def decide(*ids):
        rows = [EditedRow(id, {"Owner": "Sales"}, {}, {}, None, None, False) for id in ids]
        apply_edits(database, Edits("bridge", "matrix.xlsx", uuid.uuid4().hex, rows, []))
        return sorted(follower.news())

    publish([tender("The supplier shall report every month.", file) for file in "ab"])
    follower = Follower(database, "now")
    assert follower.news() == manifest(manifest=["a", "b"]) == []
    for fields in ({"manifest": ["a"]}, {"manifest": ["b", "a"]}, {"manifest": ["a"]}, {"deleted": True}):
        assert manifest(**fields) == ["extracted tender:bridge/b"]
    assert manifest(manifest=["b", "a"]) == []

    [(id,)] = database.execute("SELECT id FROM api.requirements WHERE file = 'a'")
    assert decide(id, "own") == ["decided tender:bridge/", "decided tender:bridge/a"]
    assert decide(id, "own") == []
    erase(database, ["tender:list"])
    assert sorted(Follower(database).news()) == [f"deleted tender:bridge/{file}" for file in ("", "a", "b")]


def test_merged_stories_and_a_switch_of_models_name_each_article_that_stays(database, database_url, monkeypatch):
    monkeypatch.setattr(changes, "AT_ONCE", 4)
    add_texts(database, dict.fromkeys(f"article:{n}" for n in range(6)))
    database.execute("INSERT INTO story_articles SELECT document_id, right(document_id, 1)::int / 3, now() FROM texts")
    follower = Follower(database)
    with connect(database_url) as other, other.transaction():
        other.execute("SELECT FROM texts WHERE document_id = 'article:5' FOR UPDATE")
        stories.write_placement(database, [], Placement(merges={1: 0}))
        assert sorted(follower.news()) == ["regrouped article:3", "regrouped article:4"]
        note_switch(database)
        assert follower.news() == [f"embedded article:{n}" for n in range(5)]
    assert visible_ids(database, "article:2", [Kind.ARTICLE, Kind.TENDER], 2) == ["article:3", "article:4"]


def test_filtered_follower_advances_and_reads_no_other_kind(database):
    add(database, "tender:first", *(f"speech:{n}" for n in range(4500)), "tender:last")
    follower = Follower(database, kinds=[Kind.TENDER, Kind.MOTION])
    assert follower.news() == ["published tender:first", "published tender:last"]
    add(database, "speech:new")
    assert follower.news() == []
    assert follower.cursor == read_changes(database, "now", (), 1).cursor
    database.execute("ANALYZE outbox")
    with database.transaction():
        before = dict(database.execute(ROWS_READ))
        assert len(changes._changes(database, 0, [Kind.TENDER, Kind.MOTION], 1000)) == 2
        assert dict(database.execute(ROWS_READ))["outbox"] - before["outbox"] < 20


def test_only_a_cursor_that_has_missed_a_trimmed_change_expires(database):
    behind, caught_up = Follower(database), Follower(database)
    for id in ("speech:1", "speech:2"):
        behind.news()
        add(database, id, days_ago=40)
        caught_up.news()
    assert trim(database) == 2
    with pytest.raises(ExpiredError, match=r"no longer kept.*cursor=now"):
        behind.news()
    add(database, "speech:young")
    add(database, "speech:old, but committed later", days_ago=40)
    assert trim(database) == 0
    assert len(caught_up.news()) == len(Follower(database).news()) == 2
    assert database.execute("SELECT count(*) FROM numberings").fetchone() == (2,)


def test_unrelayed_changes_stay_until_the_topic_has_long_been_gone(database):
    add(database, "speech:1", "speech:2", days_ago=40)
    note_relayed(database, changes.unrelayed(database)[0].number)
    assert trim(database) == 1
    note_no_topic(database)
    assert trim(database) == 0
    database.execute("UPDATE change_feed SET no_topic_since = now() - interval '31 days'")
    assert trim(database) == 1


def test_cursor_from_a_future_that_was_undone_expires_and_no_number_comes_again(postgres, database_url):
    original, name = psycopg.conninfo.conninfo_to_dict(database_url)["dbname"], f"test_{uuid.uuid4().hex}"
    with ExitStack() as stack:
        server = stack.enter_context(psycopg.connect(postgres, autocommit=True))
        with connect(database_url) as store:
            add(store, "speech:1", "speech:2")
            early = read_changes(store, "", (), 1).cursor
        server.execute(f"CREATE DATABASE {name} TEMPLATE {original}")
        stack.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
        store, restored = (stack.enter_context(connect(make_conninfo(postgres, dbname=n))) for n in (original, name))
        add(store, "speech:undone")
        lagging, undone = (read_changes(store, "", (), limit) for limit in (1, 9))
        add(restored, "speech:3", "speech:4")
        assert read_changes(restored, early, (), 9).changes[1].number > undone.changes[-1].number
        for page in (lagging, undone):
            with pytest.raises(ExpiredError, match="restore"):
                read_changes(restored, page.cursor, (), 9)


def test_changes_from_before_the_feed_are_in_it(database, database_url, monkeypatch):
    upgrade = command.upgrade
    database.execute("DROP SCHEMA kvarn, api CASCADE")
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "0018"))
        migrate(database_url)
    add(database, "speech:1", "article:2")
    migrate(database_url)
    add(database, "speech:3")
    assert Follower(database, limit=1).news() == [f"published {id}" for id in ("speech:1", "article:2", "speech:3")]
    assert len(changes.unrelayed(database)) == 3
