import subprocess
import tomllib
import uuid
import zipfile

import pytest
from alembic import command
from psycopg.conninfo import make_conninfo

from answers.search import search
from ops.backup import archive
from ops.backup.pg_tools import PgTools
from schemas.errors import BadInputError, KvarnError, SetupError
from schemas.search import Search
from store import backups, ledger
from store.changes import read_changes
from store.custody import require_open, row_counts, store_tables
from store.database import connect
from store.schema import migrate
from tests.chatted import store_a_chat
from tests.events import speech

ARTICLE = {"kind": "article", "source_id": "a", "language": "sv", "text": "Trafikverket stänger bron i Luleå i maj."}
SCHEMA = (
    "SELECT indexdef FROM pg_indexes WHERE schemaname = 'kvarn' ORDER BY 1",
    "SELECT sequencename, last_value FROM pg_sequences ORDER BY 1",
    "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1",
    "SELECT description FROM pg_description WHERE objoid >= 16384 ORDER BY 1",
    "TABLE alembic_version",
)


def rewritten(file, change):
    """A copy with another manifest, and with checksums that hold."""
    manifest, files = archive.read_backup(file)
    copy = file.with_name(uuid.uuid4().hex)
    copy.write_bytes(file.read_bytes()[: manifest.dump_bytes])
    change(written := manifest.model_dump())
    archive.seal(copy, archive.Manifest(**written), files)
    return copy


def assert_same_schema(one, other):
    for query in SCHEMA:
        assert one.execute(query).fetchall() == other.execute(query).fetchall()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "my backup"


@pytest.fixture
def taken(database, database_url, kvarn_on, file):
    database.execute("INSERT INTO drops VALUES ('a', 'b')")
    kvarn_on(database_url).run("backup", file)
    return file


def test_one_moment_of_a_working_store_comes_back_in_a_database_of_an_ordinary_user(
    database, database_url, empty_url, kvarn_on, file, publish, send, embedder, monkeypatch
):
    publish([speech("1"), speech("2", 'Skolan behöver fler lärare.\n\\.\nCOPY "kvarn"."work" '), ARTICLE])
    send(speech("runs"), b"broken")
    assert ledger.lease(database, "prepare", uuid.uuid4(), ledger.Appetite())
    database.execute('CREATE TABLE "Later" (id serial PRIMARY KEY); INSERT INTO "Later" DEFAULT VALUES')
    cursor = read_changes(database, "", (), 1).cursor
    database.execute("INSERT INTO reader_login VALUES ('reader', 'secret')")
    store_a_chat(database)
    before, dumping = row_counts(database), PgTools.dumping

    def write_first(*arguments):
        database.execute("INSERT INTO drops VALUES ('after', 'the snapshot')")
        return dumping(*arguments)

    monkeypatch.setattr(PgTools, "dumping", write_first)
    made = kvarn_on(database_url).json("backup", file)
    restored = kvarn_on(empty_url).json("restore", file, "--no-start")

    assert made["tables"] == restored["tables"]
    assert made["store"]["embedding_recipes"][0]["recipe"] == embedder.recipe.recipe
    assert file.stat().st_mode & 0o777 == 0o600
    with connect(empty_url) as copy:
        require_open(copy)
        assert row_counts(copy) == before | {"chats": 0, "turns": 0}
        assert_same_schema(copy, database)
        assert search(copy, embedder, Search(q="lärare")) == search(database, embedder, Search(q="lärare")) != []
        assert copy.execute("SELECT state, attempts, lease FROM work").fetchall() == [("waiting", 0, None)]
        assert not copy.execute("TABLE reader_login").rowcount
        assert len(read_changes(copy, cursor, (), 9).changes) == 2


def test_settings_and_own_files_go_along_without_a_secret(database_url, new_database, kvarn_on, tmp_path, monkeypatch):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "summary.md").write_text("Be brief.")
    (tmp_path / "prompts" / ".env").write_text("hush")
    (tmp_path / "kvarn.toml").write_text(
        "embedding_dimensions = 128\nalert_urls = ['json://hush']\n"
        "[models.big]\nname = 'big'\napi_key = 'hush'\nvllm.arguments = ['--api-key=hush']"
    )
    url = make_conninfo(database_url, sslpassword="hush")
    source = kvarn_on(url, KVARN_PROMPTS=str(tmp_path / "prompts"), KVARN_LLM_API_KEY="hush")
    (source.home / "migrations").mkdir(parents=True)
    (source.home / "migrations" / "1.json").write_text("{}")
    commands, popen = [], subprocess.Popen
    with monkeypatch.context() as spying:
        spying.setattr(subprocess.Popen, "__init__", spied(popen.__init__, commands))
        made = source.json("backup", tmp_path)
    (tmp_path / "kvarn.toml").unlink()
    target = kvarn_on(new_database())

    restored = target.json("restore", tmp_path)

    with zipfile.ZipFile(made["path"]) as tail:
        assert "hush" not in repr([commands, *map(tail.read, tail.namelist())])
    assert "pg_dump" in repr(commands)
    assert "password=" not in repr(commands)
    assert tomllib.loads((target.home / "kvarn.toml").read_text()) == {"embedding_dimensions": 128}
    assert tomllib.loads((target.home / "restored" / "kvarn.toml").read_text())["models"]["big"]["name"] == "big"
    assert (target.home / "restored" / "prompts" / "summary.md").read_text() == "Be brief."
    assert (target.home / "migrations" / "1.json").exists()
    assert restored["check"] is None
    assert "other settings: models, prompts." in restored["notes"][-1]


