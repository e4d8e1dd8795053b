"""One document by its id, or why it cannot be shown."""

from collections.abc import Collection

from schemas.errors import NotFoundError
from schemas.kinds import Kind
from schemas.search import Shown
from store.database import Connection, named_sql, snapshot, storable
from store.rejections import rejection_numbers

queries = named_sql("lookup")


def look_up(connection: Connection, document_id: str, kinds: Collection[Kind] = tuple(Kind)) -> Shown:
    """`kinds` are those that the advice on a wrong id may tell of."""
    document_id = storable(document_id.strip())
    with snapshot(connection):
        document = queries.document(connection, id=document_id)
        standing = queries.standing(connection, id=document_id)
    if not standing:
        raise NotFoundError(f"No document has the id {document_id}. {_advice(connection, document_id, kinds)}")
    deleted, is_manifest, state, reason = standing
    if deleted:
        raise NotFoundError(f"{document_id} has been deleted.")
    if is_manifest:
        raise NotFoundError(f"{document_id} is the manifest of a pack, which `kvarn tender --pack NAME` shows.")
    outstanding = _outstanding(state, reason)
    if not document:
        raise NotFoundError(f"{document_id} {outstanding}")
    return Shown(**document, notice=outstanding and f"A newer revision {outstanding}")


def is_empty(connection: Connection) -> bool:
    return bool(queries.is_empty(connection))


def _advice(connection: Connection, typed: str, kinds: Collection[Kind]) -> str:
    """The Riksdag's own ids and file names have no kind, and are often in lower case."""
    if rejection_numbers([typed]):
        return f"`kvarn failed original {typed}` gives rejected input."
    names = {spelling for name in (typed, typed.partition(":")[2]) for spelling in (name, name.upper())}
    ids = sorted(f"{kind}:{name}" for kind in kinds for name in names)
    meant = [id for id in ids if queries.standing(connection, id=id)]
    return f"Did you mean {' or '.join(meant)}?" if meant else "An id is kind:source_id, as `kvarn search` shows."


def _outstanding(state: str | None, reason: str | None) -> str | None:
    if state == "failed":
        return f"has failed: {reason}. `kvarn failed retry` tries again."
    return state and "is waiting to be processed. `kvarn wait` returns when it is done."


def hold_texts(connection: Connection, ids: Collection[str]) -> bool:
    """Whether all of them are visible. They then stay so until the transaction ends."""
    return not ids or len(list(queries.hold_texts(connection, ids=list(ids)))) == len(ids)
