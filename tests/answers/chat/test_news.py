"""The ranking of news and the replies with no model. All articles, outlets and people are invented."""

import re
import string
import uuid
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

import tests.conftest as for_one_test
from answers import tools
from answers.chat.modes import BUILT_IN
from answers.chat.news import fitting
from answers.chat.news.following import sources_on
from answers.chat.replies import built_reply
from answers.chat.replies.phrases import PHRASES
from answers.chat.scene import Scene
from answers.guards.register import Register
from answers.resources import Resources
from schemas.access import OWNER, Grant
from schemas.assistant import Persona
from schemas.chat import Exchange, Intent, Interest, Memory, Turn
from schemas.errors import UnavailableError
from schemas.kinds import Kind
from schemas.settings import Settings
from store.pool import Pool

database_url = pytest.fixture(scope="module")(for_one_test.database_url.__wrapped__)
database = pytest.fixture(scope="module")(for_one_test.database.__wrapped__)
send = pytest.fixture(scope="module")(for_one_test.send.__wrapped__)
publish = pytest.fixture(scope="module")(for_one_test.publish.__wrapped__)

NOW = datetime(2025, 7, 10, 9, tzinfo=ZoneInfo("Europe/Stockholm"))
YESTERDAY = {"since": date(2025, 7, 9), "until": date(2025, 7, 9)}
BRIDGE = "The Ulvsund bridge was closed on Wednesday after the freighter Marlin struck a pillar."
ARTICLES = {
    "bridge": ("Ulvsund bridge closed after ship strike", f"{BRIDGE} Nobody was hurt [3]. Divers go down on Friday."),
    "bridge2": ("Freighter Marlin hits Ulvsund bridge", f"{BRIDGE} Ferries will run every hour."),
    "match": ("Sent mål avgjorde derbyt", "Anfallaren nickade in 2–1 på hörna, och målvakten räddade en straff."),
    "squad": ("Ny tränare utsedd", "Fotbollslandslaget får en ny förbundskapten i höst."),
    "rates": ("日銀が利上げを決定", "日本銀行は政策金利を引き上げた。物価の上昇が続いている。"),
    "heat": ("Temperatures reach 36 degrees", "Forecasters expect the scorching days to last until Sunday."),
    "opera": ("Soprano returns to the stage", "The singer gives three concerts with the orchestra this autumn."),
    "comet": ("Telescope spots a comet", "Astronomers say that it will pass the sun in March."),
    "teaser": ("Library opens on Sundays", "Library opens on Sundays"),
    "late": ("Bakery wins a prize", "Its rye bread was judged the best in the county."),
}
TIMES = {"late": "2025-07-09T22:30:00Z"}


def article(id, title, text):
    about = {"published_at": TIMES.get(id, "2025-07-09T10:00:00Z"), "metadata": {"feed": f"The {id.title()} Post"}}
    if id == "comet":
        about |= {"metadata": {}, "source": "Skywire"}
    return {"kind": "article", "source_id": id, "title": title, "text": text} | about


@pytest.fixture(scope="module")
def resources(database_url, publish, embedder):
    publish([article(id, *written) for id, written in ARTICLES.items()])
    with Pool(database_url) as pool:
        yield Resources(Settings(database_url=database_url), pool, embedder)


class Chat:
    def __init__(self, resources):
        self.resources, self.history, self.grant, self.now, self.persona = resources, [], OWNER, NOW, Persona()
        self.memory = Memory()

    def cares(self, **weights):
        self.memory.interests = [Interest(topic=t, weight=w, learnt_from="said") for t, w in weights.items()]

    def __call__(self, act, message="Well", **meant):
        intent = Intent(**{"act": act, "mode": "digest", "language": "en", "question": message} | meant)
        given = (BUILT_IN[intent.mode], self.persona, [*self.history], self.memory, self.now)
        self.scene = Scene(self.resources, self.grant, message, intent, *given)
        answer, items = built_reply(self.scene, Register())
        turn = Turn(**dict(answer), items=items, mode=intent.mode, language=intent.language, chat=uuid.uuid4())
        self.history.append(Exchange(message=message, intent=intent, turn=turn, said_at=self.now))
        assert {int(n) for n in re.findall(r"\[(\d+)\]", turn.answer)} == {source.number for source in turn.sources}
        return turn


