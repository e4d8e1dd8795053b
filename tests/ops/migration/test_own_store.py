import socket
import tomllib
import uuid

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from answers.search import search
from ops.migration import own_store
from ops.migration.own_store import check_move, move_store
from ops.stack.settings_template import set_in_file, write_template
from schemas.embedding import Embedded
from schemas.errors import SetupError, UnavailableError
from schemas.ledger import Place, Record
from schemas.migration import Outcome
from schemas.results import EmbeddingRecipe, Span
from schemas.search import Search
from store import receiving
from store.arrivals import accept
from store.changes import read_changes
from store.custody import require_open, row_counts
from store.database import connect
from store.passages import add_passages
from store.vectors import embedding_sets, use_embedding
from tests.chatted import store_a_chat
from tests.events import speech
from tests.in_process import InProcess

INDEXES = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'kvarn' ORDER BY 1"
SEQUENCES = "SELECT sequencename, last_value FROM pg_sequences ORDER BY 1"
ARTICLE = {"kind": "article", "source_id": "a", "language": "sv", "text": "Trafikverket stänger bron i Luleå i maj."}


def write(url):
    with connect(url) as connection:
        connection.execute("INSERT INTO drops VALUES (%s, '')", (uuid.uuid4().bytes,))


def test_work_goes_on_at_the_new_server_with_nothing_recomputed(
    database, database_url, new_database, publish, send, embedder, tmp_path
):
    publish([speech("1"), speech("2", "Skolan behöver fler lärare."), ARTICLE])
    use_embedding(database, wanted := EmbeddingRecipe("wanted", "another model", 2))
    begun = Embedded([(Span(0, 3), b"digest")], {b"digest": [0, 1]}, 1, None)
    add_passages(database, wanted, {"speech:1": begun}, {"speech:1": "Fru"})
    send(speech("waits"), b"broken")
    database.execute("CREATE TABLE later (id serial PRIMARY KEY); INSERT INTO later DEFAULT VALUES")
    cursor = read_changes(database, "", (), 1).cursor
    database.execute("UPDATE riksdag_following SET accepted = 7")
    database.execute("INSERT INTO reader_login VALUES ('reader', 'secret')")
    store_a_chat(database)
    file, url = tmp_path / "kvarn.toml", new_database()
    own = "kafka_bootstrap = '127.0.0.1:1'\nray_address = '127.0.0.1:1'\n[tenders]\nseed = 3  # mine\n"
    file.write_text(f'# Anna\'s settings\ndatabase_url = "{database_url}"\n{own}')
    kvarn = InProcess(tmp_path / "home", {})

    receipt = kvarn.json("migrate", "--store", "--to", url)

    assert (receipt["verified"], receipt["deleted"]) == (sum(row_counts(database).values()), 0)
    assert tomllib.loads(file.read_text())["database_url"] == url
    assert file.read_text().startswith("# Anna's settings\n")
    assert file.read_text().endswith(own)
    with connect(url) as moved:
        require_open(moved)
        assert row_counts(moved) == row_counts(database)
        assert embedding_sets(moved) == embedding_sets(database)
        for query in (INDEXES, SEQUENCES, "SELECT accepted FROM riksdag_following", "TABLE api.stories"):
            assert moved.execute(query).fetchall() == database.execute(query).fetchall()
        assert search(moved, embedder, Search(q="lärare")) == search(database, embedder, Search(q="lärare")) != []
        assert not moved.execute("TABLE reader_login").fetchall()
        assert len(read_changes(moved, cursor, (), 9).changes) == 2
        originals = moved.execute("SELECT original FROM revisions").fetchall()
        assert accept(moved, [Record("again", None, value, Place(2**50, 9)) for (value,) in originals]) == []
        assert moved.execute("SELECT document_id FROM work").fetchall() == [("speech:waits",)]
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction, match="closed this store"):
        send(speech("late"))
    with pytest.raises(SetupError, match="has moved to"):
        require_open(database)
    assert InProcess(kvarn.home, {"KVARN_DATABASE_URL": database_url}).json("migrate", "reopen") == {"reopened": True}
    assert send(speech("late")) == []


def test_failed_start_says_that_the_store_has_moved(database_url, new_database, tmp_path):
    file, url = tmp_path / "kvarn.toml", new_database()
    file.write_text(f'database_url = "{database_url}"\n')

    with socket.create_server(("127.0.0.1", 0)) as taken:
        kvarn = InProcess(tmp_path / "home", {"KVARN_HTTP_PORT": str(taken.getsockname()[1])})
        refused = kvarn.json("migrate", "--store", "--to", url, expect=1)["refused"]

    assert refused.startswith("The store has moved")
    assert "http_port" in refused
    assert tomllib.loads(file.read_text())["database_url"] == url


def test_new_address_stands_above_the_templates_tables(tmp_path):
    write_template(file := tmp_path / "kvarn.toml")
    template = file.read_text()
    for url in ('password="a\\1"', "host=b"):
        set_in_file(file, "database_url", url)
    assert file.read_text() == f'database_url = "host=b"\n{template}'


def test_broken_move_is_resumed_or_begun_again(database, database_url, new_database, monkeypatch):
    url, outcome = new_database(), Outcome()

    def break_off():
        def fail(*_):
            with pytest.raises(UnavailableError, match="closed this store"):
                write(database_url)
            raise KeyboardInterrupt

        monkeypatch.setattr(receiving, "build_indexes", fail)
        with pytest.raises(KeyboardInterrupt):
            move_store(database_url, url, Outcome(), print)
        monkeypatch.undo()

    write(database_url)
    break_off()
    with connect(url) as half, pytest.raises(SetupError, match="only a part"):
        require_open(half)
    database.execute("DELETE FROM drops")
    write(database_url)
    monkeypatch.setattr(own_store, "reopen", lambda _: None)  # as when the command is killed
    break_off()
    move_store(database_url, url, outcome, print)
    assert {(table.copied, table.verified) for table in outcome.tables} == {(0, 1)}
    with connect(url) as moved:
        for query in (INDEXES, "TABLE drops"):
            assert moved.execute(query).fetchall() == database.execute(query).fetchall()


def test_store_moves_only_to_a_vacant_database(database_url, new_database):
    url = new_database()
    check_move(database_url, url)
    with pytest.raises(SetupError, match="own database"):
        check_move(database_url, make_conninfo(database_url, application_name="other"))
    for change, cause in {
        "INSERT INTO heartbeats VALUES ('intake', now())": "Stop them first",
        "INSERT INTO drops VALUES ('', '')": "holds a store already",
        "UPDATE custody SET state = 'arriving', store = gen_random_uuid()": "another move",
    }.items():
        with connect(url) as connection:
            connection.execute(change)
        with pytest.raises(SetupError, match=cause):
            move_store(database_url, url, Outcome(), print)
    write(database_url)
