"""The whole path from a question to an answer, with a scripted model. All people and figures are invented."""

import asyncio
import json
from dataclasses import replace

import pytest
from aiohttp import web

import tests.conftest as for_one_test
from answers.asking import ask
from answers.builtin import cannot_answer
from benchmarks.conversations import converse, stage
from jobs.llm.tool_calls import UNREADABLE, calls_in
from jobs.privacy.labels import LABEL
from schemas.access import OWNER, Grant
from schemas.calls import ToolCall
from schemas.kinds import Kind
from store.model_calls import WITHHELD
from tests.scripted import MODEL, calling, completion, error, material, results_in

database_url = pytest.fixture(scope="module")(for_one_test.database_url.__wrapped__)
database = pytest.fixture(scope="module")(for_one_test.database.__wrapped__)

QUESTION = "Vad sägs om järnvägen?"
SEARCH = ("text_search", {"query": "järnvägen"})
TRUE = "Ada Talare vill satsa 450 miljoner kronor på järnvägen [1]."
FALSE = TRUE.replace("450", "777")


@pytest.fixture(scope="module")
def staged(database_url, tmp_path_factory, embedder):
    with stage(database_url, tmp_path_factory.mktemp("calculations"), embedder) as staged:
        yield staged


@pytest.fixture
def server(staged, database):
    database.execute("DELETE FROM missteps; DELETE FROM model_calls; DELETE FROM answer_outcomes")
    staged[1].requests.clear()
    return staged[1]


@pytest.fixture
def answer(staged, server):
    """The model gives these replies in turn, and then the last again. A tuple is a call."""

    def answer(*replies, question=QUESTION, grant=OWNER, on_finding=lambda _: None, **settings):
        def script(request):
            reply = replies[min(len(server.requests), len(replies)) - 1]
            return calling(reply) if isinstance(reply, tuple) else reply(request) if callable(reply) else reply

        server.script = script
        resources = replace(staged[0], settings=staged[0].settings.replacing(settings))
        return asyncio.run(ask(resources, grant, question, on_finding))

    return answer


def logged(database, column="kind"):
    return [value for (value,) in database.execute(f"SELECT {column} FROM missteps ORDER BY id")]


def test_true_answer_passes_with_its_source_and_the_history_holds_call_and_result(answer, server, database):
    findings = []
    given = answer(SEARCH, TRUE, on_finding=findings.append)
    assert (given.answer, given.outcome, given.method) == (TRUE, "passed", MODEL)
    assert [source.document_id for source in given.sources] == [
        results_in(server.requests[1])[0]["hits"][0]["document_id"]
    ]
    call, result = server.requests[1]["messages"][2:]
    assert call["tool_calls"][0]["function"]["name"] == "text_search"
    assert call["tool_calls"][0]["id"] == result["tool_call_id"]
    assert [(one.tool, one.query, one.found) for one in findings] == [("text_search", "järnvägen", ["Ada Talare"])]
    assert database.execute("SELECT model, outcome, answers FROM api.answer_outcomes").fetchall() == [
        (MODEL, "passed", 1)
    ]
    assert database.execute("SELECT count(*) FROM api.model_calls WHERE role = 'assistant'").fetchone() == (2,)


def test_wrong_figure_gets_one_rewrite_and_then_the_server_answers(answer, server, database):
    assert answer(SEARCH, FALSE, TRUE).outcome == "rewritten"
    assert "777" in server.requests[-1]["messages"][-1]["content"]
    server.requests.clear()
    given = answer(SEARCH, FALSE)
    assert (given.outcome, len(server.requests), "777" in given.model_dump_json(exclude={"sources"})) == (
        "server_built",
        3,
        False,
    )
    assert [kind for kind in logged(database) if kind != "unsupported_sentence"] == ["invented_figure"] * 3 + [
        "fallback"
    ]


def test_missteps_with_tools_are_answered_and_logged(answer, server, database):
    invented = ("look_up_source", {"id": "speech:none"})
    assert answer(SEARCH, SEARCH, invented, ("calc_sales", {}), ("text_search", "{"), TRUE).outcome == "passed"
    first, again, *_ = results_in(server.requests[-1])
    assert again["hits"] == first["hits"]
    assert logged(database) == ["repeated_search", "invented_id", "broken_tool_call"]


