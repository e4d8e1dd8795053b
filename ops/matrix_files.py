"""The matrix on disk. A workbook is read back before it is replaced, so nothing that the team wrote is lost."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from answers.matrix.baseline import may_have_baseline
from answers.matrix.exports import is_own_csv, write_csv
from answers.matrix.highlights import HIGHLIGHTED, highlight
from answers.matrix.readback import check_workbook, read_workbook
from answers.matrix.workbook import write_workbook
from schemas.edits import Edits
from schemas.errors import BadInputError, SetupError
from schemas.telling import Tell
from schemas.tenders import Matrix
from store.database import Connection
from store.decisions import apply_edits
from store.files import copy_file
from store.packs import pdf_originals, printed_requirements
from streams.sources.packs import tidy_name


@dataclass(frozen=True)
class MatrixFiles:
    """`copies` are workbooks that are only read."""

    pack: str
    tell: Tell
    xlsx: Path | None = None
    csv: Path | None = None
    pdf_folder: Path | None = None
    copies: Sequence[Path] = ()
    _read: dict[Path, tuple[int, int] | None] = field(default_factory=dict, init=False)

    def check(self) -> None:
        """Refuses now, and not after the pack has been read."""
        for path in filter(None, (self.xlsx, self.csv)):
            if not os.access(path.absolute().parent, os.W_OK):
                raise SetupError(f"{path} cannot be written: its folder is missing or read-only.")
        if self.csv and self.csv.resolve() in self._named_workbooks():
            raise BadInputError(f"{self.csv} is named both as a workbook and as the CSV file. Give each a name.")
        list(self._workbooks())

    def is_own(self, path: Path) -> bool:
        """A matrix that lies among the pack's files is no part of the pack."""
        if path.name.endswith(HIGHLIGHTED) or Path(os.path.realpath(path)) in self._named_workbooks():
            return True
        with suppress(OSError, BadInputError):
            if path.is_file():
                with path.open("rb") as stream:
                    return is_own_csv(stream) or (path.suffix.lower() == ".xlsx" and _is_own_workbook(path, stream))
        return False

    def read_back(self, connection: Connection) -> None:
        if self.xlsx:
            self._read[self.xlsx] = _version(self.xlsx)
        for path, edits in self._workbooks():
            report = apply_edits(connection, edits)
            if report.changed:
                self.tell(f"Rows with news in {path}: {len(report.changed):,}.")
            for clash in report.clashes:
                self.tell(f"Two people changed {clash.column} of {clash.id}. The cell now has both texts.")
            if edits.extras and path == self.xlsx:
                kept = path.with_stem(f"{path.stem} before {datetime.now().astimezone():%Y-%m-%d %H.%M.%S}")
                with _file_errors(kept):
                    shutil.copy2(path, kept)
                self.tell(f"A new workbook will lack {', '.join(edits.extras)}, so the old one is kept as {kept}.")

    def write(self, connection: Connection, matrix: Matrix) -> None:
        if self.xlsx:
            with _replacing(self.xlsx) as stream:
                write_workbook(matrix, stream)
                if _version(self.xlsx) != self._read.get(self.xlsx):
                    raise SetupError(f"{self.xlsx} has just been saved, so it is left as it is. Run the command again.")
            self.tell(f"Wrote {self.xlsx}.")
        if self.csv:
            with _replacing(self.csv) as stream:
                write_csv(matrix, stream)
            self.tell(f"Wrote {self.csv}.")
        for document_id, file, sha256 in pdf_originals(connection, self.pack) if self.pdf_folder else ():
            try:
                self._highlight(connection, document_id, file, sha256)
            except BadInputError as error:
                self.tell(str(error))

    def _highlight(self, connection: Connection, document_id: str, file: str, sha256: bytes) -> None:
        path = Path(self.pdf_folder or "", tidy_name(file).removesuffix(".pdf") + HIGHLIGHTED)
        with TemporaryFile() as original, _file_errors(path):
            copy_file(connection, document_id, sha256, original)
            original.seek(0)
            path.parent.mkdir(parents=True, exist_ok=True)
            with _replacing(path) as stream:
                highlight(original, printed_requirements(connection, document_id), stream)
        self.tell(f"Wrote {path}.")

    def _named_workbooks(self) -> list[Path]:
        return [path.resolve() for path in (self.xlsx, *self.copies) if path]

    def _workbooks(self) -> Iterator[tuple[Path, Edits]]:
        filled = [self.xlsx] if self.xlsx and self.xlsx.exists() and self.xlsx.stat().st_size else []
        for path in (*self.copies, *filled):
            check_workbook(self.pack, edits := _edits_in(path))
            yield path, edits


def _is_own_workbook(path: Path, stream: IO[bytes]) -> bool:
    return may_have_baseline(stream) and _edits_in(path).edition is not None


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _edits_in(path: Path) -> Edits:
    try:
        return _parsed(path.read_bytes(), str(path))
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=8)
def _parsed(content: bytes, name: str) -> Edits:
    """A workbook is looked at before the pack is read and after, and seldom changes between."""
    return read_workbook(BytesIO(content), name)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """The old file stays until the new one is whole, and passes its permissions on."""
    path = path.resolve()
    draft = path.with_name(f".kvarn-draft-{os.getpid()}")
    with _file_errors(path):
        try:
            with draft.open("wb") as stream:
                if path.exists():
                    shutil.copymode(path, draft)
                yield stream
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"{path} cannot be written: {error.strerror}. Is it open in another program?") from error