def spied(start, commands):
    return lambda process, command, **options: commands.append(command) or start(process, command, **options)


def test_backup_is_whole_or_absent_and_replaces_nothing(taken, database_url, kvarn_on, tmp_path, monkeypatch):
    kvarn, content = kvarn_on(database_url), taken.read_bytes()
    with pytest.raises(SetupError, match="exists and is left"):
        kvarn.run("backup", taken)
    with pytest.raises(SetupError, match="No such file"):
        kvarn.run("backup", f"{tmp_path}/unmounted/")
    (tmp_path / ".kvarn-killed.partial").write_bytes(content[:100])
    monkeypatch.setattr(PgTools, "count_rows", lambda *_: {})
    with pytest.raises(BadInputError, match="does not hold the rows"):
        kvarn.run("backup", tmp_path)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir() if file.is_file()] == [(taken, content)]


def test_bad_file_is_refused_before_anything_changes(taken, empty_url, kvarn_on, tmp_path):
    kvarn, content = kvarn_on(empty_url), taken.read_bytes()
    middle = len(content) // 2
    cases = {rewritten(taken, lambda m: m["store"].update(schema_version="9999")): "newer Kvarn"}
    cases |= {rewritten(taken, lambda m: m.update(format=2)): "newer Kvarn", tmp_path / "none": "not a file"}
    for number, (bad, cause) in enumerate(
        {
            b"": "not a backup",
            b"SELECT 1;": "not a backup",
            content[:middle]: "cut off",
            content[:-1]: "cut off",
            content[:-400] + bytes(50) + content[-350:]: "damaged",
            content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]: "checksum",
        }.items()
    ):
        (tmp_path / str(number)).write_bytes(bad)
        cases[tmp_path / str(number)] = cause
    assert kvarn.json("backup", taken, "--verify")["verified"]
    for file, cause in cases.items():
        for arguments in (["restore", file], ["backup", file, "--verify"]):
            with pytest.raises(KvarnError, match=cause):
                kvarn.run(*arguments)
    assert not kvarn.home.exists()
    with connect(empty_url) as connection:
        assert not store_tables(connection)


def test_database_that_holds_anything_is_refused(taken, database_url, new_database, empty_url, kvarn_on):
    started = new_database()
    for url, change, cause in [
        (database_url, "SELECT", "holds a store already"),
        (empty_url, "CREATE SCHEMA api; CREATE VIEW api.mine AS SELECT 1", "lose view api.mine"),
        (started, "CREATE VIEW public.mine AS TABLE api.documents", "lose mine"),
        (started, "INSERT INTO heartbeats VALUES ('intake', now())", "Stop them first"),
    ]:
        with connect(url) as connection:
            connection.execute(change)
            with pytest.raises(SetupError, match=cause):
                kvarn_on(url).run("restore", taken)
            require_open(connection)


def test_unfinished_restore_is_no_store_and_the_next_starts_over(taken, new_database, kvarn_on, tmp_path):
    kvarn = kvarn_on(url := new_database())
    other_rows = rewritten(taken, lambda m: m["tables"]["kvarn.drops"].update(digest="0" * 16))
    with pytest.raises(KvarnError, match=r"kvarn\.drops differ"):
        kvarn.run("restore", other_rows)
    with pytest.raises(SetupError, match="restore into this database has not finished"):
        kvarn.run("backup", tmp_path)
    kvarn.run("restore", taken, "--no-start")
    with connect(url) as connection:
        require_open(connection)
        assert row_counts(connection)["drops"] == 1


def test_digest_tells_any_change_of_a_value_and_no_change_of_order(database):
    database.execute("CREATE TABLE pairs (a text, b text)")
    digests = []
    for rows in (
        "('a', 'b'), ('c', 'd')",
        "('c', 'd'), ('a', 'b')",
        "('ab', ''), ('c', 'd')",
        "('a', 'd'), ('c', 'b')",
    ):
        database.execute(f"TRUNCATE pairs; INSERT INTO pairs VALUES {rows}")
        digests.append(backups.contents(database)["kvarn.pairs"].digest)
    assert digests[0] == digests[1]
    assert len(set(digests)) == 3


def test_older_store_is_backed_up_as_it_is_and_migrated_by_the_restore(
    empty_url, new_database, database, kvarn_on, file, monkeypatch
):
    upgrade = command.upgrade
    with monkeypatch.context() as older:
        older.setattr(command, "upgrade", lambda config, _: upgrade(config, "0011"))
        migrate(empty_url)
    assert kvarn_on(empty_url).json("backup", file)["store"]["schema_version"] == "0011"
    kvarn_on(url := new_database()).run("restore", file, "--no-start")
    with connect(url) as restored:
        assert_same_schema(restored, database)
