"""Which pack each tender document belongs to, and what the packs' manifests list."""

from collections.abc import Mapping

from schemas.events import Event, Listing
from store.database import Connection, named_sql, storable

queries = named_sql("listings")


def note_tenders(connection: Connection, newest: Mapping[str, Event]) -> None:
    """Takes each document's newest event. A deleted document stays in its pack, to be erased with it."""
    if files := {id: event for id, event in newest.items() if not event.deleted}:
        names = [None if event.manifest is not None else event.file_name for event in files.values()]
        queries.name_files(connection, ids=list(files), packs=[e.pack_name for e in files.values()], files=names)
    queries.forget(connection, ids=[id for id, event in newest.items() if event.deleted or event.manifest is None])
    for id, event in files.items():
        if event.manifest is not None:
            lines = {line.name: line for line in event.manifest}
            queries.list_files(
                connection,
                id=id,
                pack=event.pack,
                files=list(lines),
                hashes=[line.sha256 for line in lines.values()],
                causes=[line.unread and storable(line.unread) for line in lines.values()],
            )


def files_in(connection: Connection, pack: str) -> dict[str, str]:
    """The id and name of each of the pack's documents that is not deleted."""
    return dict(queries.files_in(connection, pack=pack))


def listed(connection: Connection, pack: str) -> list[Listing]:
    """The lines of the newest manifest."""
    rows = queries.listed(connection, pack=pack)
    return [Listing(name=name, sha256=sha256, unread=cause) for name, sha256, cause in rows]
