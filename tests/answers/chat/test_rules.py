"""Messages are invented, and so are the people in them. Today is Wednesday 19 June 2024."""

from datetime import UTC, date, datetime
from uuid import uuid4

import pytest

from answers.chat.modes import BUILT_IN
from answers.chat.rules import understand
from schemas.assistant import Mode
from schemas.chat import Act, Exchange, Item, Turn

TODAY = date(2024, 6, 19)
TITLES = ["Floods close the coast road", "Riksbanken sänker räntan", "東京で地震", "Rocket reaches orbit", "Cup final"]
MODES = BUILT_IN | {"pirate": Mode(about="Fun.", writer="Talk like a pirate.", cues=["like a pirate"])}


def read(conversation):
    """The last of the messages, which are parted by " > ". A wish for news is answered with a list."""
    history = []
    for message in conversation.split(" > "):
        intent = understand(message, history, MODES, TODAY)
        titles = TITLES if intent.act is Act.NEWS else []
        items = [Item(number=number, title=title, document_ids=[]) for number, title in enumerate(titles, 1)]
        turn = Turn.model_construct(items=items, chat=uuid4())
        history.append(Exchange(message=message, intent=intent, turn=turn, said_at=datetime.now(UTC)))
    return intent


def misread(expected, *fields):
    found = {message: tuple(getattr(read(message), field) for field in fields) for message in expected}
    return {message: got for message, got in found.items() if (got if fields[1:] else got[0]) != expected[message]}


def june(first, last=None, topic=""):
    return Act.NEWS, date(2024, 6, first), date(2024, 6, last or first), topic


def test_news_is_asked_for_by_period_and_topic():
    expected = {
        "tell me yesterdays news": june(18),
        "Yesterday’s headlines 🙏": june(18),
        "what happened on Monday": june(17),
        "what happened last wednesday": june(12),
        "news from Tuesday last week": june(11),
        "what happened 3 days ago": june(16),
        "news from last weekend": june(15, 16),
        "news on 15 June 2024": june(15),
        "2024-06-15": june(15),
        "any news about Gaza this week": june(17, 23, "Gaza"),
        "vad hände i förrgår": june(17),
        "veckans nyheter": june(17, 23),
        "sportnyheter i måndags": june(17, topic="sport"),
        "昨日のニュース": june(18),
        "６月１５日のニュース": june(15),
        "先週の": june(10, 16),
        "catch me up": (Act.NEWS, None, None, ""),
        "news yesterday > and the day before?": june(17),
        "news about Gaza yesterday > and today?": june(19, topic="Gaza"),
        "news yesterday > 2 > what about sport?": june(18, topic="sport"),
        "昨日のニュース > その前の日は？": june(17),
        "Hot today, isn't it? What happened yesterday?": june(18),
    }
    assert not misread(expected, "act", "since", "until", "topic")


def test_list_is_counted_and_goes_on():
    expected = {
        "top five": (5, False),
        "トップ３": (3, False),
        "news > more": (None, True),
        "nyheter > fler": (None, True),
    }
    assert not misread(expected, "count", "goes_on")


def test_items_are_pointed_at():
    said = {
        (3,): "more on the third one|#3|3|mer om den tredje|trean|3番目について詳しく|三つ目|3 > why?",
        (5,): "the last one|最後の|5 > tell me more",
        (2,): "number 2|nr 2|den om räntan|who is behind the second story?",
        (1, 2): "the first two|1 and 2",
        (1,): "the one about the flood",
        (3, 4): "三番目と四番目のニュース",
        (4,): "3 > and the fourth?|3 > next",
    }
    expected = {f"news > {one}": (Act.MORE, list(items)) for items, all_ in said.items() for one in all_.split("|")}
    assert not misread(expected | {"more on the ninth one": (Act.MORE, [9])}, "act", "items")


@pytest.mark.parametrize(
    ("act", "mode", "messages"),
    [
        (Act.ASK, "brief", "what did the minister say about schools yesterday?|how many speeches were held last week"),
        (Act.ASK, "brief", "sales in the third quarter|Second World War|Tredje AP-fonden|what happened to the bridge?"),
        (Act.ASK, "detailed", "explain the budget in detail|berätta allt om elpriset|tell me more about wind power"),
        (Act.REWORK, "detailed", "make that a podcast script|as bullet points|in Swedish please|箇条書きにして"),
        (Act.REWORK, "brief", "shorter|kortare tack|もっと短く"),
        (Act.TALK, "chatty", "hot today, isn't it|varmt idag, va?|kallt, eller hur?|今日は暑いですね"),
        (Act.TALK, "chatty", "thanks!|who are you|👍|???"),
        (
            Act.TALK,
            "chatty",
            "forget it|don't forget me|will you forget me?|glöm det|glöm inte mig|私のことを忘れないで",
        ),
        (Act.RECALL, "chatty", "what do you know about me|what's my name|vad gillar jag|私の名前は？"),
        (Act.FORGET, "chatty", "forget me|glöm mig|私のことを忘れてください"),
        (Act.NEWS, "pirate", "today's news like a pirate|/pirate what's new"),
    ],
)
def test_act_and_mode_are_chosen(act, mode, messages):
    assert not misread({f"news > {message}": (act, mode) for message in messages.split("|")}, "act", "mode")


