"""All people and articles here are invented."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from answers.chat import memory
from answers.chat.memory import forget, learn, open_chat, reader_of, record, see
from answers.chat.names import key_of_name, tidy_name
from answers.chat.topics import searched_for, short_topics, terms_of
from ops.expiry import expire_chats
from schemas.access import OWNER, Grant
from schemas.answers import Cited
from schemas.calls import Misstep, MisstepKind
from schemas.chat import Exchange, Intent, Memory, Turn
from schemas.kinds import Kind
from schemas.settings import Settings
from schemas.tables import Table
from store import backups, chats, people
from store.erasure import erase
from store.model_calls import record_answer
from store.pool import Pool
from store.tokens import create_token, revoke_token
from tests.eventually import eventually

HOME = reader_of(OWNER, None)
PUBLIC = Grant("public", frozenset([Kind.ARTICLE]), is_public=True)
ARTICLE = {
    "kind": "article",
    "language": "en",
    "title": "Norrvik opens a harbour",
    "text": "The town of Norrvik opened its new harbour on Monday. Ships can now call at Norrvik all winter.",
}


@pytest.fixture
def pool(database_url):
    with Pool(database_url) as pool:
        yield pool


@pytest.fixture
def say(pool):
    """One turn. `meanwhile` happens as it is being answered."""

    def say(message, chat=None, person=None, reader=HOME, cites=(), tables=(), age=0, meanwhile=None, **meant):
        intent = Intent(**{"act": "talk", "mode": "chatty", "language": "en", "question": message} | meant)
        chat = learn(pool, open_chat(pool, reader, chat and chat.id, person), intent)
        sources = [Cited(number=1, document_id=id, passages=[]) for id in cites]
        about = {"mode": "chatty", "language": "en", "chat": chat.id, "outcome": "server_built"}
        turn = Turn(answer="Well.", sources=sources, tables=list(tables), **about)
        if meanwhile:
            meanwhile()
        said_at = datetime.now(UTC) - timedelta(days=age)
        record(pool, chat, Exchange(message=message, intent=intent, turn=turn, said_at=said_at))
        return open_chat(pool, reader, chat.id, None)

    return say


def weights(chat):
    return {interest.topic: interest.weight for interest in chat.memory.interests}


def column(database, query):
    return [value for (value,) in database.execute(query)]


def test_one_name_in_any_spelling():
    def keys(*names):
        return {key_of_name(tidy_name(name)) for name in names}

    assert len(keys("Åsa Berg", "A\u030aSA  BERG", "Dr. åsa berg", "Åsa Berg-san")) == 1
    assert len(keys("タナカ", "ﾀﾅｶさん", "タナカ 様")) == 1
    assert len(keys("Åsa", "Asa", "Drake", "Ake")) == 4
    assert tidy_name(" \x00… ") is None


def test_topics_are_short_terms():
    assert terms_of("What did Ada Berg say about nuclear power?", "en") == ["Ada Berg", "nuclear power"]
    assert terms_of("Is ada@example.org on 070-1234567?", "en") == []
    assert terms_of("半導体メーカーと円安について", "ja") == ["半導体メーカー", "円安"]
    assert short_topics("the harbour that we were at with all of them", "en") == ["harbour"]
    assert searched_for('kärnkraft OR vindkraft -"små reaktorer"') == ["kärnkraft", "vindkraft"]


def test_first_name_adopts_the_chat_and_another_name_starts_its_own(say, pool, database):
    stranger = say("I like golf", likes=["golf"])
    ada = say("I am Ada", stranger, name="Ada")
    assert (ada.id, weights(ada), ada.memory.is_returning) == (stranger.id, {"golf": 1}, False)
    bo = say("I am Bo", ada, name="Bo")
    assert bo.memory == Memory(name="Bo", said=["I am Bo"])
    assert [exchange.message for exchange in bo.history] == ["I am Bo"]
    assert say("Forget me", bo, act="forget").memory == Memory()
    again = say("Hello", person="ADA").memory
    assert (again.name, again.is_returning, again.said) == ("Ada", True, ["I like golf", "I am Ada", "Hello"])
    say("Goodbye", person="Ada", meanwhile=lambda: forget(pool, HOME, "ada", None, None))
    assert column(database, "TABLE people") == column(database, "SELECT id FROM turns") == []


def test_realms_share_nothing_and_a_revoked_token_leaves_nothing(say, pool, database):
    token = reader_of(create_token(database, "desk", ["read"])[0].grant, None)
    chat = say("I like golf", person="Ada", reader=token, likes=["golf"])
    for other in (HOME, reader_of(Grant("desk", frozenset([Kind.ARTICLE])), None), reader_of(PUBLIC, "key")):
        opened = open_chat(pool, other, chat.id, "Ada")
        assert (opened.id == chat.id, opened.history, opened.memory) == (False, [], Memory(name="Ada"))
    say("Hello", person="Ada")
    revoke_token(database, "desk")
    assert (see(pool, token, "Ada", chat.id), see(pool, HOME, "Ada", None).said) == (Memory(), ["Hello"])


def test_browsers_are_known_by_their_key_alone_and_are_bounded(say, pool, database, monkeypatch):
    monkeypatch.setattr(people, "MOST_BROWSERS", 2)
    monkeypatch.setattr(chats, "BROWSER_BYTES", 3000)
    first, second, third = (reader_of(PUBLIC, key) for key in "abc")
    say("I like golf", reader=first, name="Ada", likes=["golf"])
    assert weights(say("I am Ada", reader=second, name="Ada")) == {}
    assert weights(say("I am Bo", reader=first, name="Bo")) == {"golf": 1}
    say("x" * 900, reader=third)
    assert say("y" * 900, reader=third).memory.said == ["y" * 900]
    assert (see(pool, first, None, None).name, see(pool, second, None, None)) == ("Bo", Memory())
    database.execute("UPDATE people SET seen_at = now() - interval '61 days'")
    chats.expire(database)
    assert column(database, "TABLE people") == []


def test_latest_statement_wins_and_hints_fade(say, pool, database):
    chat = say("I like electric cars", likes=["electric cars"], person="Ada")
    for query in ("football league", "chess", "chess", "Electric car"):
        memory.learn_from_search(pool, HOME, "Ada", query)
    chat = say("No more of that", chat, dislikes=["electric car", "football"])
    assert weights(chat) == {"chess": 0.3, "electric car": -1, "football": -1}
    database.execute("UPDATE interests SET learnt_at = now() - interval '365 days'")
    assert weights(say("Forget that", chat, act="forget", topic="Cars")) == {"football": -0.5}
    assert len(weights(say("All this", chat, likes=[f"topic{n}" for n in range(99)]))) == people.MOST_INTERESTS


def test_nothing_of_a_chat_outlasts_its_week_or_enters_a_backup(say, pool, database, database_url):
    chat = say("New", say("Old", person="Ada", age=7.01, likes=["golf"]))
    assert [exchange.message for exchange in chat.history] == chat.memory.said == ["New"]
    casting = Settings(llm_url="http://127.0.0.1:1/v1", llm_model="any").casting("assistant")
    record_answer(database, [], [Misstep(MisstepKind.MALFORMED, "Ada's secret")], [], casting, "r", None, chat.id)
    assert column(database, "SELECT kind FROM api.missteps WHERE detail !~ 'secret'") == ["malformed"]
    assert column(database, "SELECT detail FROM chat_missteps") == ["Ada's secret"]
    backed_up = {name.removeprefix("kvarn.") for name in backups.contents(database)}
    assert backed_up & {"people", "interests", "chats", "turns", "chat_missteps"} == {"people", "interests"}

    stop = threading.Event()
    duty = threading.Thread(target=expire_chats, args=(Settings(database_url=database_url), stop), daemon=True)
    duty.start()
    eventually(lambda: column(database, "SELECT message FROM turns") == ["New"])
    stop.set()
    duty.join()
    say("I like chess", likes=["chess"])
    database.execute("UPDATE chats SET spoken_at = now() - interval '7 days'")
    assert open_chat(pool, HOME, chat.id, None).id != chat.id
    chats.expire(database)
    assert column(database, "SELECT id FROM turns UNION SELECT id FROM chat_missteps") == []
    assert column(database, "SELECT topic FROM interests") == ["golf"]


def test_turns_and_read_interests_go_with_their_document_but_outlast_an_edit(say, publish, database):
    publish([ARTICLE | {"source_id": id} for id in "abc"])
    a, b, c = column(database, "SELECT document_id FROM texts ORDER BY 1")
    chat = say("Who owns ferries?", act="ask", cites=[b], person="Ada")
    chat = say("More on that", chat, act="more", items=[1], cites=[a])
    chat = say("Count them", chat, tables=[Table(title="Titles", columns=[], rows=[], query="SELECT 1")])
    publish([ARTICLE | {"source_id": "b", "text": "The harbour opens on Tuesday."}])
    chat = say("Nice weather", chat)
    assert (len(chat.history), weights(chat)["ferries"], weights(chat)["Norrvik"]) == (4, 0.3, 0.2)
    erase(database, [a])
    chat = say("Too late", chat, cites=[c], meanwhile=lambda: erase(database, [c]))
    assert (chat.memory.said, list(weights(chat))) == (["Who owns ferries?", "Nice weather"], ["ferries"])
    publish([{"kind": "article", "source_id": "b", "deleted": True}])
    assert say("Hello", chat).memory.said == ["Nice weather", "Hello"]


def test_turns_of_one_chat_may_come_at_once(say, monkeypatch):
    chat = say("Hello")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: say(f"I am Ada {n}", chat, name="Ada", likes=["golf"]), range(4)))
    assert len(say("Again", chat).history) == 6
    monkeypatch.setattr(memory, "LATEST_EXCHANGES", 2)
    assert [exchange.message for exchange in say("Last", chat).history] == ["Again", "Last"]


def test_calculations_and_generic_words_teach_nothing(say):
    table = Table(title="Outlets", columns=[], rows=[])
    assert not weights(say("How many per newspaper?", act="ask", tables=[table]))
    assert terms_of("Which source has an article on malaria?", "en") == ["malaria"]


def test_several_interests_are_forgotten_at_once(say):
    chat = say("I like these", likes=["chess", "golf", "jazz"])
    assert list(weights(say("Forget two", chat, act="forget", topic="chess, golf"))) == ["jazz"]