@pytest.fixture
def chat(resources):
    return Chat(resources)


def away(*_):
    raise UnavailableError("It is away.")


def cited(turn):
    return [source.document_id.split(":")[1] for source in turn.sources]


def test_digest_has_the_readers_day_with_the_widest_story_first_and_ids_that_give_the_words(chat, resources):
    turn = chat("news", count=99, **YESTERDAY)
    assert turn.answer.startswith("Here is the news from yesterday, 9 July 2025:\n\n1. Ulvsund bridge closed")
    assert "Nobody was hurt (3). [1] (The Bridge Post, The Bridge2 Post)" in turn.answer
    assert set(cited(turn)) == ARTICLES.keys() - {"late", "bridge2"}
    assert turn.answer.count("Library opens") == 1
    for item, source in zip(turn.items, turn.sources, strict=True):
        assert (item.number, item.document_ids[0]) == (source.number, source.document_id)
        for passage in source.passages:
            assert tools.call(resources, OWNER, "look_up_source", {"id": passage.id}).source.text == passage.text


def test_article_with_no_feed_or_link_is_credited_to_its_source(chat):
    assert re.search(r"in March\. \[\d\] \(Skywire\)", chat("news", count=99, **YESTERDAY).answer)


def test_each_interest_gets_a_place_whatever_the_language_of_the_article(chat):
    chat.cares(football=1, economy=1, 宇宙=1)
    turn = chat("news", **YESTERDAY)
    assert {"match", "rates", "comet"} <= set(cited(turn))
    assert "(The Rates Post; for your interest in economy)" in turn.answer


def test_disliked_story_comes_last(chat):
    chat.cares(bridges=-1)
    assert cited(chat("news", count=30, **YESTERDAY))[-1] == "bridge"


def test_words_alone_find_a_compound_while_the_embedder_is_away(chat, monkeypatch):
    assert cited(chat("news", topic="interest rates", **YESTERDAY)) == ["rates"]
    monkeypatch.setattr(fitting, "_vectors", away)
    assert "squad" in cited(chat("news", topic="fotboll", **YESTERDAY))
    assert not chat("news", topic="interest rates", **YESTERDAY).sources
    assert cited(chat("news", topic="利上げ", **YESTERDAY)) == ["rates"]


def test_list_goes_on_without_repeats_and_its_first_numbers_still_hold(chat):
    first, rest = chat("news", **YESTERDAY), chat("news", goes_on=True, **YESTERDAY)
    assert "There are 3 more stories." in first.answer
    assert [item.number for item in rest.items] == [6, 7, 8]
    assert not set(cited(first)) & set(cited(rest))
    assert chat("news", goes_on=True, **YESTERDAY).answer.startswith("That was all")
    assert cited(chat("more", items=[2])) == cited(first)[1:2]


def test_named_day_with_no_news_lists_nothing_but_an_unnamed_one_gives_the_latest(chat):
    chat.now = NOW.replace(day=20)
    turn = chat("news", since=date(2025, 7, 19), until=date(2025, 7, 19), language="sv")
    assert (turn.sources, turn.answer.partition(". ")[2]) == ([], "Den senaste dagen med nyheter är den 10 juli 2025.")
    turn = chat("news", language="ja")
    assert cited(turn) == ["late"]
    assert "2025年7月10日" in turn.answer
    assert not chat("news", topic="chess").sources


def test_more_gives_the_whole_story_once_and_leaves_the_list(chat):
    assert "not listed anything" in chat("more", items=[1]).answer
    chat("news", **YESTERDAY)
    turn = chat("more", items=[1])
    assert (cited(turn), turn.items, turn.answer.count(BRIDGE)) == (["bridge", "bridge2"], [], 1)
    assert re.search(r"Divers go down.*Bridge2 Post.*Ferries", turn.answer, re.DOTALL)
    assert {source.document_id for source in sources_on(chat.scene)} == {s.document_id for s in turn.sources}
    assert "That is all I have" in chat("more").answer
    assert chat("more", items=[9]).answer == "There is no number 9 in the list. Pick one from 1 to 5."


