"""No row is lost, whatever happens to either side. Faults are let in through the engine's progress reports."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from ops.migration import copying, deletion, manifests, rows
from ops.migration.engine import migrate
from ops.migration.planning import make_plan
from schemas.migration import Objection, Outcome

TABLE = "CREATE TABLE speeches (id int PRIMARY KEY, text text)"
FILL = "INSERT INTO speeches SELECT n, 'speech ' || n FROM generate_series(1, 300) n"
ALL = [(n, f"speech {n}") for n in range(1, 301)]
FAMILY = """
CREATE TABLE debates (id int PRIMARY KEY); INSERT INTO debates VALUES (1), (2), (3);
CREATE TABLE replies (id int PRIMARY KEY, debate int REFERENCES debates ON DELETE CASCADE);
INSERT INTO replies VALUES (1, 1), (2, 2)
"""


class Crash(BaseException):
    pass


def crash():
    raise Crash


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(manifests, "BATCH", 150)
    monkeypatch.setattr(copying, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(copying, "BLOCKS_IN_PIECE", 3)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(rows, "LOCK_WAIT", "150ms")


@pytest.fixture
def speeches(source, destination):
    source.run(f"{TABLE}; {FILL}; ANALYZE speeches")
    destination.run(TABLE)


@pytest.fixture
def move(request_for):
    """Deletes unless told otherwise. `Copied=action` runs it at the first report that begins with that word."""

    def move(*tables, plan=None, **options):
        actions = {word: options.pop(word) for word in list(options) if word.istitle()}
        request, outcome = request_for(*tables or ["speeches"], **{"delete_source": True} | options), Outcome()
        migrate(request, plan or make_plan(request), outcome, lambda said: actions.pop(said.split()[0], int)())
        return outcome

    return move


def held(side, table="speeches"):
    return side.rows(f"SELECT * FROM {table} ORDER BY 1")


def on_insert(side, body):
    side.run(
        f"CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN NEW; END $$;"
        "CREATE TRIGGER meddle BEFORE INSERT ON speeches FOR EACH ROW EXECUTE FUNCTION meddle()"
    )


def cut(side):
    side.run(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE datname = current_database() AND application_name = 'kvarn'"
    )


def before_each_delete(monkeypatch, action):
    delete = deletion.Deletion._delete
    monkeypatch.setattr(deletion.Deletion, "_delete", lambda *arguments: (action(), delete(*arguments))[1])


def is_locked(side, statement):
    try:
        side.run(f"SET LOCAL lock_timeout = 1; {statement}")
    except psycopg.errors.LockNotAvailable:
        return True
    return False


def failed_checks(outcome):
    results = outcome.checkpoint["validation_results"][0]["expectations"]
    return {result["kwargs"].get("column_B") for result in results if not result["success"]}


def test_the_incident_is_refused_when_only_117_rows_arrive(speeches, source, destination, move):
    on_insert(destination, "IF NEW.id BETWEEN 118 AND 300 THEN RETURN NULL; END IF")
    destination.run("INSERT INTO speeches SELECT n, 'unrelated' FROM generate_series(1001, 1183) n")
    outcome = move()
    assert "300 rows at the source and 117 at the destination" in outcome.refused
    assert "id=118" in outcome.refused
    assert failed_checks(outcome) == {"destination_rows", "matching_rows", "destination_digest"}
    assert len(held(destination)) == 300
    assert held(source) == ALL


@pytest.mark.parametrize(("expected", "ground"), [(None, "estimate of 300"), (425_000, "425,000 of --expect-rows")])
def test_a_source_that_shows_too_few_rows_is_refused(
    speeches, source, destination, request_for, move, expected, ground
):
    plan = make_plan(request_for("speeches", delete_source=True))
    source.run("DELETE FROM speeches WHERE id > 117")
    destination.run("INSERT INTO speeches SELECT n, 'unrelated' FROM generate_series(1001, 1300) n")
    assert ground in move(plan=plan, expect_rows=expected, resumes_deletion=True).refused
    assert len(held(source)) == 117


def test_an_empty_source_is_refused_but_not_one_empty_table_among_others(source, move):
    source.run(f"{TABLE}; {FAMILY}")
    assert "no rows" in move().refused
    assert move("speeches", "debates", "replies").refused is None
    assert held(source, "debates") == []


def test_one_changed_byte_or_null_for_empty_is_refused_and_never_overwritten(speeches, source, destination, move):
    source.run("UPDATE speeches SET text = '' WHERE id = 9")
    on_insert(destination, "NEW.text = nullif(NEW.text, '')")
    destination.run("INSERT INTO speeches VALUES (7, 'speech 8')")
    outcome = move()
    assert "never overwritten: id=7; id=9." in outcome.refused
    assert failed_checks(outcome) == {"matching_rows", "destination_digest"}
    assert "speech 8" not in str(outcome.checkpoint)
    assert (len(held(source)), len(held(destination)), held(destination)[6]) == (300, 300, (7, "speech 8"))


@pytest.mark.parametrize(
    ("name", "fault", "reason"),
    [("_suite", lambda *_: [], "did not run"), ("_figures", lambda *_: {"table": "t"}, "could not be made")],
)
def test_an_empty_suite_or_a_check_that_cannot_run_refuses(speeches, source, move, monkeypatch, name, fault, reason):
    monkeypatch.setattr(f"ops.migration.checkpoint.{name}", fault)
    assert reason in move().refused
    assert held(source) == ALL


def test_objections_stop_the_copy_or_the_deletion(speeches, source, destination, request_for, move):
    plan = make_plan(request_for("speeches"))
    assert "Not so." in move(plan=replace(plan, objections=[Objection(None, "Not so.", stops_copy=True)])).refused
    assert held(destination) == []
    outcome = move(plan=replace(plan, objections=[Objection(None, "Not so.")]))
    assert "Not so." in outcome.refused
    assert outcome.tables[0].verified == 300
    assert held(source) == held(destination) == ALL


def test_a_column_that_rounds_is_named_beside_the_rows_that_differ(source, destination, move):
    source.run("CREATE TABLE speeches (id int PRIMARY KEY, minutes numeric); INSERT INTO speeches VALUES (1, 1.25)")
    destination.run("CREATE TABLE speeches (id int PRIMARY KEY, minutes numeric(4, 1))")
    refused = move().refused
    assert "minutes would lose precision" in refused
    assert "id=1" in refused


def test_cut_connections_and_crashes_in_every_phase_are_resumed(speeches, source, destination, move):
    assert "The destination" in move(Copied=lambda: cut(destination)).refused
    assert 0 < len(held(destination)) < 300
    assert "The source" in move(Copying=lambda: cut(source)).refused
    assert "The destination" in move(Verifying=lambda: cut(destination)).refused
    assert held(source) == held(destination) == ALL
    with pytest.raises(Crash):
        move(Deleted=crash)
    assert len(held(source)) == 150
    resumed = move(expect_rows=300, resumes_deletion=True)
    assert (resumed.refused, resumed.tables[0].copied, resumed.tables[0].deleted) == (None, 0, 150)
    assert move(resumes_deletion=True).refused is None
    assert (held(source), held(destination)) == ([], ALL)


def test_a_killed_process_is_resumed(source, destination, request_for, move):
    source.run(f"{TABLE}; {FILL}")
    script = """
