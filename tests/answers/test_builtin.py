"""Answers with no model, on one small store. All speakers, news, tenders and sales are invented."""

from datetime import date

import pytest

import tests.conftest as for_one_test
from answers import tools
from answers.builtin import build_answer, cannot_answer
from answers.builtin.calculated import from_table
from answers.builtin.periods import read_period
from answers.builtin.wording import language_of, wording_for
from answers.guards.register import Register
from answers.resources import Resources
from schemas.access import OWNER, Grant
from schemas.kinds import Kind
from schemas.settings import Settings
from schemas.tables import Column, Table
from store.pool import Pool
from tests.events import speech

database_url = pytest.fixture(scope="module")(for_one_test.database_url.__wrapped__)
database = pytest.fixture(scope="module")(for_one_test.database.__wrapped__)
send = pytest.fixture(scope="module")(for_one_test.send.__wrapped__)
publish = pytest.fixture(scope="module")(for_one_test.publish.__wrapped__)

RAILS = "Järnvägen behöver 40 nya spår för att tågen ska komma fram i tid."
FAQ = "Ja, i koppel [2]. Ledarhundar får gå lösa."
SALES = """
title = "Sales by region"
description = "Revenue in each region."
keywords = ["sales", "försäljning", "region"]
database = "{}"
period = "required"
sql = '''SELECT region, sum(revenue) AS revenue
FROM (VALUES ('North', 1200, 'web', date '2023-03-05'), ('South', 4500, 'shop', '2023-03-09'),
             ('South', 7, 'web', '2023-04-01')) AS sales (region, revenue, channel, day)
WHERE day BETWEEN :since AND :until AND (:channel IS NULL OR channel = :channel) GROUP BY 1 ORDER BY 1'''
completeness = "SELECT 'West has not reported.'"
parameters.channel = {{ choices = ["web", "shop"], optional = true }}
columns = {{ region = {{}}, revenue = {{ unit = "SEK", sum = true }} }}
"""


def said(id, text, speaker, party):
    return speech(id, text, published_at="2022-03-16T09:00:00+01:00", metadata={"speaker": speaker, "party": party})


@pytest.fixture(scope="module")
def resources(database_url, publish, embedder, tmp_path_factory):
    publish([
        said("ada", f"Fru talman! {RAILS}", "Ada Påhitt", "S"),
        said("bo", "Järnvägen är sliten, och tågen står stilla varje vinter av dåligt underhåll.", "Bo Låtsas", "C"),
        said("school", "Skolan saknar behöriga lärare i matematik.", "Bo Låtsas", "C"),
        speech("dog", FAQ, kind="article", title="Får jag ta med hunden ombord?"),
    ])  # fmt: skip
    folder = tmp_path_factory.mktemp("calculations")
    (folder / "sales.toml").write_text(SALES.format(database_url), "utf-8")
    with Pool(database_url) as pool:
        yield Resources(Settings(database_url=database_url, calculations=folder), pool, embedder)


@pytest.fixture
def ask(resources):
    return lambda question, grant=OWNER, tables=(): build_answer(resources, grant, question, Register({}, [*tables]))


def cited(answer):
    return [source.document_id.split(":")[1] for source in answer.sources]


def test_speakers_sentence_is_quoted_with_an_id_that_gives_the_same_words(ask, resources):
    answer = ask("Vad sa Påhitt om järnvägen?")
    assert answer.answer.endswith(f"\n\nAda Påhitt (S), 2022-03-16: ”{RAILS}” [1]")
    [source] = answer.sources
    assert tools.call(resources, OWNER, "look_up_source", {"id": source.passages[0].id}).source.text == RAILS


def test_open_question_hears_several_speakers(ask):
    assert sorted(cited(ask("Vad sades om järnvägen?"))) == ["ada", "bo"]


def test_english_question_finds_a_swedish_speech_of_the_party(ask):
    assert cited(ask("What does the Centre Party say about trains and railways?")) == ["bo"]