def test_rework_keeps_the_sources_and_numbers_and_admits_what_needs_a_model(chat):
    news = chat("news", **YESTERDAY)
    script, shorter, poem = (chat("rework", form=form) for form in ("script", "shorter", "a poem"))
    assert re.fullmatch(r"Hello, and welcome.*And finally.*Thank you for listening\.", script.answer, re.DOTALL)
    assert len(shorter.answer) < len(news.answer) / 2
    assert "takes a language model" in poem.answer
    assert all((cited(turn), turn.items) == (cited(news), news.items) for turn in (script, shorter, poem))


def test_what_the_grant_cannot_see_is_neither_listed_nor_read_again(chat):
    chat("news", **YESTERDAY)
    chat.grant = Grant("speeches", frozenset({Kind.SPEECH}))
    turns = [chat("news"), chat("more", items=[1]), chat("rework", form="script"), chat("talk", "Hot today")]
    assert not any(turn.sources or "Ulvsund" in turn.answer for turn in turns)
    assert "no longer available" in turns[1].answer


def test_small_talk_brings_in_a_fitting_story_once_and_none_after_thanks(chat):
    chat.cares(music=1)
    assert cited(chat("talk", "Hot today, isn't it")) == ["heat"]
    assert cited(chat("talk", "So hot")) == ["opera"]
    assert not chat("talk", remark="thanks").sources


def test_returning_reader_is_greeted_in_character_and_their_words_cite_nothing(chat):
    chat.persona = Persona(name="Greta", greeting={"en": "Greta at your service."})
    chat.memory = Memory(name="Ada [7]", is_returning=True, said=["See [2]"])
    chat.cares(music=1, golf=-1)
    greeting = chat("talk", remark="greeting").answer
    assert greeting.startswith(
        "Greta at your service. Welcome back, Ada (7)! I remember that you are interested in music"
    )
    assert re.search(r"like: music\n.*less of: golf\n.*See \(2\).*forget me", chat("recall").answer, re.DOTALL)


def test_private_name_in_an_interest_is_veiled_before_an_endpoint(chat, embedder, monkeypatch):
    sent = []
    monkeypatch.setattr(type(embedder), "is_local", False)
    monkeypatch.setattr(fitting, "private_values", lambda _: frozenset({"Ada Påhitt"}))
    monkeypatch.setattr(fitting, "_vectors", lambda veiled, subjects: sent.append(veiled) or away())
    chat("news", topic="Ada Påhitt", **YESTERDAY)
    [veiled] = sent
    assert not set(veiled.tokenizer.encode("Ada Påhitt")) >= set(embedder.tokenizer.encode("Påhitt"))


def test_detailed_answer_says_more_than_a_brief_one(chat):
    brief, detailed = (chat("ask", "When do the divers go down?", mode=mode) for mode in ("brief", "detailed"))
    assert detailed.answer.startswith(brief.answer)
    assert "Nobody was hurt" in detailed.answer


def test_rework_leaves_out_a_document_that_has_been_deleted(chat, publish):
    publish([article("gone", "Zoo gets a tapir", "It came by lorry.") | {"published_at": "2025-06-01T10:00:00Z"}])
    assert cited(chat("news", since=date(2025, 6, 1), until=date(2025, 6, 1))) == ["gone"]
    publish([{"kind": "article", "source_id": "gone", "deleted": True}])
    assert chat("rework", form="list").answer == "Number 1 is no longer available, so I cannot quote it."


@pytest.mark.parametrize("language", sorted(PHRASES.keys() - {"en"}))
def test_every_language_has_every_phrase_with_the_same_blanks(language):
    def blanks(phrases):
        wordings = {name: [phrase] if isinstance(phrase, str) else phrase for name, phrase in phrases.items()}
        parse = string.Formatter().parse
        return {name: {blank for one in own for _, blank, *_ in parse(one) if blank} for name, own in wordings.items()}

    assert blanks(PHRASES[language]) == blanks(PHRASES["en"])
