"""What lies in the drop folder, and whether it is fully written. Each folder, zip or file at its top is a pack."""

import fcntl
import hashlib
import os
import signal
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from schemas.errors import BadInputError
from schemas.events import MAX_FILES_IN_PACK
from store.database import storable
from streams.sources.folders import LITTER
from streams.sources.packs import tidy_name

# What browsers and file transfer programs call a file until it is whole.
UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".!sync")
ZIPPED = (".zip", ".docx", ".xlsx", ".odt", ".ods")
PDF_END_WITHIN = 2048


@dataclass(frozen=True)
class Drop:
    """`state` changes whenever a file is added, renamed or written to."""

    path: Path
    files: list[Path]
    state: bytes

    @property
    def entry(self) -> bytes:
        return hashlib.sha256(os.fsencode(self.path)).digest()

    @property
    def pack(self) -> str:
        return " ".join(tidy_name(storable(self.path.name if self.path.is_dir() else self.path.stem)).split())

    def is_being_written(self) -> bool:
        return any(map(_is_open_for_writing, self.files))

    def looks_cut_off(self) -> bool:
        return any(map(_looks_cut_off, self.files))


def entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not LITTER.match(path.name) and not is_unfinished(path))


def is_unfinished(path: Path) -> bool:
    return path.name.lower().endswith(UNFINISHED)


def look_at(path: Path) -> Drop:
    files, state = list[Path](), hashlib.sha256()
    for file, status in _files_under(path):
        if len(files) == MAX_FILES_IN_PACK:
            raise BadInputError(f"it holds over {MAX_FILES_IN_PACK:,} files")
        files.append(file)
        state.update(repr((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    return Drop(path, files, state.digest())


def _files_under(top: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """Whoever may write to the folder must not get Kvarn to read its owner's other files."""
    waiting = [top]
    while waiting:
        if (path := waiting.pop()).is_symlink():
            raise BadInputError(f"{storable(path.name)} is a link: put the file itself there")
        if path.is_dir():
            waiting += sorted(child for child in path.iterdir() if not LITTER.match(child.name))
        else:
            yield path, path.stat()


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease then. Elsewhere, and for another user's file, there is no telling."""
    if not (hasattr(fcntl, "F_SETLEASE") and path.is_file()):
        return False
    try:
        with path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a writer that came now would end us with SIGIO
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _looks_cut_off(path: Path) -> bool:
    """A zip and a PDF each end with a mark. A password-protected Office file is no zip from its first byte."""
    with suppress(OSError):
        if is_unfinished(path) or not path.stat().st_size:
            return True
        with path.open("rb") as file:
            start = file.read(4)
            file.seek(max(0, file.seek(0, os.SEEK_END) - PDF_END_WITHIN))
            if start == b"%PDF":
                return b"%%EOF" not in file.read()
            return start.startswith(b"PK") and path.suffix.lower() in ZIPPED and not zipfile.is_zipfile(file)
    return False
