import json
import shlex
import socket
import uuid

import psycopg
import pytest
from confluent_kafka import Consumer
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from ops.alerts.kept import send_kept_alerts
from ops.migration import engine
from ops.migration.addresses import shown
from schemas.settings import Settings
from store.receipts import recent_receipts
from tests.eventually import eventually
from tests.in_process import InProcess, services

NOTHING = {"copied": 0, "verified": 0, "deleted": 0}


@pytest.fixture
def ends(source, two_databases):
    """The search paths differ, and so do the table's schemas."""
    return source.url, two_databases[1]


@pytest.fixture
def kvarn(tmp_path, postgres):
    return InProcess(tmp_path / "home", {"PGPASSWORD": conninfo_to_dict(postgres).get("password", "")})


@pytest.fixture
def name():
    return f'"Anna\'s {uuid.uuid4().hex[:8]}"'


@pytest.fixture
def arguments(ends, name):
    for url, ids in zip(ends, ("1, 2, 3, 40", "4"), strict=True):
        run(url, f"CREATE TABLE {name} (id int PRIMARY KEY, note text DEFAULT 'it''s $HOME')")
        run(url, f"INSERT INTO {name} SELECT unnest(ARRAY[{ids}])")
    return ["migrate", "--from", ends[0], "--to", ends[1], "--table", name]


@pytest.fixture
def dead_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def run(url, statement):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(statement)
        return [value for (value,) in cursor] if cursor.description else None


def ids(ends, name):
    return [run(url, f"SELECT id FROM {name} ORDER BY 1") for url in ends]


def test_receipts_command_moves_the_rows_back_and_says_what_else_it_takes(kvarn, arguments, ends, name):
    done = kvarn.json(*arguments, "--where", "id < 9 AND note = 'it''s $HOME'", "--delete-source")
    assert [done[key] for key in (*NOTHING, "refused")] == [3, 3, 3, None]
    assert ids(ends, name) == [[40], [1, 2, 3, 4]]
    [receipt] = kvarn.json("migrate", "history")
    assert receipt == done
    assert receipt["checkpoint"]["success"]
    assert receipt["notes"] == ["The way back also moves rows that were at the destination before this run: 1."]
    assert receipt["tables"][0]["source_digest"] in kvarn.run("migrate", "history", receipt["id"]).stdout
    assert {file.stat().st_mode & 0o077 for file in kvarn.home.rglob("*")} == {0}
    kvarn.run(*shlex.split(receipt["move_back"])[1:])
    assert ids(ends, name) == [[1, 2, 3, 4, 40], []]


def test_dry_run_shows_objections_and_changes_nothing(kvarn, arguments, ends, name):
    [load] = kvarn.json(*arguments, "--dry-run", "--where", "id < 9")["tables"]
    assert (load["rows"], load["bytes"] > 0) == (3, True)
    run(ends[1], f"ALTER TABLE {name} DROP note")
    preview = kvarn.json(*arguments, "--dry-run", "--delete-source", expect=1)
    assert preview.items() >= NOTHING.items()
    assert "note" in preview["objections"][0]["reason"] in preview["refused"]
    assert ids(ends, name) == [[1, 2, 3, 40], [4]]
    assert not kvarn.home.exists()


def test_copy_that_leaves_a_column_behind_says_so(kvarn, arguments, ends, name):
    run(ends[1], f"ALTER TABLE {name} DROP note")
    assert "The column note" in kvarn.run(*arguments).stdout


def test_rows_at_the_destination_excuse_a_small_source_only_after_a_deletion(kvarn, arguments, ends, name):
    move = [*arguments, "--delete-source", "--expect-rows"]
    for _ in range(2):
        assert "far fewer" in kvarn.json(*move, "5", expect=1)["refused"]
    assert [kvarn.json(*move, "4")["deleted"] for _ in range(2)] == [4, 0]


def test_killed_run_is_unfinished_and_has_its_way_back(kvarn, arguments, monkeypatch):
    def die(*_):
        raise SystemExit(137)

    monkeypatch.setattr(engine, "migrate", die)
    kvarn.run(*arguments, expect=137)
    [receipt] = kvarn.json("migrate", "history")
    assert receipt["state"] == "unfinished"
    assert receipt["move_back"].startswith("kvarn migrate --from")


