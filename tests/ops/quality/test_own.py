import json

import pytest

from tests.events import speech

LANGUAGES = """
view = "api.documents"

[[expectations]]
description = "Everything is <b>Swedish</b>."
type = "expect_column_values_to_be_in_set"
kwargs = { column = "language", value_set = ["sv"] }

[[expectations]]
type = "expect_table_row_count_to_be_between"
kwargs = { min_value = 2 }
"""


def suite(type="expect_column_values_to_not_be_null", kwargs=None, **rows):
    return json.dumps(rows | {"expectations": [{"type": type, "kwargs": kwargs or {"column": "id"}}]})


def unexpected(query):
    return suite("unexpected_rows_expectation", {"unexpected_rows_query": query}, view="documents")


@pytest.fixture
def folder(settings):
    (settings.home / "expectations").mkdir()
    return settings.home / "expectations"


def test_own_expectations_are_judged_and_the_page_keeps_data_as_text(publish, failures, folder, settings):
    publish([speech(), speech("<script>", language="en")])
    (folder / "languages.toml").write_text("\ufeff" + LANGUAGES, "utf-8")
    (folder / "query.yaml").write_text(suite(query="WITH d AS (TABLE documents) TABLE d -- 100% of them"))
    (folder / "rows.json").write_text(unexpected("SELECT * FROM {batch} WHERE id LIKE 'speech:%';"))
    (folder / "notes.txt").write_text("Not a suite.")
    found = failures("views")
    assert set(found) == {"expectations/languages.toml#1", "expectations/rows.json#1"}
    assert "Swedish</b>: “speech:<script>”. " in found["expectations/languages.toml#1"]
    page = (settings.home / "reports" / "check.html").read_text("utf-8")
    assert "2 of 5 checks failed" in page
    assert "speech:&lt;script&gt;" in page
    assert not any(outside in page for outside in ("<script", "<b>", "<link", "src=", "url(", "http:", "https:"))


def test_a_broken_empty_or_overreaching_suite_fails_alone(publish, failures, folder, settings, database, monkeypatch):
    monkeypatch.setattr("ops.quality.own.SECONDS", 0.5)
    publish([speech()])
    broken = {
        "syntax.toml": ("view = ", "Invalid value"),
        "empty.yaml": ("", "expectations: Field required"),
        "none.json": ('{"view": "documents", "expectations": []}', "at least 1 item"),
        "nowhere.json": (suite(), "either a view"),
        "type.json": (suite("expect_a_miracle", view="documents"), "expect_a_miracle"),
        "kwargs.json": (suite(kwargs={"colum": "id"}, view="documents"), "colum"),
        "view.json": (suite(view="api.nothing"), "does not exist"),
        "table.json": (suite(query="SELECT * FROM kvarn.documents"), "permission denied"),
        "column.json#1": (suite(kwargs={"column": "nothing"}, view="documents"), "nothing"),
        "hidden.json#1": (unexpected("SELECT * FROM kvarn.reader_login"), "permission denied"),
        "slow.json#1": (unexpected("SELECT pg_sleep(9) FROM {batch}"), "timeout"),
    }
    for name, (text, _) in broken.items():
        (folder / name.removesuffix("#1")).write_text(text)
    (folder / "whole.json").write_text(suite(view="documents"))
    found = {name.removeprefix("expectations/"): message for name, message in failures("views").items()}
    assert set(found) == set(broken)
    for name, (_, cause) in broken.items():
        assert cause in found[name]
        assert f"Correct {folder / name.removesuffix('#1')}" in found[name]
    assert set(failures("views", settings=settings.replacing({"expectations": folder / "missing"}))) == {"expectations"}
    assert database.execute("SELECT check_name FROM api.alerts WHERE resolved_at IS NULL").fetchall() == [
        ("expectations",)
    ]
