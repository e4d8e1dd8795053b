import uuid

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from benchmarks.fuzzing.targets import with_a_store
from schemas.errors import BadInputError, SetupError
from schemas.settings import Settings
from store.database import connect
from store.reader import provide_reader, reader_url
from store.user_sql import run_sql


def drop_role(url, role):
    with connect(url) as connection:
        connection.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.fixture(scope="module")
def reader(new_database):
    settings = Settings(database_url=new_database())
    with connect(settings.database_url) as connection:
        provide_reader(connection, settings)
        provide_reader(connection, settings)
    yield (url := reader_url(settings))
    drop_role(settings.database_url, conninfo_to_dict(url)["user"])


@pytest.fixture
def sql(reader):
    return lambda query, max_rows=100, seconds=10, **limits: run_sql(reader, query, max_rows, seconds, **limits)


def test_values_come_as_json_under_distinct_names(sql):
    result = sql("SELECT 1 AS n, 2.5 AS n, 'a%' AS n_2, '{\"k\": [1]}'::jsonb j, date 'infinity', NULL x; -- the end")
    assert result.columns == ["n", "n_3", "n_2", "j", "date", "x"]
    assert result.rows == [[1, 2.5, "a%", {"k": [1]}, "infinity", None]]


def test_views_are_read_with_or_without_their_schema(sql):
    assert sql("SELECT count(*) FROM documents, api.speeches, summaries WHERE title LIKE '%s%'").rows == [[0]]


def test_rows_past_a_limit_are_left_out_and_it_is_said(sql):
    assert not sql("SELECT generate_series(1, 100)").left_out
    endless, wide = sql("SELECT generate_series(1, 1e15)"), sql("VALUES ('a'), (repeat('x', 999))", max_bytes=500)
    assert (len(endless.rows), endless.left_out) == (100, True)
    assert (wide.rows, wide.left_out) == ([["a"]], True)


def test_a_query_is_stopped_at_its_time_limit(sql):
    with pytest.raises(BadInputError, match="time limit"):
        sql("SELECT pg_sleep(0.1) FROM generate_series(1, 50)", seconds=0.3)


def test_the_caller_is_let_go_when_postgres_misses_the_time_limit(sql, monkeypatch):
    monkeypatch.setattr("store.user_sql.queries.limit_time", lambda *_, **__: None)
    monkeypatch.setattr("store.user_sql.GRACE_SECONDS", 0)
    with pytest.raises(BadInputError, match="time limit"):
        sql("SELECT pg_sleep(5)", seconds=0.1)


@pytest.mark.parametrize(
    "query",
    [
        "",
        "SELECT '\0'",
        "SELECT 1; SELECT 2",
        "DELETE FROM api.summaries",
        "WITH gone AS (DELETE FROM api.summaries RETURNING 1) SELECT * FROM gone",
        "SELECT * FROM api.summaries FOR UPDATE",
        "SELECT 1 INTO TEMP kept",
        "CREATE TEMP TABLE kept ()",
        "ALTER ROLE CURRENT_USER PASSWORD 'new'",
        "LOCK api.documents",
        "SELECT * FROM kvarn.reader_login",
        "SELECT lo_create(0)",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT * FROM pg_settings",
        "SELECT set_config('statement_timeout', '0', false)",
        "SELECT txid_current()",
        "SELECT inet_server_port()",
        "SELECT '1e999'::json",
        "SELECT PG_ADVISORY_LOCK(1)",
        'SELECT U&"\\0070g_advisory_lock"(1)',
        "SELECT query_to_xml('SELECT 1', true, true, '')",
    ],
)
def test_whatever_does_more_than_read_the_views_is_refused(sql, query):
    with pytest.raises(BadInputError):
        sql(query)


@pytest.mark.parametrize("statement", ["SELECT * FROM kvarn.reader_login", "DELETE FROM api.summaries"])
def test_the_role_itself_has_no_rights_beyond_reading_the_views(reader, statement):
    with psycopg.connect(reader) as connection:
        connection.execute("SET TRANSACTION READ WRITE")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute(statement)


def test_the_owners_login_is_never_used(database_url):
    with pytest.raises(SetupError, match="database_reader_url"):
        run_sql(database_url, "SELECT 1", 1, 1)


def test_without_the_right_to_create_roles_the_user_names_a_reader(database, database_url):
    owner, own_reader = (f"test_{uuid.uuid4().hex}" for _ in range(2))
    database.execute(f"CREATE ROLE {owner}; CREATE ROLE {own_reader} LOGIN PASSWORD 'secret'")
    try:
        database.execute(f"GRANT ALL ON SCHEMA kvarn TO {owner}; GRANT ALL ON reader_login TO {owner}")
        database.execute(f"SET ROLE {owner}")
        provide_reader(database, Settings())
        database.execute("RESET ROLE")
        with pytest.raises(SetupError, match="CREATE ROLE"):
            reader_url(Settings(database_url=database_url))
        named = Settings(database_reader_url=make_conninfo(database_url, user=own_reader, password="secret"))
        provide_reader(database, named)
        assert run_sql(reader_url(named), "SELECT current_user FROM documents UNION SELECT user", 1, 9).rows == [
            [own_reader]
        ]
    finally:
        drop_role(database_url, f"{owner}, {own_reader}")


def test_damaged_sql_and_conditions_are_run_or_refused(reader, database_url):
    for target in with_a_store(database_url, reader).values():
        target.try_briefly()
