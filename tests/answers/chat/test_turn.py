"""A whole turn, with a scripted model in each role. All people, firms and figures are invented."""

import asyncio
import json
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

import tests.conftest as for_one_test
from answers.agent.cast import OWN
from answers.chat.memory import reader_of
from answers.chat.turn import respond
from answers.notes import NOTES
from benchmarks.conversations import stage
from benchmarks.retrieval import publish
from schemas.access import OWNER, Grant
from schemas.calls import Reply
from schemas.chat import Message
from schemas.errors import BadInputError
from schemas.events import parse_event
from schemas.keywords import Keyword
from store.database import connect
from store.keywords import write_keywords
from tests.scripted import MODEL, calling, error, material, results_in

database_url = pytest.fixture(scope="module")(for_one_test.database_url.__wrapped__)
database = pytest.fixture(scope="module")(for_one_test.database.__wrapped__)

SAID = NOTES["sv"]
QUESTION = "Vad sägs om järnvägen?"
ARTICLES = {
    "Zorvex varslar": "Batteribolaget Zorvex varslar 300 anställda vid fabriken i norr.",
    "Storm fäller träd": "En storm har fällt många träd längs kusten under natten.",
    "Ny simhall öppnar": "Kommunen öppnar en ny simhall efter flera års väntan.",
}
ROLES = {"You read a reader's": "assistant", "You are the desk": "desk", "You are ": "writer"}
VISITOR = Grant("anyone", is_public=True)


def role_of(request):
    if material(request).startswith("Keyword: "):
        return "explainer"
    return next((role for start, role in ROLES.items() if request["messages"][0]["content"].startswith(start)), "probe")


def cite(request, words):
    """The mark of the first source that has these words."""
    shown = json.dumps(results_in(request), ensure_ascii=False)
    return re.findall(r'"cite": "(\[\d+\])"', shown[: shown.index(words)])[-1]


def saying(sentence, source="450 miljoner"):
    return lambda request: f"{sentence} {cite(request, source)}."


TRUE, ALSO_TRUE = saying("Ada Talare vill satsa 450 miljoner kronor på järnvägen"), saying("Järnvägen har försummats")
FALSE = saying("Ada Talare vill satsa 777 miljoner kronor på järnvägen")


def marked(mark, *queries):
    return {"reason": "Säg mer om skolan.", "mark": mark, "queries": queries}


@pytest.fixture(scope="module")
def staged(database_url, tmp_path_factory, embedder):
    with stage(database_url, tmp_path_factory.mktemp("calculations"), embedder) as staged, connect(database_url) as db:
        noon = (datetime.now(UTC) - timedelta(1)).replace(hour=12).isoformat()
        about = {"kind": "article", "language": "sv", "published_at": noon}
        events = [about | {"source_id": title[:2], "title": title, "text": text} for title, text in ARTICLES.items()]
        publish(db, embedder, [parse_event(json.dumps(event).encode()) for event in events])
        db.execute("DELETE FROM keywords")
        write_keywords(db, {"article:Zo": [Keyword("Zorvex", "zorvex")]})
        yield staged


class Stage:
    """Each role gives its replies in turn, and then the last again."""

    def __init__(self, resources, server):
        self.resources, self.server, self.notes = resources, server, []
        self.script()

    def script(self, **replies):
        explanation = {"explanation": "Zorvex är ett batteribolag.", "sentences": [1]}
        usual = {
            "assistant": [{"act": "ask"}],
            "writer": [TRUE],
            "desk": [marked(5)],
            "explainer": [explanation],
            "probe": ["Hello."],
        }
        self._replies, self.server.script = usual | replies, self.reply
        self.server.requests.clear()

    def reply(self, request):
        replies = self._replies[role := role_of(request)]
        reply = replies[min(len(self.asked(role)), len(replies)) - 1]
        return reply(request) if callable(reply) else reply

    def asked(self, role):
        return [request for request in self.server.requests if role_of(request) == role]

    def turn(self, text=QUESTION, grant=OWNER, own=None, settings=None, **fields):
        resources = replace(self.resources, settings=self.resources.settings.replacing(settings or {}))
        message = Message(**{"message": text, "timezone": "UTC"} | fields)
        return respond(resources, grant, reader_of(grant, "browser"), message, self.notes.append, own)

    def say(self, *arguments, **options):
        return asyncio.run(self.turn(*arguments, **options))


@pytest.fixture
def chat(staged, database):
    database.execute("DELETE FROM missteps; DELETE FROM model_calls; DELETE FROM explanations")
    return Stage(*staged)