def test_one_interest_is_forgotten_alone():
    expected = {"glöm att jag gillar fotboll": "fotboll", "サッカーが好きなことは忘れて": "サッカー"}
    assert not misread(
        {message: (Act.FORGET, topic, []) for message, topic in expected.items()}, "act", "topic", "likes"
    )


def test_nothing_is_forgotten_on_a_supposition():
    messages = ["what happens if I say: forget me", "don't go and forget me", "hur gör man, radera min data?"]
    assert Act.FORGET not in {read(message).act for message in messages}


def test_name_is_taken_only_from_an_introduction():
    names = {"I'm Anna": "Anna", "my name is anna berg": "Anna Berg", "Anna here": "Anna", "det är Erik igen": "Erik"}
    names |= {"jag heter åsa och gillar ridning": "Åsa", "田中です": "田中", "山本と申します": "山本"}
    others = "I'm tired|I'm Swedish|I'm interested in art|call me later|It's Monday|jag är trött|晴れです|学生です"
    assert not misread(names | dict.fromkeys(others.split("|")), "name")


def test_likes_and_dislikes_are_short_topics():
    expected = {
        "I like football and space but not politics": (["football", "space"], ["politics"]),
        "less sport please": ([], ["sport"]),
        "I like that idea": ([], []),
        "jag bryr mig inte om kungahuset": ([], ["kungahuset"]),
        "宇宙と科学に興味があります": (["宇宙", "科学"], []),
        "サッカーが好きですが、政治は嫌いです": (["サッカー"], ["政治"]),
    }
    assert not misread(expected, "likes", "dislikes")


def test_several_things_are_read_from_one_message():
    messages = ["Hi, I'm Anna and I like football. What happened yesterday?", "hi im anna i like football whats new"]
    assert not misread(dict.fromkeys(messages, (Act.NEWS, "Anna", ["football"], "")), "act", "name", "likes", "topic")


def test_follow_up_stands_alone():
    expected = {
        "Hello! Who won the cup?": "Who won the cup?",
        "Vad sa Centerpartiet om skolan? > och Moderaterna?": "Vad sa Moderaterna om skolan?",
        "What did Ada Berg say about tax? > and schools?": "What did Ada Berg say about schools?",
        "What did Ada Berg say about tax? > and when did she vote on it?": "when did Ada Berg vote on tax?",
    }
    assert not misread(expected, "question")


def test_language_stays_unless_the_message_tells():
    expected = {
        "nyheter > 3": "sv",
        "ニュース > ok": "ja",
        "nyheter > what's new": "en",
        "news > in Swedish please": "sv",
    }
    assert not misread(expected, "language")


def test_very_long_message_is_read_from_its_start():
    assert read("I'm Anna. " + "I like " * 14_000).name == "Anna"


def test_bare_order_forgets_interests_and_nothing_else():
    topics = {"forget football and chess": "football, chess", "Glöm musik.": "musik", "音楽を忘れて": "音楽"}
    assert not misread({message: (Act.FORGET, topic) for message, topic in topics.items()}, "act", "topic")
    others = ("forget it", "Forget about that", "glöm det", "glöm inte fotboll", "それは忘れて", "remove tariffs")
    assert not [message for message in others if read(message).act is Act.FORGET]


def test_wish_to_be_remembered_is_no_question():
    expected = {
        "Please remember that I like trains": (Act.TALK, ["trains"]),
        "Kom ihåg att jag gillar schack": (Act.TALK, ["schack"]),
        "サッカーが好きだと覚えておいて": (Act.TALK, ["サッカー"]),
    }
    assert not misread(expected, "act", "likes")


def test_wish_to_be_kept_posted_is_a_like():
    likes = {"keep me posted on AI": ["AI"], "Can you keep me up to date on golf and chess?": ["golf", "chess"]}
    likes |= {"håll mig uppdaterad om elpriset": ["elpriset"]}
    assert not misread({message: (Act.TALK, topics) for message, topics in likes.items()}, "act", "likes")


def test_reading_aloud_is_another_form():
    messages = ("read that out like a radio host", "read it aloud", "read that out like a news anchor")
    messages += ("läs upp det som en radiopratare",)
    assert not misread({f"news > {message}": (Act.REWORK, "script") for message in messages}, "act", "form")


def test_title_is_found_in_an_earlier_part_of_the_list():
    history = [
        Exchange.model_construct(intent=read("news"), turn=Turn.model_construct(items=[item]))
        for item in (Item(number=number, title=title, document_ids=[]) for number, title in enumerate(TITLES, 1))
    ]
    assert understand("the one about the flood", history, MODES, TODAY).items == [1]
