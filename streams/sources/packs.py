"""A tender pack's files as events: each is put into the store and travels by reference, and a manifest lists them."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path, PurePosixPath
from typing import IO

from schemas.errors import BadInputError
from schemas.events import CONTROL, MAX_FILES_IN_PACK, Event, FileReference, Listing, Sourced
from schemas.kinds import Kind
from schemas.packs import IN_THE_STORE, LONGEST_ID, document_id_in, source_id_in
from schemas.papers import MAX_FILE_BYTES
from store import listings
from store.database import Connection, storable
from store.files import keep_file
from streams.sources import archives
from streams.sources.folders import LITTER, walk

Opening = AbstractContextManager[IO[bytes]]
Files = Iterator[tuple[str, IO[bytes] | str]]  # each one's name, and its stream or why it has none
Skip = Callable[[Path], bool]

STEPS = re.compile(r"[/\\]")
STRAY_BYTE = re.compile(r"\\udc([0-9a-f]{2})")  # as `walk` spells it in a name that is not UTF-8


def store_pack(connection: Connection, pack: str, paths: Sequence[Path], add: bool, skip: Skip) -> list[Sourced]:
    tops = [(storable(path.resolve().name), _files(path, skip)) for path in paths]
    if not (given := store_files(connection, pack, tops)):
        raise BadInputError(f"There are no files in {', '.join(map(str, paths))}.")
    return pack_events(connection, pack, given, add)


def pack_events(connection: Connection, pack: str, given: dict[str, Listing], add: bool) -> list[Sourced]:
    """Returns the events to send. The manifest is first, so that a pack that is sent in part is not called complete.

    Unless they are added, the files are the whole pack, and any other is deleted. But what an archive or a folder held
    stays while it cannot be opened, and so does the whole pack if nothing can.
    """
    events = [Sourced(name, _file_event(pack, name, line.sha256)) for name, line in given.items() if line.sha256]
    staying = ("",) if add or not events else tuple(f"{name}/" for name, line in given.items() if line.unread)
    earlier = (line for line in listings.listed(connection, pack) if line.name.startswith(staying))
    lines = {line.name: line for line in earlier} | given
    _check_count(len(lines), next(reversed(given)))
    kept = {document_id_in(pack, name) for name in lines}
    for id, name in listings.files_in(connection, pack).items():
        if id not in kept and not name.startswith(staying):
            events.append(Sourced(name, _deletion(id)))
    manifest = Event(kind=Kind.TENDER, source_id=source_id_in(pack), pack=pack, manifest=list(lines.values()))
    return [Sourced(pack, manifest), *events]


def store_files(connection: Connection, pack: str, tops: Iterable[tuple[str, Files]]) -> dict[str, Listing]:
    """`tops` are the names of what was given, each with the files in it."""
    lines: dict[str, Listing] = {}
    for top, files in tops:
        for name, opened in files:
            _check_count(len(lines) + 1, top)
            name = _unused(tidy_name(name), tidy_name(top), lines)
            lines[name] = _store(connection, pack, name, opened)
    return lines


def _check_count(files: int, name: str) -> None:
    if files > MAX_FILES_IN_PACK:
        raise BadInputError(f"{name} takes the pack past {MAX_FILES_IN_PACK:,} files. Is it the right folder?")


def uploaded(name: str, stream: IO[bytes]) -> Files:
    """The file itself, or what is in it if it is a zip."""
    if not LITTER.search(name):
        yield from _unpack(name, "", nullcontext(stream), None)


def _files(top: Path, skip: Skip) -> Files:
    """The folder or zip at the top is no part of a name."""
    root = storable(str(top))
    for origin, opening in walk(top):
        if not skip(Path(origin)):
            name = origin.removeprefix(f"{root}/") if origin != root else Path(root).name
            yield from _unpack(name, "" if origin == root else f"{name}/", opening, None)


def _unpack(name: str, prefix: str, opening: Opening, within: archives.Nesting | None) -> Files:
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(opening)
            if not name.lower().endswith(".zip"):
                yield name, stream
                return
            nesting = within.deeper() if within else archives.Nesting()
            for inner, member in archives.members(stream, nesting):
                yield from _unpack(prefix + inner, f"{prefix}{inner}/", member, nesting)
    except BadInputError as error:
        yield name, f"it {error}" if str(error).startswith(("is ", "looks ")) else str(error)
    except OSError as error:
        yield name, f"it cannot be read: {error.strerror or error}"


def _store(connection: Connection, pack: str, name: str, opened: IO[bytes] | str) -> Listing:
    if isinstance(opened, str):
        return Listing(name=name, unread=opened)
    if not 0 < (size := opened.seek(0, 2)) <= MAX_FILE_BYTES:
        return Listing(
            name=name, unread=f"it is over {MAX_FILE_BYTES // 2**20} MiB: split it" if size else "it is empty"
        )
    opened.seek(0)
    digest = hashlib.file_digest(opened, "sha256")  # type: ignore[call-overload]
    opened.seek(0)
    keep_file(connection, document_id_in(pack, name), digest.digest(), opened)
    return Listing(name=name, sha256=digest.hexdigest())


def tidy_name(name: str) -> str:
    """The same on any system, and safe to write under a folder."""
    name = STRAY_BYTE.sub(lambda byte: chr(int(byte[1], 16)), name)
    steps = (step.strip() for step in STEPS.split(CONTROL.sub(" ", unicodedata.normalize("NFC", name))))
    return "/".join(step for step in steps if step.strip("."))[-LONGEST_ID // 2 :].lstrip("/. ") or "unnamed"


def _unused(name: str, top: str, lines: dict[str, Listing]) -> str:
    """Two paths can hold files of one name, and so can one zip."""
    candidate, copies = name, 0
    while candidate in lines:
        copies += 1
        candidate = str(PurePosixPath(top if copies == 1 else f"{top} ({copies})", name))
    return candidate


def _file_event(pack: str, name: str, sha256: str) -> Event:
    file = FileReference(uri=IN_THE_STORE, sha256=sha256, name=name)
    return Event(kind=Kind.TENDER, source_id=source_id_in(pack, name), pack=pack, file=file)


def _deletion(document_id: str) -> Event:
    return Event(kind=Kind.TENDER, source_id=document_id.partition(":")[2], deleted=True)