def logged(database):
    return database.execute(
        "SELECT role, kind FROM missteps WHERE kind <> 'unsupported_sentence' ORDER BY id"
    ).fetchall()


def drafts(most):
    mode = {"about": "Any.", "writer": "Be short.", "desk": "It is whole.", "drafts": most}
    return {"chat": {"modes": {"brief": mode}}}


def test_writer_gets_articles_and_keywords_and_only_a_used_keyword_is_explained(chat, database):
    turn = chat.say()
    assert (turn.outcome, turn.method, turn.mode, turn.sources[0].speaker) == ("passed", MODEL, "brief", "Ada Talare")
    assert not chat.asked("explainer")
    assert {"Läser källorna och skriver.", "Redaktören läser utkastet."} <= set(chat.notes)
    for explanations in (1, 0):
        chat.script(writer=[saying("Zorvex varslar 300 anställda", "300")])
        assert chat.say("Varför varslar Zorvex?").outcome == "passed"
        articles, *_, keywords = results_in(chat.asked("writer")[0])
        assert articles["hits"][0]["document_id"] == keywords["keywords"][0]["sentences"][0]["document_id"]
        assert keywords["keywords"][0]["explanation_not_citable"] == "Zorvex är ett batteribolag."
        assert len(chat.asked("explainer")) == explanations


@pytest.mark.parametrize(
    ("marks", "most", "written", "kept"),
    [([4], 3, 1, "Ada"), ([2, 4], 3, 2, "Järn"), ([3, 2], 3, 2, "Ada"), ([3, 3], 3, 2, "Ada"), ([1, 2], 2, 2, "Järn")],
    ids=["good enough", "good enough later", "worse", "no better", "limit"],
)
def test_loop_stops_and_keeps_the_best_draft(chat, marks, most, written, kept):
    chat.script(writer=[TRUE, ALSO_TRUE], desk=[marked(mark, "skolan") for mark in marks])
    assert chat.say(settings=drafts(most)).answer.startswith(kept)
    assert len(chat.asked("writer")) == len(chat.asked("desk")) == written
    assert ('text_search {"query":"skolan"' in material(chat.asked("writer")[-1])) == (written > 1)


def test_best_draft_keeps_its_own_sources_when_a_later_one_is_worse_or_fails(chat):
    for later in (saying("Skolan har försummats", "38 miljoner"), FALSE, lambda _: error(503)):
        chat.script(writer=[TRUE, later], desk=[marked(3, "skolan"), marked(2)])
        turn = chat.say()
        assert ([source.document_id for source in turn.sources], turn.outcome, turn.notes) == (
            ["speech:0"],
            "passed",
            [],
        )


@pytest.mark.parametrize("role", ["assistant", "desk", "writer"])
def test_unreadable_reply_is_retried_once_and_logged_and_the_turn_is_answered(chat, database, role):
    chat.script(**{role: ["{mark"]})
    turn = chat.say()
    assert "450" in turn.answer
    assert (len(chat.asked(role)), turn.outcome) == (2, "server_built" if role == "writer" else "passed")
    assert [kind for who, kind in logged(database) if who == role and kind != "uncited"] == [
        *["malformed"] * 2,
        "fallback",
    ]
    assert database.execute("SELECT DISTINCT model FROM missteps").fetchall() == [(MODEL,)]
    assert (role,) in database.execute("SELECT role FROM chat_missteps WHERE chat = %s", [turn.chat]).fetchall()


def test_figure_in_the_rewritten_question_or_an_earlier_answer_is_no_evidence(chat):
    first = chat.say()
    chat.script(
        assistant=[{"act": "ask", "question": "Får järnvägen 777 miljoner kronor?"}],
        writer=[FALSE, saying("Skolan får 450 miljoner kronor", "38 miljoner")],
    )
    turn = chat.say("Vad sägs om järnvägen och skolan?", chat=first.chat)
    assert "777" in material(chat.asked("writer")[0])
    assert (turn.outcome, turn.notes[0], "777" in turn.answer + "".join(chat.notes)) == (
        "server_built",
        SAID["failed_checks"],
        False,
    )


def test_answer_in_another_language_is_rewritten(chat, database):
    chat.script(
        writer=[saying("The speaker wants to spend a great deal more on the railway, which was neglected"), TRUE]
    )
    assert chat.say().outcome == "rewritten"
    assert logged(database) == [("writer", "wrong_language")]


