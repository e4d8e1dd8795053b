"""The change feed. Outbox rows are numbered after they have committed, by one transaction at a time.

So whoever sees a number sees all before it, and no open transaction holds the feed up. Whoever reads does the
numbering, which therefore needs no service. A document's writers lock it before they add their rows, so the rows' ids
are in the order of its changes.
"""

from collections.abc import Collection

from schemas.changes import NOW, ChangePage, DocumentChange
from schemas.errors import ExpiredError
from schemas.kinds import Kind
from schemas.packs import document_id_in
from store.database import Connection, named_sql, snapshot
from store.ledger import lock_documents

queries = named_sql("changes")

AT_ONCE = 2000
START_AGAIN = (
    "To start again, take a cursor from /v1/changes?cursor=now, replace your copy with the documents that "
    "/v1/changes/documents lists, and follow from that cursor."
)


def read_changes(connection: Connection, cursor: str, kinds: Collection[Kind], limit: int) -> ChangePage:
    """Empty only if nothing that had committed before the call is left to read. No kinds means all."""
    if cursor == NOW:
        number_all(connection)
    while True:
        is_behind = number_some(connection)
        page = _page(connection, cursor, kinds, limit)
        if page.changes or not is_behind:
            return page


def visible_ids(connection: Connection, after: str, kinds: Collection[Kind], limit: int) -> list[str]:
    return [id for (id,) in queries.visible(connection, after=after, kinds=_named(kinds), most=limit)]


def number_some(connection: Connection) -> bool:
    """Returns whether there may be more to number."""
    if not queries.is_behind(connection):
        return False
    with connection.transaction():
        after = queries.take_turn(connection)
        goes_on = after is not None and queries.announce_embedded(connection, after=after, most=AT_ONCE // 2)
        return bool(queries.number(connection, most=AT_ONCE) == AT_ONCE or goes_on)


def number_all(connection: Connection) -> None:
    while number_some(connection):
        pass


def announce_decisions(connection: Connection, pack: str, document_ids: list[str | None]) -> None:
    """Before they are written. A row with no file that is shown, such as the team's own, goes under the pack's id."""
    lock_documents(connection, document_ids)
    queries.announce_decided(connection, ids=document_ids, pack_id=document_id_in(pack))


def note_switch(connection: Connection) -> None:
    """Every document has new passages. Their rows are added a few at a time, as the feed is numbered."""
    queries.note_switch(connection)


def unrelayed(connection: Connection) -> list[DocumentChange]:
    number_some(connection)
    return _changes(connection, queries.relayed(connection), (), AT_ONCE)


def note_relayed(connection: Connection, number: int) -> None:
    """From now on, retention spares what has not been relayed."""
    queries.note_relayed(connection, number=number)


def note_no_topic(connection: Connection) -> None:
    queries.note_no_topic(connection)


def _page(connection: Connection, cursor: str, kinds: Collection[Kind], limit: int) -> ChangePage:
    """A cursor is a number and the stamp of the latest numbering, which no other history of a store has."""
    number, _, stamp = cursor.partition("-")
    with snapshot(connection):
        trimmed, latest, latest_stamp, stamped = queries.extent(connection, stamp=stamp or None)
        after = latest if cursor == NOW else int(number or trimmed)
        if stamp and after < trimmed:
            raise ExpiredError(f"cursor: changes that follow it are no longer kept. {START_AGAIN}")
        if stamp and (stamped is None or after > stamped):
            raise ExpiredError(f"cursor: it is from another store, or from a time that a restore undid. {START_AGAIN}")
        changes = _changes(connection, after, kinds, limit) if after < latest else []
    reached = changes[-1].number if len(changes) == limit else latest
    return ChangePage(changes=changes, cursor=f"{reached}-{latest_stamp.hex}")


def _changes(connection: Connection, after: int, kinds: Collection[Kind], limit: int) -> list[DocumentChange]:
    rows = queries.changes(connection, after=after, kinds=_named(kinds), most=limit)
    return [
        DocumentChange(number=number, document_id=id, kind=kind, change=change, changed_at=changed_at)
        for number, id, kind, change, changed_at in rows
    ]


def _named(kinds: Collection[Kind]) -> list[str]:
    return [kind.value for kind in set(kinds or Kind)]
