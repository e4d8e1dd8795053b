"""The replicas against real Postgres and a server that injects faults."""

import asyncio
import itertools
import re
import uuid
from contextlib import contextmanager

import pytest

from answers.matrix.making import make_matrix
from schemas.ledger import EXTRACT
from schemas.models import Model, Role
from store import failures, ledger
from store.tallies import counts
from tests.dispatching import dispatcher_for
from tests.events import tender
from tests.eventually import eventually
from tests.scripted import MODEL, ScriptedServer, completion, error, material, pointing, sentences_in

FIVE = ("backwards", "boilerplate", "coverage", "paranoid", "tables")
BOUND = "The supplier shall paint the bridge."
BACKGROUND = [
    f"The town of {name} was founded long ago." for name in ("Alby", "Berga", "Cederby", "Dala", "Eke", "Fors")
]
TEXT = "\n\n".join([*BACKGROUND[:3], BOUND, *BACKGROUND[3:]])
LONG = [f"River number {n} runs through the old valley." for n in range(60)]


def reading_requests(server):
    return [request for request in server.requests if sentences_in(request)]


@pytest.fixture
def extracting(database, database_url):
    @contextmanager
    def extracting(server, role=None, **extraction):
        with dispatcher_for(database_url, Model(name=MODEL, urls=[server.url]), role, **extraction):
            yield
            eventually(lambda: not ledger.backlog(database, EXTRACT, 1), 40)
        c = counts(database)
        assert c.accepted == c.done + c.failed

    return extracting


@pytest.fixture
def extract(database, publish, extracting):
    def extract(script, text=TEXT, **settings):
        publish([tender(text)] if text else [], model_follows=True)
        with ScriptedServer(script) as server, extracting(server, **settings):
            pass
        return make_matrix(database, "bridge"), reading_requests(server)

    return extract


def found(matrix):
    return {r.text: tuple(reader for reader in r.found_by if reader in FIVE) for r in matrix.requirements}


def test_one_replica_is_enough_and_the_builtin_readers_catch_what_all_five_miss(extract):
    matrix, requests = extract(lambda request: pointing(request, "Berga" if "reverse" in material(request) else "none"))
    assert found(matrix) == {BACKGROUND[1]: ("backwards",), BOUND: ()}
    assert [r.method for r in matrix.requirements] == [MODEL, "builtin"]
    assert matrix.complete
    assert [(page.builtin_readers, page.replicas) for page in matrix.files[0].pages] == [(5, 5)]
    assert (matrix.files[0].type, len(requests)) == ("specification", 5)
    assert next(c.alone for c in matrix.contributions if c.reader == "backwards") == 1


def test_replicas_share_the_text_as_a_prefix_and_differ_after_it(extract):
    _, requests = extract(pointing)
    (backwards,) = (request for request in requests if sentences_in(request)[0] == BACKGROUND[-1])
    forwards = ["".join(message["content"] for message in r["messages"]) for r in requests if r is not backwards]
    assert (len({text.partition(BACKGROUND[-1])[0] for text in forwards}), len(set(forwards))) == (1, 4)
    assert sentences_in(backwards)[::-1] == TEXT.split("\n\n")
    assert len({tuple(r["response_format"]["json_schema"]["schema"]["properties"]) for r in requests}) == 5


def test_changed_directive_costs_one_replica_and_a_changed_seed_all(extract):
    extract(pointing)
    directives = {"tables": "Look for ferries.", "boilerplate": ""}
    matrix, requests = extract(pointing, TEXT + " ", directives=directives)
    assert ["Look for ferries." in material(request) for request in requests] == [True]
    assert matrix.files[0].pages[0].replicas == 4
    assert len(extract(pointing, TEXT, seed=1)[1]) == 5


def test_truncated_reply_is_asked_again_in_halves(extract):
    def script(request):
        return completion('{"price": [', "length") if len(sentences_in(request)) > 2 else pointing(request, "Fors")

    matrix, _ = extract(script)
    assert matrix.complete
    assert found(matrix)[BACKGROUND[-1]] == FIVE


@pytest.mark.parametrize("fault", [completion("{", "length"), {"price": [0, 99]}, "I see no requirements.", error(400)])
def test_clause_with_no_usable_reply_is_unread_until_a_retry_asks_for_it(extract, database, fault):
    def script(request):
        if BACKGROUND[0] not in sentences_in(request) or "reverse" not in material(request):
            return pointing(request, "Fors")
        return fault if isinstance(fault, dict | str) else type(fault)(status=fault.status, body=fault.body)

    matrix, _ = extract(script)
    assert [unread.reason for unread in matrix.unread] == [
        "no usable reply on 1 of its clauses from the replicas backwards"
    ]
    assert found(matrix)[BACKGROUND[-1]] == FIVE
    assert matrix.files[0].pages[0].replicas == 4
    if isinstance(fault, dict):
        assert {kind for (kind,) in database.execute("SELECT kind FROM api.missteps")} == {"invented_pointer"}
    assert len(failures.retry(database)) == 1
    matrix, requests = extract(pointing, text=None)
    assert (matrix.complete, len(requests)) == (True, 1)


def test_model_that_never_answers_usably_is_not_asked_without_end(extract):
    matrix, requests = extract(lambda _: completion("{", "length"), "\n\n".join(LONG))
    assert not matrix.complete
    assert len(requests) < len(LONG)


def test_amended_file_has_only_its_changed_windows_read_again(extract):
    _, first = extract(pointing, "\n\n".join(LONG), role=Role(part_characters=300))
    _, again = extract(pointing, "\n\n".join([*LONG[:30], BOUND, *LONG[30:]]), role=Role(part_characters=300))
    assert len(first) > 50
    assert 5 <= len(again) <= 15


def test_file_that_is_begun_again_repeats_only_the_unanswered_windows(database, publish, extracting):
    publish([tender("\n\n".join(LONG))], model_follows=True)
    replies, role = itertools.count(), Role(part_characters=300)

    async def stalls_after_twenty(request):
        stalls = next(replies) > 20 and stalling
        while stalls and not over:
            await asyncio.sleep(0.05)
        return pointing(request, "River")

    stalling, over = True, False
    with ScriptedServer(stalls_after_twenty) as server, extracting(server, role, windows_at_once=1):
        eventually(lambda: len(reading_requests(server)) == 25)
        eventually(lambda: database.execute("SELECT count(*) FROM model_calls").fetchone() == (21,))
        stalling = False
        database.execute("UPDATE work SET lease = %s, lease_until = now()", [uuid.uuid4()])
        ledger.reclaim(database)
        ledger.announce(database, EXTRACT)
        eventually(lambda: not ledger.backlog(database, EXTRACT, 1))
        asked = [material(request) for request in reading_requests(server)]
        over = True
    assert len(asked) - len(set(asked)) == 5
    assert list(found(make_matrix(database, "bridge")).values()) == [FIVE] * len(LONG)


def test_no_more_files_are_read_at_once_than_the_setting_says(database, publish, extracting):
    publish([tender(f"Mark{n} {BOUND}", f"{n}.txt") for n in range(6)], model_follows=True)
    running = []

    def script(request):
        running.append(counts(database).running)
        return pointing(request)

    with ScriptedServer(script, latency=0.05) as server, extracting(server, documents_at_once=2):
        pass
    assert max(running) == 2
    assert len({re.search(r"Mark\d", material(request))[0] for request in server.requests}) == 6
