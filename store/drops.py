"""How far the drop folder has been sent."""

from store.database import Connection, named_sql

queries = named_sql("drops")


def sent_states(connection: Connection) -> dict[bytes, bytes]:
    return dict(queries.sent_states(connection))


def note_sent(connection: Connection, entry: bytes, state: bytes) -> None:
    queries.note_sent(connection, entry=entry, state=state)