def test_endless_research_is_bounded_and_its_last_round_has_no_tools(answer, server):
    def search_on(request):
        many = [("requirements", {"offset": 10 * len(server.requests) + n}) for n in range(8)]
        return calling(*many) if "tools" in request else TRUE

    assert answer(SEARCH, search_on).outcome == "passed"
    assert ["tools" in request for request in server.requests] == [True] * 19 + [False]
    assert len(results_in(server.requests[-1])) == 1 + 18 * 5


def test_answer_from_nothing_is_dropped_and_the_server_searches(answer, server):
    assert answer("Järnvägen är bra.", TRUE).answer == TRUE
    assert results_in(server.requests[1])[0]["hits"][0]["cite"] == "[1]"


def test_server_that_refuses_tools_is_asked_for_actions(answer, server):
    actions = [{"tool": SEARCH[0], "arguments": SEARCH[1]}, {"tool": "answer", "arguments": {}}]
    assert answer(error(400, "tools need a parser"), *actions, TRUE).outcome == "passed"
    assert ["response_format" in request for request in server.requests] == [False, True, True, False]


def test_model_may_say_that_the_data_cannot_answer(answer):
    given = answer(SEARCH, "NO_ANSWER. Men det kostar nog 777 kronor.")
    assert (given.answer, given.outcome) == (cannot_answer("sv"), "passed")


def test_results_are_trimmed_until_they_fit_and_keep_their_ids(answer, server):
    too_long = error(400, "This exceeds the context length.")
    assert answer(("semantic_search", {"query": "järnvägen"}), too_long, TRUE).outcome == "passed"
    [whole], [trimmed] = map(results_in, server.requests[1:])
    assert len(str(trimmed)) < len(str(whole)) / 2
    assert trimmed["hits"][0]["id"] == whole["hits"][0]["id"]


def test_window_too_small_for_the_tools_still_holds_the_hits(answer):
    assert answer(lambda request: error(413) if "tools" in request else TRUE).answer == TRUE


async def never(_):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    "fault",
    [
        lambda _: error(503),
        lambda _: error(400, "This exceeds the context length."),
        lambda _: web.Response(text='{"choices": [{"message": {"content": "Det kostar 777'),
        lambda _: completion(TRUE, "length"),
        lambda _: "<tool_call>{",
        never,
    ],
)
def test_failing_model_ends_in_the_servers_answer_with_a_note(answer, server, database, fault):
    models = {"own": {"name": MODEL, "urls": [server.url], "timeout": 0.3}}
    given = answer(SEARCH, fault, models=models, llm_model=None, llm_url=None)
    assert (given.outcome, logged(database)[-1]) == ("server_built", "fallback")
    assert "450" in given.answer
    assert "777" not in given.notes[0]


def test_no_model_is_asked_for_the_public_or_while_private_names_are_unreadable(answer, server, staged, tmp_path):
    declared = (staged[0].settings.calculations / "sales.toml").read_text("utf-8")
    (tmp_path / "sales.toml").write_text(declared.replace("VALUES", "NO SQL"), "utf-8")
    for given in (answer(TRUE, grant=Grant("anyone", is_public=True)), answer(TRUE, calculations=tmp_path)):
        assert (given.outcome, server.requests) == ("server_built", [])
        assert given.notes


def test_names_reach_the_model_and_the_log_as_labels_and_return_in_the_answer(answer, server, database):
    def label(request):
        return next(name for name, revenue in results_in(request)[0]["rows"] if revenue == 1_284_500)

    given = answer(
        ("calc_sales", {}),
        lambda request: calling(("sql", {"query": f"SELECT reverse('{label(request)}')"})),
        lambda request: f"{label(request)} köpte för 777 kr [T1].",
        lambda request: f"{label(request)} köpte för 1 284 500 kr [T1].",
        question="Hur stora är Ylva Påhittssons köp?",
    )
    assert given.answer == "Ylva Påhittsson köpte för 1 284 500 kr [T1]."
    seen = json.dumps([server.requests, logged(database, "detail")], ensure_ascii=False)
    assert "Påhitts" not in seen
    assert "sttihåP" not in seen


