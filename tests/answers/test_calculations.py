"""Calculations over the invented sales, and over a few invented documents."""

import shutil
from datetime import date
from decimal import Decimal
from io import BytesIO
from types import SimpleNamespace

import psycopg
import pytest
import tomli_w
from fastapi import FastAPI
from fastapi.testclient import TestClient
from openpyxl import load_workbook
from psycopg.conninfo import make_conninfo

from answers.calculations import broken_files, calculation, calculations, private_values, run
from answers.calculations.periods import days_of
from ops.sales_example import install
from schemas.access import OWNER, Grant
from schemas.errors import BadInputError, KvarnError, NotFoundError, SetupError, UnavailableError
from schemas.kinds import Kind
from schemas.settings import Settings
from serving import needs
from serving.api.calculations import router
from store.reader import provide_reader
from tests.events import speech
from tests.in_process import InProcess
from tests.serving.console.conftest import database, database_url, publish, send  # noqa: F401

SPEECHES_ONLY = Grant("limited", frozenset({Kind.SPEECH}))


@pytest.fixture(scope="module")
def example(database_url, tmp_path_factory):  # noqa: F811
    settings = Settings(home=tmp_path_factory.mktemp("home"), database_url=database_url)
    name = install(settings)
    yield SimpleNamespace(settings=settings, as_superuser=make_conninfo(database_url, dbname=name))
    with psycopg.connect(database_url, autocommit=True) as server:
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")
        server.execute(f"DROP ROLE {name}")


@pytest.fixture
def settings(example, tmp_path):
    shutil.copytree(example.settings.home, tmp_path / "home")
    return example.settings.replacing({"home": tmp_path / "home"})


@pytest.fixture
def declare(example, settings):
    """Declares a calculation, and returns a function that runs it."""

    def declare(sql, columns=("n",), **more):
        columns = columns if isinstance(columns, dict) else {name: {} for name in columns}
        declared = {"title": "Own", "description": "Own.", "database": example.as_superuser, "sql": sql}
        text = tomli_w.dumps(declared | {"columns": columns} | more).replace("\n", "\r\n")
        (settings.home / "calculations" / "own.toml").write_text(text, "utf-8-sig")
        return lambda **arguments: run(settings, OWNER, "own", arguments)

    return declare


def test_totals_are_exact_and_a_gap_is_told_only_where_it_matters(example, settings):
    table = run(settings, OWNER, "sales_by_customer", {"period": "2026-Q1"})
    with psycopg.connect(example.as_superuser) as sales:
        asked = "SELECT NULL, sum(revenue), count(*) FROM orders WHERE day BETWEEN '2026-01-01' AND '2026-03-31'"
        assert table.totals == list(sales.execute(asked).fetchone())
    assert (table.since, table.until) == (date(2026, 1, 1), date(2026, 3, 31))
    assert (table.complete, table.gaps) == (False, "North has not reported 2026-03.")
    assert {row[0] for row in table.rows} == private_values(settings)
    south = run(settings, OWNER, "sales_by_month", {"since": 2026, "until": "2026-3", "region": " south"})
    assert (south.complete, south.filters, len(south.rows)) == (True, {"region": "South"}, 3)
    assert "covers only" in run(settings, OWNER, "sales_by_product", {"period": "2027", "region": "all"}).gaps


@pytest.mark.parametrize(
    ("written", "first", "last"),
    [
        ("2024", "2024-01-01", "2024-12-31"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("q4 2024", "2024-10-01", "2024-12-31"),
        ("２０２４H1", "2024-01-01", "2024-06-30"),
        ("2024/3/9", "2024-03-09", "2024-03-09"),
    ],
)
def test_period_is_read_as_people_write_it(written, first, last):
    assert days_of(written) == (date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"top": None}, "top must be given, as a whole number, at least 1, at most 9"),
        ({"top": 10}, "at most 9"),
        ({"top": True}, "a whole number"),
        ({"top": [1, 2]}, "must be one value"),
        ({"size": "Secretname"}, "size must be one of S, L"),
        ({"name": "a\0"}, "name must be a text"),
        ({"name": "\ud800"}, "name must be a text"),
        ({"colour": "red"}, "no parameter 'colour'. own takes: period, since, until, top, size, name"),
        ({"period": "2026-Q5"}, "period must be a year"),
        ({"period": "2026-00"}, "period must be a year"),
        ({"period": "03/04/2026"}, "period must be a year"),
        ({"since": "2025"}, "either period, or since and until"),
        ({"period": None, "since": "2025"}, "both since and until"),
        ({"period": "", "since": "2026", "until": "2025"}, "must not be later"),
    ],
)
def test_wrong_call_is_told_how_to_correct_itself(declare, arguments, advice):
    top = {"type": "integer", "minimum": 1, "maximum": 9}
    parameters = {"top": top, "size": {"choices": ["S", "L"], "default": "S"}, "name": {"optional": True}}
    own = declare("SELECT :top, :size, :name, :since, :until", period="required", parameters=parameters)
    with pytest.raises(BadInputError, match=advice) as refusal:
        own(**{"top": 1, "period": "2026"} | arguments)
    assert "Secretname" not in str(refusal.value)


