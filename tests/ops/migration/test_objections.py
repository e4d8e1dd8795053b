from dataclasses import replace

import pytest
from psycopg.conninfo import make_conninfo

from ops.migration.objections import objections_to_deleting
from ops.migration.planning import make_plan
from ops.migration.precision import holds
from ops.migration.sessions import session
from schemas.migration import Request

T = "CREATE TABLE t (id int PRIMARY KEY, n numeric(6, 2));"
PARTED = "CREATE TABLE t (id int PRIMARY KEY, n numeric(6, 2)) PARTITION BY LIST (id);"
PART = "CREATE TABLE part PARTITION OF t DEFAULT;"
NOTHING = "CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';"
TRIGGER = NOTHING + "CREATE TRIGGER tidy AFTER DELETE ON {} EXECUTE FUNCTION nothing();"
CHILD = "CREATE TABLE child (id int PRIMARY KEY, up int REFERENCES t ON DELETE {});"
ROWS = "INSERT INTO t VALUES (1), (2); INSERT INTO child VALUES (2, 1);"
SECURED = "ALTER TABLE t ENABLE ROW LEVEL SECURITY;"
FOREIGN = """CREATE FOREIGN DATA WRAPPER far; CREATE SERVER far FOREIGN DATA WRAPPER far;
    CREATE FOREIGN TABLE t (id int, n numeric) SERVER far;"""

# The source, the destination, words of the reason, and whether it stops the copy.
DANGERS = {
    "no key": ("CREATE TABLE t (id int UNIQUE)", "", "no key", False),
    "view at the source": ("CREATE VIEW t AS SELECT 1 AS id", "", "is a view", False),
    "view at the destination": (T, "CREATE VIEW t AS SELECT 1 AS id", "is a view", True),
    "foreign table": (T, FOREIGN, "is a foreign table", True),
    "unlogged partition": (T, PARTED + PART.replace("TABLE", "UNLOGGED TABLE"), "unlogged", False),
    "cascade": (T + CHILD.format("CASCADE"), T, "ON DELETE CASCADE", False),
    "set null": (T + CHILD.format("SET NULL"), T, "ON DELETE SET NULL", False),
    "set default": (PARTED + PART + CHILD.format("SET DEFAULT"), T, "ON DELETE SET DEFAULT", False),
    "restriction": (T + CHILD.format("RESTRICT") + ROWS, T, "delete would fail", False),
    "trigger on a partition": (PARTED + PART + TRIGGER.format("part"), T, "trigger tidy", False),
    "rule": (T + "CREATE RULE keep AS ON DELETE TO t DO INSTEAD NOTHING", T, "rule keep", False),
    "wider child": (T + "CREATE TABLE child (more text) INHERITS (t)", T, "inheritance child", False),
    "row security at the source": (T + SECURED, T, "at the source has row-level", False),
    "row security at the destination": (T, T + SECURED, "at the destination has row-level", False),
    "no unique key": (T, T.replace("PRIMARY KEY", ""), "no unique key", False),
    "missing column": (T, "CREATE TABLE t (id int PRIMARY KEY)", "column n of", False),
    "required column": (T, T + "ALTER TABLE t ADD more int NOT NULL", "column more is NOT NULL", True),
    "narrow domain": (T, "CREATE DOMAIN d numeric(6, 1);" + T.replace("numeric(6, 2)", "d"), "precision", False),
    "large object": (T + "ALTER TABLE t ADD o oid; SELECT lo_create(0)", "", "large objects", False),
    "range type": ("CREATE TYPE r AS RANGE (subtype = int); CREATE TABLE t (a r)", "", "needs the type", True),
}

HARMLESS = {
    "disabled trigger": (T + TRIGGER.format("t") + "ALTER TABLE t DISABLE TRIGGER tidy", T),
    "insert trigger": (T + TRIGGER.format("t").replace("DELETE", "INSERT"), T),
    "restriction with no rows": (T + CHILD.format("RESTRICT"), T),
    "wider and reordered": (T, "CREATE TABLE t (more text, n numeric, id bigint UNIQUE)"),
    "partitions": (PARTED + PART, PARTED + PART),
}


