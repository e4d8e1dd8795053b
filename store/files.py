"""The originals of tender files, under their document and hash. Every node can read them, and erasing finds them."""

from functools import partial
from typing import IO

from store.database import Connection, copy_rows, named_sql

queries = named_sql("files")

PART_BYTES = 2**20
COLUMNS = {"document_id": "text", "sha256": "bytea", "part": "int4", "bytes": "bytea"}


def keep_file(connection: Connection, document_id: str, sha256: bytes, stream: IO[bytes]) -> None:
    with connection.transaction():
        queries.hold_file(connection, id=document_id)
        if not queries.count_parts(connection, id=document_id, sha256=sha256):
            parts = enumerate(iter(partial(stream.read, PART_BYTES), b""))
            copy_rows(connection, "files", COLUMNS, ((document_id, sha256, *part) for part in parts))


def keep_fetched_file(connection: Connection, document_id: str, sha256: bytes, stream: IO[bytes]) -> None:
    """Unless its document was erased during the fetch."""
    with connection.transaction():
        if queries.hold_document(connection, id=document_id):
            keep_file(connection, document_id, sha256, stream)


def copy_file(connection: Connection, document_id: str, sha256: bytes, target: IO[bytes]) -> bool:
    """False if the store does not have it."""
    parts = queries.count_parts(connection, id=document_id, sha256=sha256)
    for part in range(parts):
        wanted = {"id": document_id, "sha256": sha256, "part": part}
        target.writelines(content for (content,) in connection.execute(queries.part.sql, wanted, binary=True))
    return bool(parts)


def drop_unclaimed_files(connection: Connection) -> None:
    queries.drop_unclaimed(connection)
