"""The chat over HTTP and from the command line. The people and the article are invented."""

import asyncio
import json
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from io import BytesIO
from types import SimpleNamespace
from uuid import uuid4

import httpx
import openpyxl
import pytest
from fastapi import HTTPException
from typer.testing import CliRunner

from answers.chat.memory import Reader, learn, open_chat, reader_of
from answers.chat.relay import TROUBLES, Relay, Relayed, RelayedModel
from answers.notes import NOTES
from jobs.llm.client import ToolsRefusedError
from ops.cli.app import app
from ops.cli.conversation import Conversation, own_zone, talk
from ops.cli.typed_lines import typed_lines
from schemas.access import OWNER
from schemas.chat import Intent, Turn
from schemas.errors import BadInputError, NotFoundError, TooLongError, UnavailableError
from serving import client
from serving.access.rations import Rations
from serving.chat import queue as chat_queue
from serving.chat.queue import ChatQueue
from tests.eventually import eventually
from tests.serving.access.conftest import bearer, two_ports
from tests.serving.console.conftest import database, database_url, publish, send  # noqa: F401
from tests.serving.test_ask import SALES, STREAM

TEXT = "The repair of the old bridge will cost 12 million pounds."
QUESTION = "What will the repair of the bridge cost?"
REQUEST = {"model": "mine", "messages": [], "seed": 1}


@pytest.fixture(scope="module")
def running(database_url, publish, embedder):  # noqa: F811
    about = {"title": "Bridge to be repaired", "language": "en", "published_at": datetime.now(UTC).isoformat()}
    publish([{"kind": "article", "source_id": "1", "text": TEXT} | about])
    public = {"kinds": ["article"], "requests_per_minute": 10**6}
    with two_ports(embedder, public, database_url=database_url, chat={"at_once": 1}) as site:
        yield site


@pytest.fixture
def site(running, monkeypatch):
    running.public.cookies.clear()
    for module in ("chat", "conversation"):
        monkeypatch.setattr(f"ops.cli.{module}.running_stack", lambda: running.settings)
    return running


@pytest.fixture
def turns(monkeypatch):
    """Stands in for the answering. A turn lasts while its message is in `held`, and echoes its own model."""
    seen = SimpleNamespace(begun=[], ended=[], held=set(), messages=[])

    async def respond(resources, grant, reader, message, tell, own_model):
        seen.begun.append(text := message.message)
        seen.messages.append(message)
        try:
            while text in seen.held:
                await asyncio.sleep(0.005)
            if text == "fail":
                raise UnavailableError("Postgres is away.")
            text = (await own_model.complete(REQUEST, 0)).text if own_model else text
        finally:
            seen.ended.append(message.message)
        about = {"mode": "brief", "language": "en", "chat": message.chat or uuid4(), "person": message.person}
        return Turn(answer=text, outcome="passed", tables=[SALES] * (text == "sales"), **about)

    monkeypatch.setattr("serving.chat.service.respond", respond)
    return seen


@contextmanager
def streamed(http, message, **more):
    with http.stream("POST", "/v1/chat", json={"message": message} | more, headers=STREAM) as response:
        lines = (line.encode() + b"\n" for line in response.iter_lines())
        yield ((event.decode(), json.loads(data)) for event, data in client._events(lines))


def completed(text):
    return {"status": 200, "body": {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}}


def kvarn(*arguments, input=b""):
    return CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)


def test_those_who_wait_hear_their_place_in_their_language_and_hanging_up_frees_it(site, turns):
    turns.held.add("first")
    with ExitStack() as first, ExitStack() as second:
        first.enter_context(streamed(site.http, "first"))
        waiting = second.enter_context(streamed(site.http, "What is the news?"))
        assert next(waiting)[1]["place"] == 1
        with streamed(site.http, "Vad har hänt i dag?") as third:
            assert next(third) == ("queued", {"place": 2, "note": NOTES["sv"]["queued"].format(2)})
            assert site.http.get("/v1/search", params={"q": "bridge"}).json()
            second.close()
            assert next(third)[1]["place"] == 1
            first.close()
            assert next(third)[0] == "turn"
    assert (turns.begun, set(turns.ended)) == (["first", "Vad har hänt i dag?"], set(turns.begun))


def test_turn_that_waited_with_no_stream_says_so(site, turns):
    turns.held.add("first")
    with streamed(site.http, "first"):
        connection = client.HTTPConnection("127.0.0.1", site.settings.http_port)
        connection.request("POST", "/v1/chat", json.dumps({"message": "Hello"}), {"Content-Type": "application/json"})
        eventually(lambda: len(site.app.state.chats._queue._tickets) == 2)
    assert json.load(connection.getresponse())["notes"] == [NOTES["en"]["waited"]]
    connection.close()


