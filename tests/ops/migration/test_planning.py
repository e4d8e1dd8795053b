import pytest
from psycopg.conninfo import make_conninfo

from ops.migration.destination import create_tables, finish_tables
from ops.migration.planning import make_plan
from ops.migration.sessions import session
from schemas.errors import BadInputError, SetupError, UnavailableError

SPEECHES = "CREATE TABLE speeches (id int PRIMARY KEY, body text)"

DEFINITION = """
SELECT concat_ws(' ', attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull, attidentity,
    attgenerated, pg_get_expr(adbin, adrelid))
FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
WHERE attrelid = %(name)s::regclass AND attnum > 0 AND NOT attisdropped
UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = %(name)s::regclass
UNION ALL SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = %(name)s::regclass
UNION ALL SELECT obj_description(%(name)s::regclass, 'pg_class') ORDER BY 1
"""


def definition(side, name):
    return side.rows(DEFINITION, {"name": name})


def make_destination(request):
    plan = make_plan(request)
    for step in (create_tables, create_tables, finish_tables, finish_tables):
        step(request, plan)
    return plan


def test_sessions_write_values_alike_whatever_the_server_prefers(source):
    odd = "-cTimeZone=Asia/Tokyo -cDateStyle=German -cextra_float_digits=-5 -cbytea_output=escape"
    odd += " -cIntervalStyle=iso_8601"
    query = "SELECT (timestamptz '2020-01-02 03:04Z', 1 / 3::float8, 'a'::bytea, interval '1 day')::text"
    with session(source.url, "source") as one, session(make_conninfo(source.url, options=odd), "source") as other:
        assert one.execute(query).fetchone() == other.execute(query).fetchone()


def test_connection_errors_name_the_side_and_not_the_password(source, request_for):
    with pytest.raises(SetupError, match="destination is not a connection string") as malformed:
        make_plan(request_for("t", destination="postgres:/me:hemligt@here"))
    with pytest.raises(UnavailableError, match="source is unavailable") as absent:
        make_plan(request_for("t", source=make_conninfo(source.url, dbname="absent", password="hemligt")))
    assert "hemligt" not in f"{malformed.value} {absent.value}"


def test_names_are_read_as_people_type_them(source, request_for, schema):
    source.run(f'{SPEECHES}; CREATE TABLE "Old ""100%"" Talks" (id serial PRIMARY KEY); CREATE TABLE "Votes" (id int)')
    typed = ["SPEECHES", f"{schema}.speeches", '"Old ""100%"" Talks"', f'{schema}.Old "100%" Talks', "Votes"]
    plan = make_destination(request_for(*typed))
    assert [table.destination for table in plan.tables] == [
        (schema, name) for name in ("speeches", 'Old "100%" Talks', "Votes")
    ]
    for missing in ("talks", "", "a.b.c.d", "speeches_pkey"):
        with pytest.raises(BadInputError, match="has no table"):
            make_plan(request_for(missing))


def test_two_schemas_of_one_database_are_a_valid_pair(source, request_for, schema):
    source.run("CREATE TYPE mood AS ENUM ('calm'); CREATE TABLE t (id serial PRIMARY KEY, m mood)")
    request = request_for("t", destination=make_conninfo(source.url, options=f"-csearch_path={schema}_old"))
    assert make_destination(request).tables[0].destination == (f"{schema}_old", "t")
    assert make_plan(request).objections == []
    assert source.value(f"SELECT pg_get_serial_sequence('{schema}_old.t', 'id')") == f"{schema}_old.t_id_seq"


def test_table_and_its_partition_are_not_moved_together(source, request_for):
    source.run("CREATE TABLE t (id int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t DEFAULT")
    with pytest.raises(BadInputError, match="part of"):
        make_plan(request_for("t", "part"))


def test_two_tables_are_not_merged_into_one(source, destination, request_for, schema):
    source.run(f"{SPEECHES}; CREATE SCHEMA {schema}_b; CREATE TABLE {schema}_b.speeches (id int)")
    destination.run(f"CREATE SCHEMA {schema}_b")
    url = make_conninfo(destination.url, options=f"-csearch_path={schema}_b")
    with pytest.raises(BadInputError, match="would both go to"):
        make_plan(request_for("speeches", f"{schema}_b.speeches", destination=url))


def test_where_is_one_condition_that_cannot_write(source, request_for):
    source.run(f"{SPEECHES}; INSERT INTO speeches VALUES (1); CREATE SEQUENCE s")
    broken = ["", "id <", "nope = 1", "id", "id = 'x'", "true, true", "id = 1) OR (true", "true -- all"]
    for where in [*broken, "true] FROM speeches; DELETE FROM speeches; SELECT ARRAY[1", "id < (SELECT nextval('s'))"]:
        with pytest.raises(BadInputError, match="--where"):
            make_plan(request_for("speeches", where=where))
    assert source.rows("SELECT id, is_called FROM speeches, s") == [(1, False)]
    fine = "body LIKE '%);--' OR speeches.id IN (SELECT 1) AND now() > '2020-01-01'"
    assert make_plan(request_for("speeches", where=fine)).tables[0].where == fine