def stops(plan, words):
    """For each objection with these words, whether it stops the copy."""
    return [objection.stops_copy for objection in plan.objections if words in objection.reason]


@pytest.mark.parametrize(("there", "here", "words", "stops_copy"), DANGERS.values(), ids=DANGERS)
def test_danger_is_objected_to(source, destination, request_for, there, here, words, stops_copy):
    source.run(there)
    destination.run(here)
    assert stops(make_plan(request_for("t")), words) == [stops_copy]


@pytest.mark.parametrize(("there", "here"), HARMLESS.values(), ids=HARMLESS)
def test_what_loses_nothing_is_not_objected_to(source, destination, request_for, there, here):
    source.run(there)
    destination.run(here)
    assert make_plan(request_for("t")).objections == []


def test_only_a_type_that_holds_every_value_is_wide_enough():
    widening = [
        ("integer", "bigint"),
        ("integer", "numeric(12,2)"),
        ("real", "double precision"),
        ("numeric(6,2)", "numeric(8,3)"),
        ("numeric(6,2)[]", "numeric[]"),
        ("timestamp(0) with time zone", "timestamp with time zone"),
        ("timestamp without time zone", "timestamp with time zone"),
        ("character varying(5)", "character varying(6)"),
        ("character varying(5)", "text"),
        ("halfvec(3)", "vector(3)"),
        ("date", "timestamp(0) without time zone"),
        ("jsonb", "json"),
    ]
    for narrow, wide in widening:
        assert (holds(wide, narrow), holds(narrow, wide)) == (True, False), (narrow, wide)
    assert not holds("numeric(6,3)", "numeric(6,2)")
    assert not holds("double precision", "bigint")


def test_children_must_move_with_their_parents(source, request_for):
    source.run(T + CHILD.format("CASCADE") + ROWS)
    assert stops(make_plan(request_for("t", "child", where="id = 1")), "would cascade") == [False]
    assert make_plan(request_for("t", "child", where="id = 2")).objections == []


def test_same_table_is_found_under_another_address(source, request_for, schema):
    source.run(PARTED + PART + f"CREATE SCHEMA {schema}_b; CREATE TABLE {schema}_b.part (LIKE t)")
    alias = make_conninfo(source.url, application_name="other")
    assert stops(make_plan(request_for("t", destination=alias)), "same table") == [True]
    plan = make_plan(request_for("t"))
    whole = plan.tables[0]
    with session(source.url, "source") as one, session(alias, "destination") as other, one.transaction():
        for names in (("t", "part"), ("part", "t")):
            table = replace(whole, source=whole.source._replace(name=names[0]))
            table = replace(table, destination=whole.source._replace(name=names[1]))
            found = objections_to_deleting(one, other, table, replace(plan, tables=[table]))
            assert stops(replace(plan, objections=found), "same table") == [True]


def test_clone_with_the_same_oids_is_another_table(new_database):
    assert make_plan(Request(new_database(), new_database(), ("kvarn.heartbeats",))).objections == []


def test_logical_replica_is_found_in_either_direction(source, destination, request_for, schema):
    """The subscription is never connected, which would need another `wal_level`, so its table is entered directly."""
    source.run(T + f"CREATE PUBLICATION {schema} FOR TABLE t")
    destination.run(T)
    destination.run(f"CREATE SUBSCRIPTION {schema} CONNECTION '' PUBLICATION p WITH (connect = off, slot_name = NONE)")
    try:
        destination.run(
            "INSERT INTO pg_subscription_rel SELECT oid, 't'::regclass, 'r' FROM pg_subscription WHERE subname = %s",
            [schema],
        )
        assert stops(make_plan(request_for("t")), "replay the deletes") == [False]
        backwards = request_for("t", source=destination.url, destination=source.url)
        assert stops(make_plan(backwards), "logical replica") == [False]
        source.run(f"ALTER PUBLICATION {schema} SET (publish = 'insert')")
        assert make_plan(request_for("t")).objections == []
    finally:
        destination.run(f"DROP SUBSCRIPTION {schema}")


