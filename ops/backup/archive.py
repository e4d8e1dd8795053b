"""A backup's file: pg_dump's archive, followed by a zip with the manifest and the home's files.

pg_restore reads from the start and a zip is read from the end, so each tool takes the file for its own. Nothing is
copied to pack or unpack it, and a file that is cut off anywhere has lost its manifest.
"""

import fcntl
import hashlib
import json
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, NonNegativeInt

from schemas.errors import BadInputError, SetupError
from store.backups import Content, Identity
from store.schema import MIGRATIONS

FORMAT = 1
MANIFEST = "manifest.json"
MAX_FOLDER_BYTES = 2**26
MAX_TAIL_BYTES = 4 * MAX_FOLDER_BYTES  # three folders, and the manifest
DUMP_MAGIC = b"PGDMP"
DATED = "kvarn-{}.backup"
DRAFT_PREFIX, DRAFT_SUFFIX = ".kvarn-", ".partial"
UNREADABLE = (BadZipFile, KeyError, TypeError, ValueError, EOFError, RuntimeError, zlib.error)


class Manifest(BaseModel):
    """`unread_events` were in Kafka when the backup began and are not in it. None where Kafka could not be asked."""

    format: int = FORMAT
    kvarn_version: str
    taken_at: datetime
    store: Identity
    settings: dict[str, Any]
    unread_events: int | None
    tables: dict[str, Content]
    dump_bytes: NonNegativeInt
    dump_sha256: str
    files: dict[str, str]

    @property
    def rows(self) -> int:
        return sum(content.rows for content in self.tables.values())


def new_backup(path: str) -> Path:
    """In a folder, it is named by the time."""
    place = Path(path).expanduser().absolute()
    is_folder = place.is_dir() or path.endswith(os.sep)
    return place / DATED.format(f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}") if is_folder else place


def earlier_backup(path: Path) -> Path:
    """In a folder, the newest."""
    place = path.expanduser().absolute()
    return max(place.glob(DATED.format("*")), default=place) if place.is_dir() else place


def dump_checksum(path: Path, size: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(min(size, 2**20)):
            digest.update(block)
            size -= len(block)
    return digest.hexdigest()


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """A private file that takes the target's name if the block ends well, and is removed otherwise."""
    _require_free(target)
    _remove_abandoned_drafts(target.parent)
    lock, name = tempfile.mkstemp(DRAFT_SUFFIX, DRAFT_PREFIX, target.parent)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Path(name)
        _require_free(target)
        Path(name).rename(target)
    finally:
        Path(name).unlink(missing_ok=True)
        os.close(lock)
    with suppress(OSError), ExitStack() as opened:  # some network file systems cannot
        opened.callback(os.close, folder := os.open(target.parent, os.O_RDONLY))
        os.fsync(folder)


def seal(draft: Path, manifest: Manifest, files: dict[str, bytes]) -> None:
    """Leaves it on the disk and out of the page cache, so that verifying reads what the disk has."""
    with draft.open("r+b") as stream:
        stream.seek(manifest.dump_bytes)
        with ZipFile(stream, "w", ZIP_DEFLATED) as tail:
            for name, content in files.items():
                tail.writestr(name, content)
            tail.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        stream.flush()
        os.fsync(stream.fileno())
        if hasattr(os, "posix_fadvise"):
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def read_backup(path: Path) -> tuple[Manifest, dict[str, bytes]]:
    """The manifest and the home's files, once every byte has met its checksum."""
    try:
        if not path.is_file():
            raise BadInputError(f"{path} is not a file. Name one that `kvarn backup` has written.")
        with path.open("rb") as stream:
            if stream.read(len(DUMP_MAGIC)) != DUMP_MAGIC:
                raise BadInputError(f"{path} is not a backup of Kvarn's. Name a file that `kvarn backup` has written.")
            manifest, files = _read_tail(path, stream)
        if dump_checksum(path, manifest.dump_bytes) != manifest.dump_sha256 or checksums(files) != manifest.files:
            raise BadInputError(f"{path} is damaged: it does not match its checksum. Use another copy.")
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror or error}.") from error
    return manifest, files


def checksums(files: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def _read_tail(path: Path, stream: IO[bytes]) -> tuple[Manifest, dict[str, bytes]]:
    try:
        with ZipFile(stream) as tail:
            if sum(member.file_size for member in tail.infolist()) > MAX_TAIL_BYTES:
                raise ValueError("larger than any that Kvarn writes")
            written = json.loads(tail.read(MANIFEST))
            if written["format"] > FORMAT or not _is_known(written["store"]["schema_version"]):
                raise SetupError(f"{path} comes from a newer Kvarn, {written['kvarn_version']}. Upgrade Kvarn first.")
            manifest = Manifest.model_validate(written)
            if any(Path(name).is_absolute() or ".." in Path(name).parts for name in manifest.files):
                raise ValueError("a file outside the home")
            return manifest, {name: tail.read(name) for name in manifest.files}
    except UNREADABLE as error:
        raise BadInputError(
            f"{path} has no readable manifest: it is cut off, damaged, or a plain pg_dump. Use another copy."
        ) from error


def _is_known(schema_version: str) -> bool:
    return any(file.name.partition("_")[0] == schema_version for file in (MIGRATIONS / "versions").iterdir())


def _require_free(target: Path) -> None:
    if os.path.lexists(target):
        raise SetupError(f"{target} exists and is left as it is. Name a new file, or a folder.")


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of commands that were killed. A command at work holds its draft's lock."""
    for draft in folder.glob(f"{DRAFT_PREFIX}*{DRAFT_SUFFIX}"):
        with suppress(OSError), draft.open("r+b") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()