def test_model_that_is_down_is_tried_once_in_a_turn(chat):
    chat.script(assistant=[lambda _: error(503)])
    turn = chat.say("Varför varslar Zorvex?")
    assert (turn.outcome, turn.notes[0], len(chat.server.requests)) == ("server_built", SAID["no_reply"], 1)


def test_each_role_has_its_own_model_and_format(chat):
    models = {name: {"name": name, "urls": [chat.server.url]} for name in ("large", "small")}
    roles = {"summariser": {"model": "large"}, "desk": {"model": "small", "format": "yaml"}}
    chat.script(desk=["mark: 2\nqueries: skolan", "mark: 5"], writer=[TRUE, ALSO_TRUE])
    assert chat.say(settings={"models": models, "roles": roles, "llm_model": None, "llm_url": None}).method == "large"
    assert [(one["model"], "response_format" in one) for one in chat.asked("desk")] == [("small", False)] * 2


def test_items_of_a_digest_are_the_numbers_that_the_reader_sees(chat):
    def two_of_them(request):
        return "\n".join(f"1. {ARTICLES[title][:-1]} {cite(request, title)}." for title in list(ARTICLES)[:0:-1])

    chat.script(writer=[lambda request: two_of_them(request) + "\n2. Kungen har abdikerat.", two_of_them])
    digest = chat.say("Berätta gårdagens nyheter")
    assert (digest.mode, digest.outcome, digest.answer.splitlines()[1][:11]) == ("digest", "rewritten", "2. En storm")
    assert [(item.number, item.title) for item in digest.items] == [(1, "Ny simhall öppnar"), (2, "Storm fäller träd")]
    chat.script(writer=[saying("En storm har fällt många träd", "längs kusten")])
    more = chat.say("Mer om den andra", chat=digest.chat)
    assert (more.mode, more.items, more.outcome) == ("detailed", [], "passed")
    assert results_in(chat.asked("writer")[0])[-1]["passages"][0]["title"] == "Storm fäller träd"
    chat.script(writer=[lambda request: "\n".join(two_of_them(request).splitlines()[::-1])])
    assert chat.say("Gör om det till en lista", chat=digest.chat).items[1].title == "Ny simhall öppnar"
    chat.script(writer=["{"])
    assert chat.say("Mer om den andra", chat=digest.chat).sources[0].title == "Ny simhall öppnar"


def test_assistant_resolves_what_the_rules_cannot_but_its_word_is_checked(chat):
    day = str(datetime.now(UTC).date() - timedelta(1))
    said = {"act": "news", "mode": "digest", "question": "Läget dagen före denna", "since": day, "until": "2999-01-01"}
    chat.script(assistant=[said | {"topic": "777 kronor", "name": "Läget"}], writer=["{"])
    turn = chat.say("Vem vet läget dagen före denna?")
    assert (turn.mode, len(turn.items), turn.person, "777" in turn.answer) == ("digest", 3, None, False)
    chat.script(assistant=[said | {"question": "gårdagens nyheter", "since": "2001-01-01", "until": ""}], writer=["{"])
    assert len(chat.say("Berätta gårdagens nyheter").items) == 3
    chat.script(assistant=[{"act": "talk", "question": QUESTION, "name": "Eva"}], writer=["Den läggs ned i morgon."])
    turn = chat.say()
    assert (turn.outcome, turn.person) == ("server_built", None)


def test_small_talk_may_cite_nothing_but_invents_no_figure_and_draws_on_news_and_memory(chat):
    chat.script(writer=["Trevligt att höra av dig!"])
    first = chat.say("Hej! Jag heter Tyra.")
    chat.script(writer=["Det är 31 grader ute.", "Tack själv, Tyra! Se https://falsk.example/a"])
    turn = chat.say("Tack!", person=first.person, settings={"chat": {"persona": {"character": "Torr humor."}}})
    assert (turn.mode, turn.outcome, turn.sources, "falsk" in turn.answer) == ("chatty", "rewritten", [], False)
    request = chat.asked("writer")[0]
    assert ("Jag heter Tyra" in material(request), "Torr humor." in request["messages"][0]["content"]) == (True, True)
    assert results_in(request)[-1]["stories"]


def test_figures_are_looked_up_and_no_role_sees_a_private_name(chat):
    def stating(request):
        label = next(name for name, revenue in results_in(request)[-1]["rows"] if revenue == 1_284_500)
        return f"{label} köpte för 1 284 500 kr [T1]."

    question = "Hur stora är Ylva Påhittssons köp?"
    reading = {"act": "ask", "question": "Hur stora är köp", "lookup": True}
    chat.script(assistant=[reading], writer=[calling(("calc_sales", {})), stating, TRUE])
    turn = chat.say(question)
    assert (turn.answer, len(turn.tables)) == ("Ylva Påhittsson köpte för 1 284 500 kr [T1].", 1)
    chat.say(chat=turn.chat)
    assert "Påhitts" not in json.dumps(chat.server.requests, ensure_ascii=False)


