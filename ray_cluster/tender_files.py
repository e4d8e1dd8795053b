"""The bytes of a tender file that is being prepared, on the worker's own disk."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from jobs.references import fetch
from schemas.errors import BadInputError, UnavailableError
from schemas.events import FileReference
from schemas.packs import IN_THE_STORE
from store import files
from store.database import Connection


@contextmanager
def local_copy(connection: Connection, prefixes: Sequence[str], id: str, file: FileReference) -> Iterator[Path]:
    """A file from elsewhere is kept in the store, since it may be gone from there when it is next needed."""
    sha256 = bytes.fromhex(file.sha256)
    with _waiting_for_room(), NamedTemporaryFile(prefix="kvarn-") as copy:
        if not files.copy_file(connection, id, sha256, copy):
            if file.uri == IN_THE_STORE:
                raise BadInputError("the store does not have the file: send it again")
            fetch(file, prefixes, copy)
            copy.seek(0)
            files.keep_fetched_file(connection, id, sha256, copy)
        copy.flush()
        yield Path(copy.name)


@contextmanager
def _waiting_for_room() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise UnavailableError("the disk with a worker's temporary files is full. Make room on it.") from error