def test_argument_stays_a_value_and_sql_is_taken_as_typed(declare):
    sql = "SELECT :x::text AS a, '5% :x' AS b, $$:y$$ AS c, 7 % 4 AS d -- it's :z\n;"
    hostile = "'; DROP TABLE orders; --"
    assert declare(sql, "abcd", parameters={"x": {}})(x=hostile).rows == [[hostile, "5% :x", ":y", 3]]


def test_sum_keeps_every_digit_and_is_not_given_for_a_part_of_the_rows(declare):
    sql, columns = "SELECT 1e30 + 0.01 AS n, 0.1::float AS f FROM generate_series(1, 3)", {"sum": True}
    assert declare(sql, dict.fromkeys("nf", columns))().totals == [Decimal(f"3{'0' * 30}.03"), Decimal("0.3")]
    cut = declare(sql, dict.fromkeys("nf", columns), max_rows=2)()
    assert (len(cut.rows), cut.rows_left_out, cut.totals) == (2, True, None)


def test_result_and_completeness_share_a_read_only_snapshot(declare):
    moment = "concat(now(), current_setting('transaction_isolation'), current_setting('transaction_read_only'))"
    table = declare(f"SELECT {moment} AS n", completeness=f"SELECT {moment}")()
    assert table.gaps == table.rows[0][0]
    assert table.gaps.endswith("repeatable readon")


@pytest.mark.parametrize(
    ("sql", "more", "cause"),
    [
        ("SELECT 1 AS n; COMMIT; DELETE FROM orders", {}, "Postgres refused"),
        ("DELETE FROM orders RETURNING 1 AS n", {}, "Postgres refused"),
        ("SELECT pg_sleep(9) AS n", {"seconds": 0.05}, "time limit"),
        ("SELECT name::int AS n FROM customers", {}, "InvalidTextRepresentation"),
        ("SELECT name FROM customers", {}, "gives the columns name, but n"),
        ("SELECT name AS n FROM customers", {"columns": {"n": {"sum": True}}}, "not every value is a number"),
        ("SELECT 1 AS n", {"completeness": "SELECT true"}, "one column of text"),
        ("SELECT 1 AS n", {"database": "postgres//Exempel:secret"}, "database is no URL"),
        ("SELECT 1 AS n", {"database": "NO_SUCH_VARIABLE"}, "not set"),
        ("SELECT :x AS n", {}, r"own.toml.*:x, which neither"),
        ("SELECT 1 AS n", {"period": "optional"}, "must use :since"),
        ("SELECT 1 AS n", {"columns": {"n": {"private": True}}}, "goes with values"),
        ("SELECT 1 AS n", {"columns": {"n": {"privat": True}}}, "columns.n.privat"),
    ],
)
def test_faulty_declaration_names_its_cause_and_no_value(declare, sql, more, cause):
    with pytest.raises(KvarnError, match=cause) as refusal:
        declare(sql, **more)()
    assert "Exempel" not in str(refusal.value)


def test_broken_file_breaks_no_other_but_private_names_are_then_unknown(settings):
    (settings.home / "calculations" / "bad.toml").write_text("title = ")
    shutil.copy(settings.home / "calculations/sales_by_month.toml", settings.home / "calculations/per månad.toml")
    assert ["rename the file" in cause for cause in broken_files(settings)] == [False, True]
    assert run(settings, OWNER, "sales_by_month", {}).rows
    with pytest.raises(SetupError, match=r"bad\.toml"):
        private_values(settings)
    with pytest.raises(SetupError, match="cannot be read"):
        private_values(settings.replacing({"calculations": settings.home / "mistyped"}))


