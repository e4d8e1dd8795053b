"""What a pack's last matrix held, and how each matrix has differed from the one before."""

from collections.abc import Callable, Mapping, Sequence

from schemas.tenders import Change, Wording
from store.database import Connection, named_sql
from store.packs import files_under_way

queries = named_sql("editions")

Recognise = Callable[[Sequence[Wording], Mapping[str, Wording]], dict[int, str]]


def issue(connection: Connection, pack: str, recognise: Recognise) -> bool:
    """Records the changes since the last time. Not while a file is under way, since its findings are then not all in.

    A requirement that has moved to another file, as when a file is renamed, first gets its old id back.
    Returns whether there was anything to record.
    """
    with connection.transaction():
        queries.hold_pack(connection, pack=pack)
        if files_under_way(connection, pack):
            return False
        if gone := {id: Wording(*wording) for id, *wording in queries.gone(connection, pack=pack)}:
            new = list(queries.new(connection, pack=pack))
            known = recognise([Wording(context, text) for _, _, context, text in new], gone)
            documents, positions = ([new[number][field] for number in known] for field in (0, 1))
            queries.adopt(connection, pack=pack, ids=list(known.values()), documents=documents, positions=positions)
        return bool(queries.issue(connection, pack=pack))


def changes(connection: Connection, pack: str) -> list[Change]:
    return [Change(*row) for row in queries.changes(connection, pack=pack)]