def test_one_public_client_is_passed_by_others_and_a_full_queue_refuses(monkeypatch):
    monkeypatch.setattr(chat_queue, "LONGEST_QUEUE", 3)
    monkeypatch.setattr(chat_queue, "MOST_WAITING_OF_A_CLIENT", 2)
    queue = ChatQueue(2, share=1)
    with ExitStack() as stack:
        tickets = [stack.enter_context(queue.ticket(address)) for address in "aaab"]
        assert [ticket.place for ticket in tickets] == [0, 1, 2, 0]
        with pytest.raises(HTTPException, match=r"429.*your address"):
            stack.enter_context(queue.ticket("a"))
        assert stack.enter_context(queue.ticket(None)).place == 3
        with pytest.raises(HTTPException, match="429"):
            stack.enter_context(queue.ticket(None))


def test_call_takes_one_reply_from_its_own_browser_past_the_rate_limit_and_holds_no_place(site, turns, monkeypatch):
    with streamed(site.public, "Hello", own_model="mine") as events:
        event, call = next(events)
        assert (event, call["request"]) == ("call", REQUEST)
        assert site.http.post("/v1/chat", json={"message": "Meanwhile"}).json()["notes"] == []
        path = f"/v1/chat/replies/{call['id']}"
        assert httpx.post(site.public.base_url.join(path), json=completed("No."), trust_env=False).status_code == 404
        assert site.public.post(path, json=completed("No."), headers={"Origin": "https://x.example"}).status_code == 403
        with monkeypatch.context() as patch:
            patch.setattr(Rations, "spend", lambda *_: pytest.fail("It was counted."))
            assert site.public.post(path, json=completed("Hi.")).status_code == 204
        assert site.public.post(path, json=completed("No.")).status_code == 404
        assert next(events)[1]["answer"] == "Hi."
    assert site.public.post("/v1/chat", json={"message": "Hello", "own_model": "mine"}).status_code == 400


def test_refused_key_ends_in_an_answer_with_a_note_and_no_second_call(site):
    with streamed(site.public, QUESTION, own_model="mine") as events:
        heard = []
        for event, data in events:
            heard.append(event)
            if event == "call":
                site.public.post(f"/v1/chat/replies/{data['id']}", json={"status": 401, "body": None})
    assert (heard.count("call"), data["outcome"], data["notes"][0]) == (1, "server_built", NOTES["en"]["key"])
    assert TEXT[:-1] in data["answer"]
    assert site.public.get("/v1/chat/history", params={"chat": data["chat"]}).json()["exchanges"][0]["turn"] == data


def answered_with(*replies, request=REQUEST):
    """What the model gives or raises, the requests that went out, and the trouble."""
    relay, reader, left, sent = Relay(), Reader("realm", True), list(replies), []

    def browser(id, request):
        sent.append(request)
        if left:
            relay.hand_back(id, reader, Relayed(**left.pop(0)))

    model = RelayedModel(relay, reader, browser)
    try:
        return asyncio.run(model.complete(request, 0)).text, sent, model.trouble
    except (BadInputError, NotFoundError, UnavailableError) as error:
        return type(error), sent, model.trouble


@pytest.mark.parametrize(
    ("replies", "outcome", "trouble"),
    [
        ([], UnavailableError, "slow"),
        ([{"status": 0}], UnavailableError, "unreachable"),
        ([{"status": 429}], UnavailableError, "quota"),
        ([{"status": 503}], UnavailableError, "failing"),
        ([{"status": 400}] * 2, BadInputError, "refused"),
        ([{"status": 413}] * 2, TooLongError, "refused"),
        ([{"status": 200, "body": ["no completion"]}], "", "unreadable"),
        ([completed("Long. " * 10_000)], "", "unreadable"),
    ],
)
def test_providers_fault_becomes_the_fitting_error(replies, outcome, trouble, monkeypatch):
    monkeypatch.setattr("answers.chat.relay.CALL_SECONDS", 0.01)
    assert answered_with(*replies)[::2] == (outcome, trouble)
    assert all({trouble, *TROUBLES.values(), *NOTES["en"]} <= set(phrases) for phrases in NOTES.values())


def test_refused_request_is_sent_again_without_what_providers_differ_on():
    assert answered_with({"status": 400}, completed("Hi.")) == (
        "Hi.",
        [REQUEST, {"model": "mine", "messages": []}],
        None,
    )
    assert answered_with(*[{"status": 400}] * 2, request=REQUEST | {"tools": []})[::2] == (ToolsRefusedError, None)