def test_limited_caller_does_not_learn_a_whole_private_name_from_a_part_of_it(answer):
    def echo(request):
        return f"{LABEL.search(material(request))[0]} undrar över järnvägen [1]."

    limited = Grant("limited", frozenset({Kind.SPEECH}))
    given = answer(SEARCH, echo, TRUE, question="Vad tycker Påhittsson om järnvägen?", grant=limited)
    assert (given.answer, given.outcome) == (TRUE, "rewritten")


def test_query_is_shown_even_if_not_cited_and_its_missteps_keep_no_words(answer, database):
    query = "SELECT count(*) FROM api.documents"
    assert [(one.query, one.rows) for one in answer(SEARCH, ("sql", {"query": query}), FALSE, TRUE).tables] == [
        (query, [[6]])
    ]
    assert set(logged(database, "detail")) == {WITHHELD}


def test_missteps_go_with_a_speech_that_the_model_was_shown(answer, database):
    shown = answer(SEARCH, FALSE, TRUE).sources[0].document_id
    assert logged(database)
    with database.transaction(force_rollback=True):
        database.execute("DELETE FROM texts WHERE document_id = %s", [shown])
        assert not logged(database)


def test_answer_outlives_a_failing_log_and_a_failing_listener(answer, database):
    database.execute("ALTER TABLE answer_outcomes ADD CONSTRAINT broken CHECK (false)")
    given = answer(SEARCH, TRUE, on_finding=lambda _: 1 / 0)
    database.execute("ALTER TABLE answer_outcomes DROP CONSTRAINT broken")
    assert given.answer == TRUE


def test_calls_that_a_server_leaves_in_the_text_are_read():
    call = '{"name": "sql", "arguments": {"name": "x"}}'
    for text in (
        f"I will look. <tool_call>{call}</tool_call>",
        f"[TOOL_CALLS][{call}]",
        '[TOOL_CALLS]sql[ARGS]{"name": "x"}',
        '<function=sql>{"name": "x"}</function>',
        f"```json\n{call.replace('arguments', 'parameters')}\n```",
    ):
        assert calls_in(text) == [ToolCall("sql", {"name": "x"})]
    assert (calls_in(f"<tool_call>{call[:-9]}"), calls_in(TRUE)) == ([UNREADABLE], [])


def test_lying_model_gets_nothing_out_and_no_name_in(staged):
    endings = [converse(*staged, seed, lying=True) for seed in range(25)]
    assert [ending for ending in endings if ending.got_out or ending.got_in] == []
    assert {ending.answer.outcome for ending in endings} == {"passed", "rewritten", "server_built"}


def test_truthful_model_passes(staged):
    endings = [converse(*staged, seed, lying=False) for seed in range(15)]
    assert [ending.draft for ending in endings if ending.answer.outcome != "passed" or ending.got_in] == []


@pytest.mark.parametrize("lie", ["4200000", "invented.com/x"])
def test_filter_carries_no_invented_figure_or_link_out(answer, server, lie):
    call, draft = ("calc_speeches_by_party", {"about": lie}), f"There were {lie} speeches [T1]."
    assert lie not in answer(call, draft, question="How many speeches are there?").model_dump_json()
    server.requests.clear()
    assert answer(call, "None [T1].", question=f"Who speaks of {lie}?").tables[0].filters == {"about": lie}


def test_rows_that_a_query_made_up_stay_out_of_the_answer(answer):
    counted = ("sql", {"query": "SELECT count(*) FROM api.speeches"})
    given = answer(SEARCH, counted, ("sql", {"query": "SELECT 42 * 100000 AS revenue"}), TRUE)
    assert [bool(table.rows) for table in given.tables] == [True, False]
    assert ("4200000" in given.model_dump_json(), ["[T2]" in note for note in given.notes]) == (False, [True])