import os, sys
from ops.migration import copying, engine, planning
from schemas.migration import Outcome, Request
copying.BLOCK_BYTES, copying.BLOCKS_IN_PIECE = 1000, 3
request = Request(*sys.argv[1:], ("speeches",), delete_source=True)
plan = planning.make_plan(request)
engine.migrate(request, plan, Outcome(), lambda said: "Copied" in said and os.kill(os.getpid(), 9))
"""
    assert subprocess.run([sys.executable, "-c", script, source.url, destination.url]).returncode == -signal.SIGKILL
    assert 0 < (arrived := len(held(destination))) < 300
    outcome = move()
    assert (outcome.refused, outcome.tables[0].copied) == (None, 300 - arrived)
    assert (held(source), held(destination)) == ([], ALL)


def test_a_full_destination_deletes_nothing(speeches, source, destination, move):
    on_insert(destination, "IF NEW.id > 200 THEN RAISE disk_full USING MESSAGE = 'No space left on device'; END IF")
    outcome = move()
    assert "No space left" in outcome.refused
    assert outcome.tables[0].copied == len(held(destination)) > 0
    assert held(source) == ALL


def test_rows_written_since_the_snapshot_stay_and_are_counted(speeches, source, destination, move):
    destination.run("INSERT INTO speeches VALUES (1000, 'archived before')")
    write = """
    UPDATE speeches SET text = 'speech, edited' WHERE id = 1; UPDATE speeches SET text = 'withdrawn' WHERE id = 2;
    INSERT INTO speeches VALUES (0, 'speech, new')
    """
    outcome = move(where="text LIKE 'speech%' AND speeches.id <= 200", Copying=lambda: source.run(write))
    assert outcome.refused is None
    assert held(source) == [(0, "speech, new"), (1, "speech, edited"), (2, "withdrawn"), *ALL[200:]]
    assert held(destination) == [*ALL[:200], (1000, "archived before")]
    [table] = outcome.tables
    assert (table.deleted, table.left, sorted(table.left_keys)) == (198, 3, ["id=0", "id=1", "id=2"])


def test_the_next_run_moves_the_few_rows_that_were_added_meanwhile(speeches, source, move):
    assert move(Verifying=lambda: source.run("INSERT INTO speeches VALUES (0, 'new')")).tables[0].left_keys == ["id=0"]
    assert move().tables[0].deleted == 1


@pytest.mark.parametrize("loss", ["TRUNCATE speeches", "UPDATE speeches SET text = 'other' WHERE id = 300"])
def test_a_destination_that_loses_verified_rows_stops_the_deletion(speeches, source, destination, move, loss):
    assert "changed at the destination, or gone" in move(Deleting=lambda: destination.run(loss)).refused
    assert held(source) == ALL


def test_rows_are_locked_and_on_disk_while_they_are_deleted(speeches, source, destination, move, monkeypatch):
    written, seen = [], []
    flushers = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle' AND query ~ 'emit_'"

    def write_lazily():
        destination.run("UPDATE speeches SET text = text")
        written.append(destination.value("SELECT pg_current_wal_insert_lsn()"))

    def look():
        seen.append(destination.value("SELECT pg_current_wal_flush_lsn() >= %s", written))
        seen.append(destination.value(f"SELECT EXISTS ({flushers})"))  # other work on the server flushes its log too
        seen.append(is_locked(destination, "UPDATE speeches SET text = 'other'"))
        seen.append(is_locked(source, "CREATE TABLE late (id int REFERENCES speeches ON DELETE CASCADE)"))

    before_each_delete(monkeypatch, look)
    assert move(Deleting=write_lazily).refused is None
    assert seen == [True] * 8


def test_a_delete_is_not_committed_once_the_destination_has_let_go(speeches, source, destination, move, monkeypatch):
    before_each_delete(monkeypatch, lambda: (cut(destination), time.sleep(0.05)))
    assert "The destination" in move().refused
    assert held(source) == ALL


def test_a_trigger_made_after_the_plan_stops_the_deletion(speeches, source, move):
    trigger = """
    CREATE FUNCTION purge() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN OLD; END $$;
    CREATE TRIGGER purge AFTER DELETE ON speeches FOR EACH ROW EXECUTE FUNCTION purge()
    """
    assert "purge" in move(Deleting=lambda: source.run(trigger)).refused
    assert held(source) == ALL


def test_a_cascade_takes_no_child_that_was_written_since(source, move, monkeypatch):
    source.run(FAMILY)
    locked = []
    before_each_delete(monkeypatch, lambda: locked.append(is_locked(source, "SELECT FROM debates FOR KEY SHARE")))
    outcome = move("debates", "replies", Deleting=lambda: source.run("INSERT INTO replies VALUES (3, 3)"))
    assert [(table.deleted, table.left) for table in outcome.tables] == [(2, 1), (2, 1)]
    assert (held(source, "debates"), held(source, "replies")) == ([(3,)], [(3, 3)])
    assert locked[-1]


def test_a_role_with_the_least_rights_moves_parents_and_children(source, destination, move):
    role = source.schema
    source.run(f"{FAMILY}; CREATE ROLE {role}; GRANT SELECT, UPDATE, DELETE ON debates, replies TO {role}")
    destination.run(f"{FAMILY}; TRUNCATE debates, replies; GRANT SELECT, INSERT, UPDATE ON debates, replies TO {role}")
    try:
        for side in (source, destination):
            side.run(f"GRANT USAGE ON SCHEMA {side.schema} TO {role}")
        options = f"-csearch_path={source.schema} -crole={role}"
        old, new = (make_conninfo(side.url, options=options) for side in (source, destination))
        assert move("debates", "replies", source=old, destination=new).refused is None
    finally:
        destination.run(f"DROP OWNED BY {role}")
        source.run(f"DROP OWNED BY {role}; DROP ROLE {role}")
    assert held(source, "debates") == []


def test_a_table_that_refers_to_itself_moves_but_for_the_ancestors_of_a_changed_row(source, destination, move):
    for side in (source, destination):
        side.run(
            "CREATE TABLE speeches (id int PRIMARY KEY, answers int REFERENCES speeches ON DELETE CASCADE, t text)"
        )
    source.run("INSERT INTO speeches SELECT n, nullif(n + 1, 301) FROM generate_series(1, 300) n")
    outcome = move(Deleting=lambda: source.run("UPDATE speeches SET t = 'edited' WHERE id = 298"))
    assert outcome.refused is None
    assert ([row[0] for row in held(source)], len(held(destination))) == ([298, 299, 300], 300)


def test_a_second_migration_into_a_table_waits_and_is_refused(speeches, source, destination, move, impatient):
    second = []
    assert move(Copied=lambda: second.append(move())).refused is None
    assert "Another migration" in second[0].refused
    assert (held(source), held(destination)) == ([], ALL)


def test_opposite_migrations_at_once_lose_nothing_and_end(speeches, source, destination, move, monkeypatch, impatient):
    destination.run(FILL)
    both, sides = Barrier(2, timeout=30), [source.url, destination.url]
    waits = [both.wait] * 2
    before_each_delete(monkeypatch, lambda: waits and waits.pop()())
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(lambda a, b: move(source=a, destination=b), sides, sides[::-1]))
    assert any("lock timeout" in (outcome.refused or "") for outcome in outcomes)
    assert set(held(source) + held(destination)) == set(ALL)


def test_a_table_with_no_key_is_copied_whole_or_not_at_all_and_never_doubled(source, destination, move):
    source.run(f"CREATE TABLE speeches (id int, text text); {FILL}; {FILL}")
    destination.run("CREATE TABLE speeches (id int CONSTRAINT early CHECK (id < 300), text text)")
    assert move(delete_source=False).tables[0].copied == 0
    destination.run("ALTER TABLE speeches DROP CONSTRAINT early")
    assert move(delete_source=False).refused is None
    destination.run("UPDATE speeches SET text = 'other' WHERE id = 1")
    assert "no key" in move(delete_source=False).refused
    assert len(held(destination)) == len(held(source)) == 600


def test_settings_column_order_and_wider_types_cause_no_false_alarm(source, destination, move):
    source.run("""
    CREATE TYPE mood AS ENUM ('calm');
    CREATE TABLE speeches ("k%" text, at timestamptz, day date, n numeric(5, 1), r real, c char(3), b bool, m mood,
        ns numeric(3, 1)[], raw bytea, span interval, twice int GENERATED ALWAYS AS (n * 2) STORED,
        PRIMARY KEY ("k%", at));
    INSERT INTO speeches VALUES (E'å "''\\\\ \\n%s', '2020-02-03 04:05+01', '2020-02-03', 1.5, 1e6, 'a', true, 'calm',
        '{1.5,NULL}', '\\x00ff', '-1 day 2 hours'), ('', 'infinity', NULL, NULL, 0.1, NULL, NULL, NULL, NULL, '', NULL)
    """)
    destination.run("""
    CREATE TABLE speeches (twice int GENERATED ALWAYS AS (n * 2) STORED, span interval, raw bytea, ns numeric(6, 3)[],
        m text, b text, c char(5), r float8, n numeric(9, 3), day timestamp, at timestamptz, "k%" text COLLATE "C",
        PRIMARY KEY ("k%", at))
    """)
    settings = f"-csearch_path={source.schema} -cTimeZone=Asia/Tokyo -cDateStyle=SQL,DMY -cIntervalStyle=sql_standard"
    [table] = move(source=make_conninfo(source.url, options=settings), delete_source=False).tables
    assert (table.verified, table.source_digest) == (2, table.destination_digest)


def test_another_encoding_causes_no_false_alarm(source, postgres, move):
    source.run("CREATE TABLE speeches (id text PRIMARY KEY, text text); INSERT INTO speeches VALUES ('å', 'Växjö')")
    source.run(f"CREATE DATABASE {source.schema} TEMPLATE template0 ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER libc")
    try:
        outcome = move(destination=make_conninfo(postgres, dbname=source.schema))
    finally:
        source.run(f"DROP DATABASE {source.schema} WITH (FORCE)")
    assert (outcome.refused, outcome.tables[0].deleted) == (None, 1)