@pytest.mark.parametrize(
    "spelling",
    [
        "postgresql://u:hemlig@127.0.0.1:{}/db",
        "postgresql://u:h%65mlig@127.0.0.1:{}/db?sslpassword=hemlig",
        "postgres://127.0.0.1:{}/db?password=hemlig",
        "host=127.0.0.1 port={} password = 'a hemlig'",
        "host=127.0.0.1 port={} password=a hemlig",
        "host=127.0.0.1 port={} dbname=postgresql://u:hemlig@h/db",
        "postgresql://127.0.0.1:{}/hemlig@127.0.0.1/db",
        "postgresql://u:a@hemlig%zz@127.0.0.1:{}/db",
        "postgresql+psycopg://u:hemlig@127.0.0.1:{}/db",
    ],
)
def test_failure_gives_counts_a_receipt_and_an_alert_with_no_password(kvarn, dead_port, spelling):
    url = spelling.format(dead_port)
    done = kvarn.run("migrate", "--from", url, "--to", url, "--table", "a", "b", "--json", expect=1)
    assert json.loads(done.stdout).items() >= (NOTHING | {"state": "refused", "subject": "a, b"}).items()
    files = [file.read_text() for file in kvarn.home.rglob("*.json")]
    assert len(files) == 2
    assert "mlig" not in done.output + "".join(files)


@pytest.mark.parametrize(
    "url", ["postgresql://a%40b:x@h:1/d%20b?options=-c%20a%3Db", "host=/a,b password=x dbname='it\\'s'", "host=::1"]
)
def test_shown_address_is_the_same_but_for_the_password(url):
    assert conninfo_to_dict(shown(url)) == {k: v for k, v in conninfo_to_dict(url).items() if k != "password"}
    assert shown(make_conninfo("", host="h", password="a@hemlig")) == "postgresql://h/"
    assert "hemlig" not in shown("postgresql://u:a@hemlig@h/db")


@pytest.mark.parametrize(
    "words",
    [
        ["--from", "", "--to", "dbname=b"],
        ["--to", "dbname=b", "--delete-source"],
        ["--from", "dbname=a", "--to", "dbname=b", "--table", "t", "--where", ""],
        ["--from", "dbname=a", "password=hemlig", "--to", "dbname=b", "--table", "t"],
    ],
)
def test_wrong_usage_does_nothing(kvarn, words):
    assert "hemlig" not in kvarn.run("migrate", *words, expect=2).output
    assert not kvarn.home.exists()


def test_refusal_reaches_a_running_stack_and_ones_own_kafka_at_once(kvarn, stack, name):
    client, refuse = services(stack)["kafka"]["client"], ["migrate", "--from", "x", "--to", "y", "--table"]
    own_kafka = {"KVARN_KAFKA_BOOTSTRAP": client["bootstrap.servers"], "KVARN_KAFKA": json.dumps(client)}
    InProcess(kvarn.home, own_kafka).run(*refuse, f"{name}.own", expect=1)
    running = InProcess(stack.home, {})
    refused = running.json(*refuse, name, expect=1)["refused"]
    [alert] = [alert for alert in running.json("alerts") if name in alert["subject"]]
    assert running.json("alerts", "resolve", alert["id"]) == {"resolved": [alert["id"]]}
    consumer, heard = Consumer(client | {"group.id": name, "auto.offset.reset": "earliest"}), []
    consumer.subscribe(["kvarn.alerts"])

    def all_have_come():
        heard.extend(record for record in consumer.consume(10, 0.05) if name in record.key().decode())
        return len(heard) >= 3

    eventually(all_have_come)
    consumer.close()
    key = f"migration:{alert['subject']}".encode()
    opening, resolution = [json.loads(record.value()) for record in heard if record.key() == key]
    assert opening == {field: value for field, value in alert.items() if field != "id"}
    assert opening["message"].startswith(refused)
    assert resolution["resolved_at"]


def test_refusals_wait_for_a_store_open_once_and_are_resolved_by_success(kvarn, arguments, database, database_url):
    for _ in range(2):
        kvarn.run(*arguments, "--expect-rows", 1000, expect=1)
    send_kept_alerts(Settings(home=kvarn.home, database_url=database_url))
    [(message,)] = database.execute("SELECT message FROM api.alerts WHERE resolved_at IS NULL")
    assert "run the migration again" in message
    done = InProcess(kvarn.home, kvarn.environment | {"KVARN_DATABASE_URL": database_url}).json(*arguments)
    assert database.execute("SELECT resolved_at IS NOT NULL FROM api.alerts").fetchall() == [(True,)]
    newest, *earlier = recent_receipts(database, 10)
    assert (newest.id, newest.copied, [one.state for one in earlier]) == (done["id"], done["copied"], ["refused"] * 2)
    assert not [*kvarn.home.glob("alerts/*")]