def test_estimate_needs_statistics_and_the_whole_table(source, destination, request_for):
    source.run("CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF t DEFAULT")
    source.run("INSERT INTO t SELECT generate_series(1, 40)")
    assert make_plan(request_for("t")).tables[0].estimate is None
    source.run("ANALYZE t")
    [table] = make_plan(request_for("t")).tables
    assert (table.estimate, table.bytes > 0) == (40, True)
    assert make_plan(request_for("t", where="id % 2 = 0")).tables[0].estimate is None
    assert destination.value("SELECT to_regclass('t')") is None


def test_key_is_a_whole_unique_index_without_nulls(source, request_for):
    source.run("""
        CREATE TABLE t (a int UNIQUE, b int NOT NULL, c int NOT NULL, d int);
        CREATE UNIQUE INDEX ON t (b) WHERE b > 0; CREATE UNIQUE INDEX ON t (b, abs(c));
        CREATE UNIQUE INDEX ON t (c, b) INCLUDE (d)""")
    assert make_plan(request_for("t")).tables[0].key == ("c", "b")


def test_referenced_tables_come_first_and_cycles_are_objected_to(source, request_for):
    source.run("""
        CREATE TABLE a (id int PRIMARY KEY, up int REFERENCES a); CREATE TABLE b (id int PRIMARY KEY REFERENCES a);
        CREATE TABLE c (id int PRIMARY KEY REFERENCES b ON DELETE CASCADE)""")
    request = request_for("c", "a", "b")
    plan = make_plan(request)
    assert ([table.source.name for table in plan.tables], plan.objections) == (["a", "b", "c"], [])
    source.run("ALTER TABLE a ADD FOREIGN KEY (up) REFERENCES c")
    assert [("cycle" in each.reason, each.stops_copy) for each in make_destination(request).objections] == [
        (True, False)
    ]
    assert [("cycle" in each.reason, each.stops_copy) for each in make_plan(request).objections] == [(True, True)]


def test_missing_destination_is_made_like_the_source_even_across_a_crash(source, destination, request_for):
    source.run("""
        CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
        CREATE TYPE mood AS ENUM ('calm', 'it''s loud'); CREATE TYPE pair AS (m mood, n numeric(4, 1));
        CREATE FUNCTION fits(text) RETURNS bool IMMUTABLE LANGUAGE sql AS 'SELECT length($1) < 9';
        CREATE DOMAIN code AS varchar(8) NOT NULL DEFAULT 'x' CHECK (fits(VALUE));
        CREATE COLLATION plain (locale = 'C'); CREATE SEQUENCE tickets START 7;
        CREATE TABLE parties (id int GENERATED ALWAYS AS IDENTITY (INCREMENT 5) PRIMARY KEY, moods mood[]);
        CREATE TABLE talks (
            id bigserial PRIMARY KEY, gone int, party int REFERENCES parties ON DELETE CASCADE, c code UNIQUE, p pair,
            body text COLLATE plain NOT NULL DEFAULT '50%' CHECK (body <> ''), at timestamptz(3) DEFAULT now(),
            size int GENERATED ALWAYS AS (length(body)) STORED, v vector(3), t text DEFAULT 'T' || nextval('tickets'));
        ALTER TABLE talks DROP gone, ADD CHECK (party > 0) NOT VALID; COMMENT ON TABLE talks IS 'Invented';
        CREATE INDEX near ON talks USING hnsw (v vector_l2_ops); CREATE INDEX ON talks (lower(body)) WHERE party > 1""")
    request = request_for("talks", "parties")
    create_tables(request, make_plan(request))
    assert destination.value("SELECT to_regclass('near')") is None
    assert make_destination(request).objections == []
    for name in ("talks", "parties"):
        assert definition(destination, name) == definition(source, name)
    assert destination.rows("INSERT INTO talks DEFAULT VALUES RETURNING id, c, t") == [(1, "x", "T7")]
    assert destination.rows("INSERT INTO parties (moods) VALUES (NULL), ('{calm}') RETURNING id") == [(1,), (6,)]


def test_part_of_the_rows_gets_no_foreign_keys(source, destination, request_for):
    source.run("CREATE TABLE t (id int PRIMARY KEY, up int REFERENCES t)")
    make_destination(request_for("t", where="id > 1"))
    assert destination.value("INSERT INTO t VALUES (2, 1) RETURNING up") == 1


def test_sequences_carry_on_and_never_go_backwards(source, destination, request_for):
    for side in (source, destination):
        side.run("CREATE TABLE t (a serial, b serial, c serial, d int GENERATED BY DEFAULT AS IDENTITY (INCREMENT -1))")
    source.run("SELECT setval('t_a_seq', 50), setval('t_b_seq', 50), setval('t_d_seq', -9)")
    destination.run("SELECT setval('t_b_seq', 90); INSERT INTO t VALUES (1, 1, 70, -1)")
    make_destination(request_for("t"))
    assert destination.rows("INSERT INTO t DEFAULT VALUES RETURNING *") == [(51, 91, 71, -10)]
