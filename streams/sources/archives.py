"""The members of a zip archive, within limits that stop a zip bomb before it is unpacked."""

import io
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import IO, Self

from schemas.errors import BadInputError
from streams.sources.folders import LITTER

MAX_DEPTH = 3
MAX_DIRECTORY_BYTES = 64 * 2**20  # about a million members
MAX_RATIO = 200
UTF8_FLAG = 0x800
SPARE_BYTES = 64 * 2**20
MEMBER_COST = 4096  # so that empty members cannot be multiplied for free
IN_MEMORY_BYTES = 8 * 2**20
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)
BOMB = f"looks like a zip bomb (it unpacks to over {MAX_RATIO} times its size): unpack it yourself if you trust it"


@dataclass
class Allowance:
    """Bytes that may still be unpacked. Only the outermost archive earns any, so nesting does not multiply them."""

    left: int = SPARE_BYTES

    def earn(self, packed: int) -> None:
        self.left = min(self.left, SPARE_BYTES) + MAX_RATIO * packed + MEMBER_COST

    def spend(self, size: int) -> None:
        if size > self.left:
            raise BadInputError(BOMB)
        self.left -= size


@dataclass(frozen=True)
class Nesting:
    depth: int = 1
    allowance: Allowance = field(default_factory=Allowance)

    def deeper(self) -> Self:
        if self.depth == MAX_DEPTH:
            raise BadInputError(f"zip archives are nested more than {MAX_DEPTH} deep: unpack the outer ones first")
        return type(self)(self.depth + 1, self.allowance)


def members(stream: IO[bytes], nesting: Nesting) -> Iterator[tuple[str, AbstractContextManager[IO[bytes]]]]:
    """Each member's name, and its stream, which fails on entry if it cannot be unpacked."""
    with _archive(stream) as archive:
        for member in archive.infolist():
            if nesting.depth == 1:
                nesting.allowance.earn(member.compress_size)
            nesting.allowance.spend(MEMBER_COST)
            if not member.filename.endswith(("/", "\\")) and not LITTER.search(member.filename):
                yield _name(member), _unpacked(archive, member, nesting.allowance)


def _name(member: zipfile.ZipInfo) -> str:
    """Without the flag for UTF-8, macOS writes UTF-8 all the same, and Windows in western Europe code page 850."""
    if member.flag_bits & UTF8_FLAG:
        return member.filename
    raw = member.filename.encode("cp437", "replace")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp850")


def _archive(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        # ZipFile loads the whole directory, and has no public way to ask for its size first.
        end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > MAX_DIRECTORY_BYTES:  # type: ignore[attr-defined]
            raise BadInputError(f"its list of members is over {MAX_DIRECTORY_BYTES // 2**20} MiB: split the archive")
        archive = zipfile.ZipFile(stream)
    except DAMAGE as error:
        raise BadInputError(f"is not a zip archive, or is cut short ({error}): fetch it again") from None
    if sum(member.compress_size for member in archive.infolist()) > stream.seek(0, io.SEEK_END):
        raise BadInputError("its members overlap, so it is damaged or a zip bomb: fetch it again")
    return archive


@contextmanager
def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, allowance: Allowance) -> Iterator[IO[bytes]]:
    """Unpacked whole before any of it is read, since the checksum comes last."""
    if member.flag_bits & 1:
        raise BadInputError("is encrypted: unpack it with its password first")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others inflate without a bound
        raise BadInputError("is packed with another method than deflate: unpack it first")
    allowance.spend(member.file_size)
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
        try:
            with archive.open(member) as packed:
                shutil.copyfileobj(packed, copy)
        except DAMAGE as error:
            raise BadInputError(f"is damaged ({str(error) or 'cut short'}): fetch the archive again") from None
        copy.seek(0)
        yield copy
