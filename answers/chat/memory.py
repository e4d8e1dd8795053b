"""What is kept of a conversation and of its reader.

A chat is one person's. Until a name is given that person is a stranger, whom the first name adopts. Another name starts
another chat, so two people never share a turn. In a browser's realm there is one person, and a name is only a label.
"""

import hashlib
import secrets
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from uuid import UUID, uuid4

from answers.chat import interests
from answers.chat.names import key_of_name, tidy_name
from answers.chat.topics import searched_for
from schemas.access import Grant
from schemas.chat import Act, Exchange, Intent, Interest, Memory
from store import chats, people
from store.database import Connection
from store.people import BROWSER, Person
from store.pool import Pool

LATEST_EXCHANGES, LATEST_SAID = 40, 10


@dataclass(frozen=True)
class Reader:
    realm: str
    is_browser: bool


@dataclass(frozen=True)
class Chat:
    """`history` is its latest exchanges, the oldest first."""

    reader: Reader
    id: UUID = field(default_factory=uuid4)
    history: list[Exchange] = field(default_factory=list)
    memory: Memory = field(default_factory=Memory)
    opened_at: datetime = field(default_factory=lambda: datetime.now(UTC))


def reader_of(grant: Grant, browser_key: str | None) -> Reader:
    """The store gets only a digest of a browser's key. A public caller with none is nobody who has been here."""
    if not grant.is_public:
        return Reader(people.realm_of(grant.name, grant.kinds), is_browser=False)
    digest = hashlib.sha256((browser_key or secrets.token_hex()).encode(errors="replace")).hexdigest()
    return Reader(people.realm_of(f"\t{digest}", grant.kinds), is_browser=True)


def open_chat(pool: Pool, reader: Reader, chat: UUID | None, person: str | None) -> Chat:
    """Writes nothing. A chat that is gone, or is someone else's, gives way to a new one."""
    name = tidy_name(person)
    with pool.connection() as connection:
        chat, known = _identify(connection, reader, name, chat)
        history = chats.history(connection, chat, LATEST_EXCHANGES) if chat else []
        memory = _memory(connection, known)
    return Chat(reader, chat or uuid4(), history, memory.model_copy(update={"name": memory.name or name}))


def learn(pool: Pool, chat: Chat, intent: Intent) -> Chat:
    """Takes in the name, likes and dislikes, or forgets. The chat that it returns may be a new one."""
    reader, name = chat.reader, tidy_name(intent.name) or chat.memory.name
    with pool.connection() as connection, people.changing(connection, reader.realm):
        speaker = chats.speaker(connection, reader.realm, chat.id)
        if _is_another(reader, speaker, name) or (chat.history and not speaker):
            chat, speaker = Chat(reader), None
        person = _seat(connection, chat, speaker, name)
        if intent.act is Act.FORGET and not intent.topic:
            people.erase(connection, person)
            return Chat(reader)
        interests.hear(connection, person, intent)
        return replace(chat, memory=_memory(connection, chats.speaker(connection, reader.realm, chat.id)))


def record(pool: Pool, chat: Chat, exchange: Exchange) -> None:
    """Keeps a turn of a chat that `learn` has returned, unless its person has been erased since."""
    with pool.connection() as connection, people.changing(connection, chat.reader.realm):
        speaker = chats.speaker(connection, chat.reader.realm, chat.id)
        if speaker and chats.add_turn(connection, chat.id, exchange, chat.opened_at):
            interests.infer(connection, speaker.id, exchange)
        if speaker and chat.reader.is_browser:
            chats.trim_browser(connection, speaker.id)


def learn_from_search(pool: Pool, reader: Reader, person: str | None, query: str) -> None:
    """A search can make a person known, but a browser is remembered only once it has chatted."""
    name = tidy_name(person)
    if (key := _key(reader, name)) is None or not (topics := searched_for(query)):
        return
    with pool.connection() as connection, people.changing(connection, reader.realm):
        if not reader.is_browser or people.find(connection, reader.realm, key):
            interests.note_search(connection, people.meet(connection, reader.realm, key, name), topics)


def see(pool: Pool, reader: Reader, person: str | None, chat: UUID | None) -> Memory:
    with pool.connection() as connection:
        return _memory(connection, _identify(connection, reader, tidy_name(person), chat)[1])


def forget(pool: Pool, reader: Reader, person: str | None, chat: UUID | None, topic: str | None) -> None:
    """One interest, or with no topic the person and all their chats."""
    with pool.connection() as connection, people.changing(connection, reader.realm):
        chat, known = _identify(connection, reader, tidy_name(person), chat)
        speaker = chat and chats.speaker(connection, reader.realm, chat)
        for id in {one.id for one in (known, speaker) if one}:
            if topic is None:
                people.erase(connection, id)
            else:
                interests.drop(connection, id, topic)


def _identify(
    connection: Connection, reader: Reader, name: str | None, chat: UUID | None
) -> tuple[UUID | None, Person | None]:
    """The chat, if it can go on, and who is meant, if anything is kept of them."""
    speaker = chats.speaker(connection, reader.realm, chat) if chat else None
    if _is_another(reader, speaker, name):
        speaker = None
    key = _key(reader, name)
    if key is None or (speaker and speaker.key == key):
        return chat if speaker else None, speaker
    return chat if speaker else None, people.find(connection, reader.realm, key) or speaker


def _key(reader: Reader, name: str | None) -> str | None:
    return BROWSER if reader.is_browser else name and key_of_name(name)


def _is_another(reader: Reader, speaker: Person | None, name: str | None) -> bool:
    return bool(speaker and speaker.key and name and speaker.key != _key(reader, name))


def _seat(connection: Connection, chat: Chat, speaker: Person | None, name: str | None) -> UUID:
    """Stores the chat as that of the person with this name, and returns who that is."""
    key = _key(chat.reader, name)
    person = speaker.id if speaker and key is None else people.meet(connection, chat.reader.realm, key, name)
    if speaker and speaker.id != person:
        people.adopt(connection, speaker.id, person)
    chats.resume(connection, chat.id, person)
    if chat.reader.is_browser and not speaker:
        chats.trim_browser(connection, person)
    return person


def _memory(connection: Connection, person: Person | None) -> Memory:
    if not person:
        return Memory()
    return Memory(
        name=person.name,
        is_returning=person.is_returning,
        interests=[
            Interest(topic=kept.topic, weight=round(kept.weight, 3), learnt_from=kept.learnt_from)
            for kept in people.interests(connection, person.id)
        ],
        said=chats.said(connection, person.id, LATEST_SAID),
    )
