"""What a request asks for, once greetings and introductions are out of it. The first rule that fits decides."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from answers.builtin.periods import DAY, Days, read_period
from answers.chat.rules.pointers import by_number, by_title, number
from answers.chat.rules.questions import standalone
from answers.chat.rules.wording import Words, bare, caught
from answers.chat.scene import latest_list
from schemas.chat import Act, Exchange, Intent

Fields = dict[str, Any]  # of an Intent
MOST_TOPIC_WORDS = 5


@dataclass
class Request:
    text: str
    words: Words
    history: list[Exchange]
    today: date

    @cached_property
    def period(self) -> tuple[Days | None, str]:
        return read_period(self.text, self.words.wording, self.today)

    def has(self, pattern: str) -> bool:
        return self.words.has(pattern, self.text)

    def beyond(self, *patterns: str) -> list[str]:
        """The telling words that neither the period nor these patterns account for."""
        return self.words.telling(self.words.without(self.period[1], *patterns))

    def last(self, *acts: Act) -> Intent | None:
        return next((past.intent for past in reversed(self.history) if past.intent.act in acts), None)


def read_request(request: Request) -> Fields:
    rules = (_rework, _numbered, _going_on, _titled, _news, _news_again)
    return next(filter(None, (rule(request) for rule in rules)), None) or _question(request)


def _rework(request: Request) -> Fields | None:
    words, text = request.words, request.text
    form = words.kind("forms", text)
    if request.period[0] or (request.has("news") and not request.has("something")):
        return None
    items = by_number(text, words, latest_list(request.history)) if request.has("entry") else []
    is_plain = not request.beyond("reworking", "entry", "pointing", "place")
    if not (form and is_plain) and not request.has("remake"):
        return None
    return {
        "act": Act.REWORK,
        "mode": "brief" if form == "shorter" else "detailed",
        "form": form or text,
        "items": items,
    }


def _numbered(request: Request) -> Fields | None:
    days, undated = request.period
    if (days or request.has("news") or request.has("count")) and not request.has("entry"):
        return None
    return _more(by_number(undated, request.words, latest_list(request.history)))


def _more(items: list[int]) -> Fields | None:
    return {"act": Act.MORE, "mode": "detailed", "items": items} if items else None


def _going_on(request: Request) -> Fields | None:
    """A bare "more", "next" or "why?" goes on with whatever was last spoken of."""
    if request.period[0] or request.beyond("count", "onward", "more", "why", "detail", "pointing", "news"):
        return None
    last, listed = request.last(Act.NEWS, Act.MORE, Act.ASK), latest_list(request.history)
    is_deeper = request.has("more") or request.has("why") or request.has("detail")
    if last and last.act is Act.MORE and last.items and not request.has("more_news"):
        return _more([last.items[-1] + 1] if request.has("next") else last.items if is_deeper else [])
    if last and last.act is Act.ASK and is_deeper and not request.has("more_news"):
        return None if request.has("why") else {"act": Act.ASK, "mode": "detailed", "question": last.question}
    if request.has("onward") or (request.has("more") and len(listed) > 1):
        return _same_news(request) | {"goes_on": bool(listed), "count": _count(request)}
    return _more([1] if request.has("more") or (is_deeper and len(listed) == 1) else [])


def _titled(request: Request) -> Fields | None:
    if request.period[0] or not (request.has("more") or request.has("the_one")) or request.has("more_news"):
        return None
    return _more(by_title(request.text, request.words, latest_list(request.history)))


def _news(request: Request) -> Fields | None:
    """With no period, "what happened to the bridge?" is a question. With one, it is a wish for news."""
    days = request.period[0]
    topic = request.beyond("count", "news", "happened", "around_news", "reworking", "detail", "onward")
    is_cued = request.has("news") or (request.has("count") and not topic)
    is_dated = days and (request.has("happened") or not (topic or request.has("follows") or request.has("asking")))
    is_open = not topic and (request.has("happened") or (days and request.has("overview")))
    if not (is_cued or is_dated or is_open) or request.has("factual") or len(topic) > MOST_TOPIC_WORDS:
        return None
    if not days and request.has("earlier"):
        return None
    return {
        "act": Act.NEWS,
        "mode": "digest",
        "topic": " ".join(topic),
        "count": _count(request),
        "form": request.words.kind("forms", request.text),
        **(days or Days())._asdict(),
    }


def _news_again(request: Request) -> Fields | None:
    """A follow-up such as "and the day before?" or "what about sport?" changes one thing in the last wish for news."""
    days, topic = request.period[0], request.beyond("follows", "earlier", "later", "around_news", "news", "happened")
    last = request.last(Act.NEWS, Act.ASK)
    is_shifted = not days and not topic and (request.has("earlier") or request.has("later"))
    is_part = request.has("follows") and not request.words.has("asking", request.words.without(request.text, "follows"))
    follows_news = last.act is Act.NEWS if last else not topic
    if not is_shifted and not (is_part and follows_news and (days or topic) and len(topic) <= MOST_TOPIC_WORDS):
        return None
    news = _same_news(request)
    if is_shifted:
        days = _shifted(request, news["since"] or request.today, news["until"] or request.today)
    return news | (days._asdict() if days else {}) | ({"topic": " ".join(topic)} if topic else {})


def _shifted(request: Request, since: date, until: date) -> Days:
    length = DAY * 7 if request.has("week") else DAY if request.has("day") else until - since + DAY
    return Days(since - length, since - DAY) if request.has("earlier") else Days(until + DAY, until + length)


def _same_news(request: Request) -> Fields:
    last = request.last(Act.NEWS)
    kept = last.model_dump(include={"topic", "since", "until", "count"}) if last else Days()._asdict()
    return {"act": Act.NEWS, "mode": "digest", **kept}


def _count(request: Request) -> int | None:
    found = request.words["count"].search(request.period[1])
    return (number(caught(found), request.words) or None) if found else None


def _question(request: Request) -> Fields:
    words, last = request.words, request.last(Act.ASK, Act.MORE, Act.NEWS)
    earlier = last.question if last and last.act is Act.ASK else last.topic if last else ""
    if last and last.act is Act.MORE:
        earlier = " ".join(item.title for item in latest_list(request.history) if item.number in last.items)
    question = bare(words.without(request.text, "detail", "briefly")) or request.text
    return {
        "act": Act.ASK,
        "mode": "detailed" if request.has("detail") or request.has("in_depth") else "brief",
        "question": standalone(question, earlier, words, request.today),
    }