def test_read_only_sides_are_objected_to(source, destination, request_for, schema):
    source.run(T)
    options = f"-csearch_path={schema} -cdefault_transaction_read_only=on"
    urls = {"source": source.url, "destination": destination.url}
    plan = make_plan(request_for("t", **{side: make_conninfo(url, options=options) for side, url in urls.items()}))
    assert stops(plan, "read-only") == [False, True]


def test_destination_that_does_not_sync_is_objected_to(source, destination, request_for, schema):
    """`fsync` is the whole server's, so a function of the test's own reports it as off."""
    source.run(T)
    destination.run("""CREATE FUNCTION current_setting(text) RETURNS text LANGUAGE sql
        AS $$ SELECT CASE $1 WHEN 'fsync' THEN 'off' ELSE pg_catalog.current_setting($1) END $$""")
    url = make_conninfo(destination.url, options=f"-csearch_path={schema},pg_catalog")
    assert stops(make_plan(request_for("t", destination=url)), "fsync") == [False]


@pytest.fixture
def as_role(source, destination, request_for, schema):
    """Plans as a new role that may use the test's schema and nothing else."""
    source.run(f"CREATE ROLE {schema}")
    sides = {"source": source, "destination": destination}
    for side in sides.values():
        side.run(f"GRANT USAGE ON SCHEMA {schema} TO {schema}")
    options = f"-csearch_path={schema} -crole={schema}"
    urls = {name: make_conninfo(side.url, options=options) for name, side in sides.items()}
    yield lambda: make_plan(request_for("t", **urls))
    for side in sides.values():
        side.run(f"DROP OWNED BY {schema}")
    source.run(f"DROP ROLE {schema}")


def test_missing_rights_are_named(source, destination, as_role, schema):
    source.run(T + CHILD.format("RESTRICT"))
    assert stops(as_role(), "CREATE privilege") == [True]
    destination.run(T.replace("int", "serial"))
    plan = as_role()
    assert stops(plan, "privilege") == [True, False, False, True, True, False]
    assert stops(plan, "cannot carry on") == stops(plan, "delete would fail") == [False]
    source.run(f"GRANT SELECT, UPDATE, DELETE ON t TO {schema}; GRANT SELECT ON child TO {schema}")
    destination.run(f"GRANT SELECT, INSERT, UPDATE ON t TO {schema}; GRANT SELECT, UPDATE ON t_id_seq TO {schema}")
    assert as_role().objections == []


def test_extension_that_this_role_cannot_install_is_named(source, as_role):
    source.run("CREATE EXTENSION pg_prewarm; CREATE TABLE t (id bigint DEFAULT pg_prewarm('pg_am'))")
    assert stops(as_role(), "needs the extension pg_prewarm") == [True]


def test_row_security_stops_the_copy_only_where_it_binds(source, as_role, schema):
    source.run(T + SECURED + f"ALTER TABLE t OWNER TO {schema}")
    assert stops(as_role(), "level security") == [False]
    source.run("ALTER TABLE t FORCE ROW LEVEL SECURITY")
    assert stops(as_role(), "level security") == [True]


def test_changes_since_the_plan_are_seen(source, destination, request_for):
    source.run(T)
    destination.run(T)
    plan = make_plan(request_for("t"))

    def reasons():
        return str(objections_to_deleting(source.connection, destination.connection, plan.tables[0], plan))

    source.run("ALTER TABLE t ADD late text")
    destination.run("DROP TABLE t")
    assert "column late" in reasons()
    assert "no longer at the destination" in reasons()
    source.run("DROP TABLE t")
    assert "no longer at the source" in reasons()
