"""People and their interests. A realm is those who share a way in: the machine itself, one token, or one browser."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple
from uuid import UUID

from store.database import Connection, named_sql

queries = named_sql("people")

BROWSER = ""  # the key of the one person in a browser's realm
MOST_BROWSERS, IDLE_BROWSER_DAYS = 2000, 60
MOST_INTERESTS = 60
FAINTEST, STRONGEST_HINT = 0.02, 0.8


class Person(NamedTuple):
    """`key` is None for a stranger, who has given no name."""

    id: UUID
    key: str | None
    name: str | None
    is_returning: bool


class Lesson(NamedTuple):
    key: str
    topic: str
    weight: float
    learnt_from: Literal["said", "asked", "read", "searched"]
    document_id: str | None = None


def realm_of(holder: str, kinds: Collection[str]) -> str:
    """The kinds belong to it, so no turn is ever shown to a grant other than the one that it was written for."""
    return f"{holder}\n{' '.join(sorted(kinds))}"


def erase_realms(connection: Connection, holder: str) -> None:
    queries.erase_realms(connection, prefix=realm_of(holder, ()))


@contextmanager
def changing(connection: Connection, realm: str) -> Iterator[None]:
    """A transaction, one at a time in each realm."""
    with connection.transaction():
        queries.hold_realm(connection, realm=realm)
        yield


def find(connection: Connection, realm: str, key: str) -> Person | None:
    row = queries.find(connection, realm=realm, key=key)
    return row and Person(*row)


def names(connection: Connection, realm: str) -> list[str]:
    return [name for (name,) in queries.names(connection, realm=realm)]


def meet(connection: Connection, realm: str, key: str | None, name: str | None) -> UUID:
    """A new browser may push out the one that has been away the longest."""
    if key == BROWSER and not find(connection, realm, key):
        queries.make_room(connection, most=MOST_BROWSERS - 1)
    person: UUID = queries.meet(connection, realm=realm, key=key, name=name)
    return person


def adopt(connection: Connection, stranger: UUID, person: UUID) -> None:
    """The stranger's chat and interests become the person's."""
    teach(connection, person, interests(connection, stranger))
    queries.hand_over(connection, stranger=stranger, person=person)
    erase(connection, stranger)


def erase(connection: Connection, person: UUID) -> None:
    """Their interests, chats and the text of their missteps follow by cascade."""
    queries.erase(connection, person=person)


def interests(connection: Connection, person: UUID) -> list[Lesson]:
    """With the weights that they have now, the highest first."""
    return [Lesson(*row) for row in queries.interests(connection, person=person, faintest=FAINTEST)]


def teach(connection: Connection, person: UUID, lessons: Iterable[Lesson]) -> None:
    if rows := [lesson._asdict() | {"person": person, "strongest": STRONGEST_HINT} for lesson in lessons]:
        queries.teach(connection, rows)
        queries.keep_strongest(connection, person=person, most=MOST_INTERESTS)


def drop_interests(connection: Connection, person: UUID, keys: list[str]) -> None:
    queries.drop_interests(connection, person=person, keys=keys)


def expire(connection: Connection) -> None:
    """Interests that have faded away, idle browsers, and strangers whose chat is gone."""
    queries.drop_faded(connection, faintest=FAINTEST)
    queries.drop_absent(connection, days=IDLE_BROWSER_DAYS)