def test_long_message_is_trimmed_to_the_window_with_a_note(chat):
    def within(window, reply):
        return lambda request: error(413) if len(material(request)) > window else reply(request)

    chat.script(assistant=[within(3000, lambda _: {"act": "ask"})], writer=[within(8000, TRUE)])
    turn = chat.say(f"{QUESTION} {'järnvägen tåg ' * 5000} {QUESTION}")
    assert (turn.outcome, turn.notes) == ("passed", [SAID["long_message"], SAID["long_chat"]])


def test_slow_explanation_is_passed_over_and_cancelling_stops_the_calls_and_logs(chat, database, monkeypatch):
    monkeypatch.setattr("answers.news.explain.IN_PASSING_SECONDS", 0.05)
    monkeypatch.setattr("answers.news.explain._passed_over", {})

    async def leave():
        loop, reached = asyncio.get_running_loop(), asyncio.Event()

        async def never(request):
            if role_of(request) == "writer":
                loop.call_soon_threadsafe(reached.set)
            await asyncio.Event().wait()

        chat.script(explainer=[never], writer=[never])
        turn = asyncio.create_task(chat.turn("Varför varslar Zorvex?"))
        await asyncio.wait_for(reached.wait(), 30)
        turn.cancel()
        await asyncio.wait([turn])
        return turn.cancelled()

    assert asyncio.run(leave())
    assert list(map(role_of, chat.server.requests)) == ["assistant", "explainer", "writer"]
    assert database.execute("SELECT role FROM model_calls").fetchall() == [("assistant",)]
    chat.script()
    chat.say("Varför varslar Zorvex?")
    assert not chat.asked("explainer")


def test_turns_at_once_have_a_keyword_explained_once(chat):
    async def slowly(_):
        while not chat.asked("writer") and len(chat.asked("explainer")) == 1:
            await asyncio.sleep(0.01)
        return {"explanation": "Zorvex är ett batteribolag.", "sentences": [1]}

    async def both():
        await asyncio.gather(*(chat.turn("Varför varslar Zorvex?") for _ in range(2)))

    chat.script(explainer=[slowly], writer=[saying("Zorvex varslar 300 anställda", "300")])
    asyncio.run(both())
    assert len(chat.asked("explainer")) == 1


def test_garbage_is_no_small_talk(chat):
    chat.script(writer=["%%% inte json {{{", "Hej på dig!"])
    assert chat.say("Hej!").answer == "Hej på dig!"


def test_public_caller_gets_no_server_model_but_may_bring_one(chat, database):
    assert (chat.say(grant=VISITOR).notes[0], chat.server.requests) == (SAID["public"], [])

    class Own:
        trouble = None

        async def complete(self, request, patience, prefix=None):
            chat.server.requests.append(request)
            reply = chat.reply(request)
            return Reply(reply if isinstance(reply, str) else json.dumps(reply), None, "stop", None, None, 0)

    chat.server.served.clear()
    chat.script(writer=[saying("Zorvex varslar 900 anställda", "300"), saying("Zorvex varslar 300 anställda", "300")])
    turn = chat.say("Varför varslar Zorvex, Påhittsson?", grant=VISITOR, own=Own(), own_model="mine")
    assert (turn.method, turn.outcome, chat.server.served, chat.asked("explainer")) == ("mine", "rewritten", [], [])
    assert "Påhittsson" in material(chat.asked("assistant")[0]), "a label would tell a visitor who the customers are"
    assert database.execute("SELECT DISTINCT model FROM model_calls").fetchall() == [(OWN,)]


def test_fault_of_kvarns_own_is_logged_without_the_message(chat, caplog, monkeypatch):
    monkeypatch.setattr("answers.agent.judge.check_with_store", lambda *_: int(QUESTION))
    assert chat.say().outcome == "server_built"
    assert ("ValueError" in caplog.text, "järnvägen" in caplog.text) == (True, False)


@pytest.mark.parametrize("field", ["persona", "timezone"])
def test_unknown_persona_or_zone_is_named(chat, field):
    with pytest.raises(BadInputError, match=f"{field}: there is no.* Atlantis"):
        chat.say(**{field: "Atlantis"})