def test_condition_that_nothing_meets_is_given_up_with_a_note(ask):
    answer = ask("Vad sa Ada Påhitt om järnvägen 2019?")
    assert cited(answer) == ["ada"]
    assert "2019-01-01" in answer.notes[0]


def test_title_that_asks_the_question_gives_its_text_and_no_false_citation(ask):
    assert ask("får jag ta med hunden ombord").answer.endswith("”Ja, i koppel (2). Ledarhundar får gå lösa.” [1]")


def test_kinds_outside_the_grant_are_never_quoted(ask):
    assert cited(ask("Får jag ta med hunden ombord?", Grant("speeches", frozenset({Kind.SPEECH})))) == []


@pytest.mark.parametrize("question", ["qwfp zxcv", "Vad sa Cia Påhitt om järnvägen?", "Сколько лун у Юпитера?", "Vad?"])
def test_question_that_the_data_cannot_answer_is_told_so(ask, question):
    answer = ask(question)
    assert (answer.answer, answer.sources) == (cannot_answer(language_of(question)), [])


def test_calculation_states_period_rows_total_and_gaps(ask):
    answer = ask("försäljning per region i mars 2023")
    for part in ("2023-03-01 – 2023-03-31", "- South: 4\xa0500 SEK [T1]", "Totalt: 5\xa0700", "West has not reported."):
        assert part in answer.answer
    assert len(answer.tables) == 1


def test_choice_and_named_row_are_applied_and_any_other_condition_is_said_not_to_be(ask):
    text = ask("How much were web sales in South in 2023, except returns?").answer
    assert "channel = web" in text
    assert "- South: 7 SEK" in text
    assert "North" not in text
    assert "into account: except returns." in text


def test_missing_period_is_asked_for(ask):
    assert ask("sales by region").answer.endswith("needs more than the question gives: a period.")


def test_table_that_a_model_found_is_used_unless_it_wrote_the_query(ask):
    table = Table(title="Moons", columns=[Column(name="n", title="Moons")], rows=[[4200]])
    assert "4200" in ask("How many moons?", tables=[table]).answer
    assert not ask("How many moons?", tables=[table.model_copy(update={"query": "SELECT 4200"})]).tables


@pytest.mark.parametrize(
    ("question", "since", "until"),
    [
        ("What happened yesterday?", "2024-02-09", "2024-02-09"),
        ("Vad såldes i mars?", "2023-03-01", "2023-03-31"),
        ("Vad såldes i januari förra året?", "2023-01-01", "2023-01-31"),
        ("What was sold from October to December 2022?", "2022-10-01", "2022-12-31"),
        ("What was said before 3 May 2021?", "None", "2021-05-02"),
        ("Что было в первом квартале 2023 года?", "2023-01-01", "2023-03-31"),
        ("2023年11月以降の売上は？", "2023-11-01", "None"),
        ("What may 2022/23:139 mean?", "None", "None"),
    ],
)
def test_period_is_read_in_the_questions_language(question, since, until):
    days, _ = read_period(question, wording_for(language_of(question)), date(2024, 2, 10))
    assert tuple(map(str, days or (None, None))) == (since, until)


@pytest.mark.parametrize(
    ("asked", "row"), [("Vad köpte Kvistverk?", "Kvistverk AB"), ("Что продано Выдумкину?", "Иван Выдумкин")]
)
def test_private_row_is_found_by_a_part_of_its_name(asked, row):
    columns = [Column(name="who", title="Who", private=True), Column(name="sum", title="Sum")]
    table = Table(title="Sales", columns=columns, rows=[["Kvistverk AB", 5], ["Иван Выдумкин", 7]])
    said = from_table(table, asked, wording_for("en")).answer
    assert [name for name, _ in table.rows if name in said] == [row]


def test_passage_in_another_language_is_quoted_whole_when_there_is_no_time_to_weigh_it(resources, monkeypatch):
    monkeypatch.setattr("answers.builtin.closeness.MOST_TOKENS", 0)
    answer = build_answer(resources, OWNER, "May guide dogs walk without a leash?", Register())
    assert [passage.text for passage in answer.sources[0].passages] == [FAQ]