def test_private_names_are_unknown_while_their_database_is_away(example, settings, declare):
    private = {"n": {"private": True, "values": "SELECT name FROM customers"}}
    declare("SELECT 1 AS n", private, database=make_conninfo(example.as_superuser, dbname="absent"))
    with pytest.raises(UnavailableError):
        private_values(settings)


def test_limited_grant_gets_only_shipped_calculations_of_its_kind(settings, declare):
    declare("SELECT 1 AS n", kinds=["speech"])
    assert set(calculations(settings, SPEECHES_ONLY)) == {f"speeches_by_{x}" for x in ("party", "speaker", "month")}
    for name in ("own", "documents_by_kind", "requirements_by_category"):
        with pytest.raises(NotFoundError):
            run(settings, SPEECHES_ONLY, name, {})


def test_shipped_calculations_count_the_store(settings, database, publish):  # noqa: F811
    said = {"S": "Kärnkraften är dyr.", "M": "Bygg kärnkraft och järnväg.", "C": "Järnvägen är sliten."}
    when = {"published_at": "2026-03-31T23:30:00+02:00"}
    speeches = [speech(p, text, metadata={"party": p, "speaker": f"Exempel {p}"}, **when) for p, text in said.items()]
    article = {"kind": "article", "source_id": "1", "text": "A bridge is shut.", "url": "https://www.news.test/1"}
    motion = speech("m", kind="motion", metadata={"party": "S"})
    publish([*speeches, article, motion])
    provide_reader(database, settings)

    def rows(name, **arguments):
        return run(settings, OWNER, name, arguments).rows

    assert rows("speeches_by_party", about="KÄRNKRAFT") == [["M", 1], ["S", 1]]
    assert rows("speeches_by_speaker", about="järnväg, kärnkraft", party="m") == [["Exempel M", "M", 1]]
    assert rows("speeches_by_month", period="2026-Q1", party="all") == [["2026-03", 3]]
    assert rows("speeches_by_month", since="2026-04") == rows("speeches_by_party", about="%") == []
    assert rows("articles_by_outlet") == [["news.test", 1]]
    assert rows("motions_by_party") == [["S", 1]]
    assert rows("documents_by_kind") == [["speech", 3], ["article", 1], ["motion", 1]]
    assert rows("requirements_by_category", pack="absent") == []


def test_command_needs_no_stack_for_a_database_in_a_variable(example, settings, declare):
    declare("SELECT region, count(*) AS n FROM customers GROUP BY 1", ("region", "n"), database="SALES")
    kvarn = InProcess(settings.home, {"SALES": example.as_superuser})
    assert ["West", 3] in kvarn.json("calc", "run", "own", "--xlsx", "a.xlsx", "--chart", "a.svg")["rows"]
    assert {"a.xlsx", "a.svg"} < {path.name for path in settings.home.parent.iterdir()}
    assert not (settings.home / "run").exists()
    kvarn.run("calc", "run", "own", "2026", expect=2)
    (settings.home / "calculations" / "bad.toml").write_text("title = ")
    listed = kvarn.run("calc", "list", expect=1)
    assert ("one of North, South, West" in listed.stdout, "bad.toml" in listed.stderr) == (True, True)


def test_example_is_not_put_over_files_that_exist(settings):
    with pytest.raises(BadInputError, match="already has"):
        install(settings)


def test_routes_give_table_workbook_and_chart_but_never_the_database(settings):
    app = FastAPI()
    app.include_router(router)
    app.dependency_overrides = {
        needs._grant: lambda: OWNER,
        needs._resources: lambda: SimpleNamespace(settings=settings),
    }
    http, path = TestClient(app), "/calculations/sales_by_product"
    listed = http.get("/calculations").text
    assert ("sales_by_product" in listed, "kvarn_sales" in listed, "SELECT" in listed) == (True, False, False)
    assert "kvarn_sales" not in repr(calculation(settings, OWNER, "sales_by_product"))
    profit = Decimal(http.post(path, json={"period": 2025}).json()["rows"][0][1])
    workbook = http.post(f"{path}?format=xlsx", json={"period": 2025})
    assert load_workbook(BytesIO(workbook.content)).worksheets[0]["B2"].value == float(profit)
    assert http.post(f"{path}?format=svg").headers["content-type"] == "image/svg+xml"
