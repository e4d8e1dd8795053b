"""Learns a reader's interests from what they say, ask about, read and search for."""

from collections.abc import Iterator
from uuid import UUID

from answers.chat.topics import is_same, is_within, short_topics, terms_of
from jobs.keywords.keys import key_of
from schemas.chat import Act, Exchange, Intent
from store import people
from store.database import Connection
from store.keywords import keywords_of
from store.people import Lesson

SAID, ASKED, SEARCHED, READ = 1.0, 0.3, 0.3, 0.2
STORIES_READ, KEYWORDS_READ = 3, 4


def hear(connection: Connection, person: UUID, intent: Intent) -> None:
    """What the reader says in so many words."""
    if intent.act is Act.FORGET:
        for topic in intent.topic.split(", "):
            drop(connection, person, topic)
    lessons = [
        Lesson(key_of(topic), topic, weight, "said")
        for weight, stated in ((SAID, intent.likes), (-SAID, intent.dislikes))
        for words in stated
        for topic in short_topics(words, intent.language)
    ]
    _teach(connection, person, lessons)


def infer(connection: Connection, person: UUID, exchange: Exchange) -> None:
    """From a turn that has found something. Small talk and calculations teach nothing."""
    intent, turn = exchange.intent, exchange.turn
    if intent.act is Act.MORE:
        _teach(connection, person, list(_read(connection, exchange)))
    elif turn.sources:
        _teach(connection, person, [Lesson(key_of(topic), topic, ASKED, "asked") for topic in _asked(exchange)])


def note_search(connection: Connection, person: UUID, topics: list[str]) -> None:
    _teach(connection, person, [Lesson(key_of(topic), topic, SEARCHED, "searched") for topic in topics])


def drop(connection: Connection, person: UUID, topic: str) -> None:
    """The interest of just this name, or else all that hold its words in any form."""
    kept = people.interests(connection, person)
    exact = [interest.key for interest in kept if interest.key == key_of(topic)]
    people.drop_interests(connection, person, exact or [one.key for one in kept if is_within(topic, one.topic)])


def _asked(exchange: Exchange) -> list[str]:
    """Only the reader's own words: a follow-up is filled in with those of a document, which may be erased."""
    intent = exchange.intent
    if intent.act is Act.NEWS and not intent.goes_on:
        topics = short_topics(intent.topic, intent.language)
    else:
        topics = terms_of(intent.question, intent.language) if intent.act is Act.ASK else []
    return [topic for topic in topics if is_within(topic, exchange.message) and topic != intent.name]


def _read(connection: Connection, exchange: Exchange) -> Iterator[Lesson]:
    for source in exchange.turn.sources[: min(len(exchange.intent.items) or 1, STORIES_READ)]:
        for keyword in keywords_of(connection, source.document_id, KEYWORDS_READ):
            yield Lesson(key_of(keyword), keyword, READ, "read", source.document_id)


def _teach(connection: Connection, person: UUID, lessons: list[Lesson]) -> None:
    """Another form of a known topic is that topic, and no hint stands beside a dislike that it falls under."""
    if not lessons:
        return
    kept = people.interests(connection, person)
    lessons = [new._replace(key=next((k.key for k in kept if is_same(new.topic, k.topic)), new.key)) for new in lessons]
    people.teach(connection, person, {lesson.key: lesson for lesson in lessons}.values())
    known = {one.key: one for one in (*lessons, *kept)} | {one.key: one for one in lessons if one.learnt_from == "said"}
    dislikes = [one.topic for one in known.values() if one.weight < 0]
    hints = (one for one in known.values() if one.learnt_from != "said")
    if unwanted := [hint.key for hint in hints if any(is_within(topic, hint.topic) for topic in dislikes)]:
        people.drop_interests(connection, person, unwanted)