def test_public_memory_is_the_browsers_and_its_cookie_is_secure_behind_tls(site):
    first = site.public.post("/v1/chat", json={"message": "Hello", "person": "Ada"})
    chat = {"chat": first.json()["chat"]}
    assert ("HttpOnly" in first.headers["set-cookie"], "Secure" in first.headers["set-cookie"]) == (True, False)
    assert site.public.get("/v1/chat/memory").json()["said"] == ["Hello"]
    assert site.public.get("/v1/chat/history", params=chat).json()["exchanges"][0]["turn"] == first.json()
    site.public.cookies.clear()
    assert site.public.get("/v1/chat/memory", params=chat | {"person": "Ada"}).json()["said"] == []
    assert site.public.get("/v1/chat/history", params=chat).json() == {"exchanges": []}
    proxied = site.public.post("/v1/chat", json={"message": "Hello"}, headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in proxied.headers["set-cookie"]


def test_read_only_token_chats_and_erases_only_its_own_realm(site):
    token, bo = bearer(site.token("reader", "read")), {"person": "Bo"}
    for headers in (token, {}):
        site.http.post("/v1/chat", json={"message": "Hello"} | bo, headers=headers).raise_for_status()
    assert site.http.delete("/v1/chat/memory", params=bo, headers=token).status_code == 204
    kept = [site.http.get("/v1/chat/memory", params=bo, headers=headers).json()["said"] for headers in (token, {})]
    assert kept == [[], ["Hello"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lines_are_read_however_they_were_saved(encoding):
    saved = "Hej\r\n\r\n  \r\nVad hände igår?\r\nMer om tvåan".encode(encoding)
    assert list(typed_lines(BytesIO(saved))) == ["Hej", "Vad hände igår?", "Mer om tvåan"]


@pytest.mark.parametrize(("line", "encoding"), [("What’s new?", "cp1252"), ("I’m Anna", "cp1252"), ("次", "cp932")])
def test_short_line_in_a_legacy_encoding_is_read(line, encoding):
    assert list(typed_lines(BytesIO(line.encode(encoding)))) == [line]


def test_command_keeps_one_chat_and_the_turns_before_a_failure(site, turns, monkeypatch, tmp_path):
    lines = b"sales\n" + b"long " * 100_000 + b"\nfail\nnever\n"
    result = kvarn("chat", "--json", "--timezone", "tokyo", "--as", "Ada", "--xlsx", tmp_path / "a.xlsx", input=lines)
    first, second = json.loads(result.stdout)
    assert (result.exit_code, first["chat"], "message 3" in result.stderr) == (1, second["chat"], True)
    assert [(message.timezone, message.person) for message in turns.messages] == [("Asia/Tokyo", "Ada")] * 3
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"].value == 1234.5
    monkeypatch.setattr("ops.cli.conversation.running_stack", pytest.fail)
    assert json.loads(kvarn("chat", "--json", input=b"\n").stdout) == []


def test_prompt_outlasts_ctrl_c_and_a_failure_and_prints_no_escapes(site, turns, monkeypatch, capsys):
    def typed(_):
        if isinstance(line := lines.pop(0), str):
            return line
        raise line

    lines = [KeyboardInterrupt, "fail", "\x1b[2Jhello", EOFError]
    monkeypatch.setattr("builtins.input", typed)
    talk(conversation := Conversation(None, None, None, None))
    shown, said = capsys.readouterr()
    assert (shown.strip(), "Postgres is away" in said) == ("\ufffd[2Jhello", True)
    assert f"--continue {conversation.chat}" in said


@pytest.mark.filterwarnings("ignore:Timezone offset")
@pytest.mark.parametrize(("variable", "zone"), [("Asia/Tokyo", "Asia/Tokyo"), ("JST-9", "Etc/GMT-9")])
def test_zone_is_the_callers(variable, zone):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", variable)
        time.tzset()
        found = own_zone()
    time.tzset()
    assert found == zone


def test_memory_is_listed_shown_and_erased_by_command(site):
    pool, liking = site.app.state.resources.pool, {"likes": ["chess", "sailing"], "name": "Cleo"}
    intent = Intent(act="talk", mode="chatty", language="en", question="", **liking)
    learn(pool, open_chat(pool, reader_of(OWNER, None), None, None), intent)
    assert "Cleo" in json.loads(kvarn("memory", "--json").stdout)
    kvarn("memory", "cleo", "--erase", "--topic", "chess")
    assert [one["topic"] for one in json.loads(kvarn("memory", "cleo", "--json").stdout)["interests"]] == ["sailing"]
    assert (kvarn("memory", "--erase").exit_code, "is erased" in kvarn("memory", "Cleo", "--erase").stdout) == (2, True)
    assert "Cleo" not in kvarn("memory").stdout
    with pytest.raises(NotFoundError, match="Nothing is kept"):
        kvarn("memory", "Cleo", "--erase")
