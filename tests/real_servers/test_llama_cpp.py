"""A real model on a real server. It is so small that nothing here depends on its writing well."""

import asyncio

import pytest

from jobs.grounding import Source
from jobs.llm.client import ModelClient
from jobs.llm.inspection import Inspection, inspect_servers
from jobs.llm.transport import new_session
from schemas.errors import SetupError, TooLongError
from schemas.ledger import Counts
from schemas.models import Model, Role
from store.tallies import counts
from tests.dispatching import dispatcher_for
from tests.events import speech, tender
from tests.eventually import eventually
from tests.real_servers.servers import KEY, SMALL_MODEL, llama_cpp

SLOTS, WINDOW = 3, 1280
SPEECHES = [
    "The old bridge is unsafe. Repairs would cost 12 million pounds. The council should build a new bridge.",
    "Our schools lack teachers. Classes have grown every year. We propose higher pay for teachers.",
]


@pytest.fixture(scope="module")
def model():
    with llama_cpp(SMALL_MODEL, SLOTS, WINDOW) as url:
        yield Model(name=SMALL_MODEL, urls=[url], api_key=KEY)


def test_whatever_the_model_writes_only_checked_summaries_are_stored(model, database, database_url, publish):
    publish([speech(str(n), text, language="en") for n, text in enumerate(SPEECHES)], model_follows=True)
    with dispatcher_for(database_url, model, Role(max_tokens=250)):
        eventually(lambda: not counts(database).waiting + counts(database).running, 200)

    assert counts(database) == Counts(2, 2, 0, 0, 0)
    calls = database.execute("SELECT outcome, prompt_tokens, completion_tokens FROM api.model_calls").fetchall()
    assert len(SPEECHES) <= len(calls) <= 2 * len(SPEECHES)
    assert all(200 < read < WINDOW and 10 < written <= 250 for _, read, written in calls)
    assert {outcome for outcome, _, _ in calls} - {"truncated"}, "no reply finished, so none was parsed"
    assert not database.execute("SELECT detail FROM api.missteps WHERE detail LIKE '%not JSON%'").fetchall()
    rows = "SELECT id, text, summary, arguments, tags, method FROM api.summaries JOIN api.documents ON id = document_id"
    for id, text, summary, arguments, tags, method in database.execute(rows).fetchall():
        kinds = [kind for (kind,) in database.execute("SELECT kind FROM missteps WHERE document_id = %s", [id])]
        assert (method, "fallback" in kinds) in ((SMALL_MODEL, False), ("builtin", True))
        assert method == SMALL_MODEL or len(kinds) >= 3
        for claim in (summary, *tags, *(argument.get("statement", "") for argument in arguments)):
            assert not list(Source(text, "en").missteps_in(claim))
        assert all(text[a["start_offset"] : a["end_offset"]] == a["text"] != "" for a in arguments)


def test_replicas_of_a_real_model_point_only_at_clauses_that_exist(model, database, database_url, publish):
    publish([tender("The town has two bridges. The supplier shall paint both.")], model_follows=True)
    three = {"directives": {"boilerplate": "", "tables": ""}, "categories": {"duty": "what the supplier must do"}}
    with dispatcher_for(database_url, model, Role(max_tokens=60), **three):
        eventually(lambda: not counts(database).waiting + counts(database).running, 200)
    outcomes = database.execute("SELECT outcome FROM api.model_calls WHERE role = 'reader'").fetchall()
    assert set(outcomes) - {("truncated",)} == {("accepted",)}
    assert database.execute("SELECT DISTINCT read_by + cardinality(missed_by) FROM clauses").fetchall() == [(3,)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"api_key": "a-wrong-key"}, "KVARN_LLM_API_KEY. is wrong"),
        ({"api_key": None}, "KVARN_LLM_API_KEY. is missing"),
        ({"name": "another"}, f"no model another. It has {SMALL_MODEL}"),
    ],
)
def test_wrong_key_or_name_is_reported_before_any_work(model, change, message):
    assert inspect_servers(model, "llm_model") == []
    with pytest.raises(SetupError, match=message):
        inspect_servers(model.model_copy(update=change), "llm_model")


def test_slots_are_learnt_from_the_server(model):
    async def slots():
        async with new_session() as session:
            return await Inspection(session, model.urls[0], KEY, "").slots(model)

    assert asyncio.run(slots()) == SLOTS


def test_prompt_beyond_the_window_is_known_as_too_long(model):
    async def ask():
        async with new_session() as session:
            client = ModelClient(session, model)
            client.fleet.replace({model.urls[0]: 1})
            await client.complete({"messages": [{"role": "user", "content": "The bridge. " * WINDOW}]}, 0)

    with pytest.raises(TooLongError):
        asyncio.run(ask())
