"""What a reader's words and reading teach. A topic is a short term, since it outlives the chat that it came from."""

from uuid import UUID

from jobs.keywords.keys import key_of
from schemas.chat import Act, Exchange, Intent
from store import people
from store.database import Connection
from store.people import Lesson

WEIGHTS = {"said": 1.0, "asked": 0.3, "read": 0.2, "searched": 0.3}


def hear(connection: Connection, person: UUID, intent: Intent) -> None:
    if intent.act is Act.FORGET:
        drop(connection, person, intent.topic)
    stated = [(topic, 1.0) for topic in intent.likes] + [(topic, -1.0) for topic in intent.dislikes]
    people.teach(connection, person, (Lesson(key_of(topic), topic, weight, "said") for topic, weight in stated))


def infer(connection: Connection, person: UUID, exchange: Exchange, history: list[Exchange]) -> None:
    pass


def drop(connection: Connection, person: UUID, topic: str) -> None:
    people.drop_interests(connection, person, [key_of(topic)])
