"""Chats and their turns. A chat is one person's, and no read returns a turn that is past its seven days."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from schemas.answers import LONGEST_QUESTION
from schemas.calls import Misstep
from schemas.chat import KEPT_DAYS, Act, Exchange, Intent, Turn
from store import people
from store.arrivals import hold_intake
from store.database import Connection, named_sql, storable
from store.lookup import hold_texts
from store.people import Person

queries = named_sql("chats")

ANY_DOCUMENT = ""
BROWSER_CHATS, BROWSER_BYTES = 20, 500_000


def speaker(connection: Connection, realm: str, chat: UUID) -> Person | None:
    """None for a chat that is gone, or another realm's."""
    row = queries.speaker(connection, chat=chat, realm=realm, days=KEPT_DAYS)
    return row and Person(*row)


def resume(connection: Connection, chat: UUID, person: UUID) -> None:
    queries.resume(connection, chat=chat, person=person)


def history(connection: Connection, chat: UUID, most: int) -> list[Exchange]:
    return [
        Exchange(
            message=message, intent=Intent.model_validate_json(intent), turn=Turn.model_validate_json(turn), said_at=at
        )
        for message, intent, turn, at in queries.history(connection, chat=chat, days=KEPT_DAYS, most=most)
    ]


def said(connection: Connection, person: UUID, most: int) -> list[str]:
    """Their latest messages in any chat, the oldest first."""
    return [message for (message,) in queries.said(connection, person=person, days=KEPT_DAYS, most=most)][::-1]


def add_turn(connection: Connection, chat: UUID, exchange: Exchange, begun_at: datetime) -> bool:
    """False, with nothing kept, if a document that it may quote has gone meanwhile. The others stay until commit."""
    turn = exchange.turn
    ids = {source.document_id for source in turn.sources}.union(*(item.document_ids for item in turn.items))
    is_untraced = exchange.intent.act is Act.RECALL or any(table.query for table in turn.tables)
    if (is_untraced and _any_deleted(connection, begun_at)) or not hold_texts(connection, ids):
        return False
    queries.add_turn(
        connection,
        chat=chat,
        said_at=exchange.said_at,
        message=storable(exchange.message[:LONGEST_QUESTION]),
        intent=exchange.intent.model_dump_json(),
        turn=turn.model_dump_json(),
        sources=[*ids, ANY_DOCUMENT] if is_untraced else [*ids],
    )
    return True


def trim_browser(connection: Connection, person: UUID) -> None:
    queries.keep_latest_chats(connection, person=person, most=BROWSER_CHATS)
    queries.keep_latest_turns(connection, person=person, size=BROWSER_BYTES)


def add_missteps(
    connection: Connection, chat: UUID, role: str, missteps: Sequence[Misstep], sources: list[str]
) -> None:
    kinds, details = [str(misstep.kind) for misstep in missteps], [storable(misstep.detail) for misstep in missteps]
    queries.add_missteps(connection, chat=chat, role=role, kinds=kinds, details=details, sources=sources)


def expire(connection: Connection) -> None:
    for drop in (queries.drop_old_turns, queries.drop_old_missteps, queries.drop_old_chats):
        drop(connection, days=KEPT_DAYS)
    people.expire(connection)


def _any_deleted(connection: Connection, since: datetime) -> bool:
    """The rows of a query can hold the words of any document, so this waits for an erasure that is under way."""
    hold_intake(connection)
    return bool(queries.deleted_since(connection, since=since))
