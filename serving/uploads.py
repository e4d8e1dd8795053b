"""Files that are uploaded to a pack. Their names are only names: no file is written under one."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import IO

from fastapi import Request
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from answers.matrix.baseline import may_have_baseline
from answers.matrix.deciding import take_workbook
from answers.matrix.desk import issue_if_settled
from answers.matrix.exports import is_own_csv
from answers.matrix.highlights import HIGHLIGHTED
from answers.matrix.readback import check_workbook, read_workbook
from answers.resources import Resources
from schemas.access import Grant
from schemas.edits import EditReport, Edits
from schemas.errors import BadInputError, UnavailableError
from store.database import connect
from store.packs import take_turn
from streams.pack_sending import hand_in
from streams.sources.packs import Files, pack_events, store_files, tidy_name, uploaded

Uploads = Sequence[tuple[str, IO[bytes]]]

MOST_FILES = 500  # each holds a file descriptor
READING_SECONDS = 60


@dataclass(frozen=True)
class TakenWorkbook:
    """`left_out` is what the file holds that the next workbook will not."""

    name: str
    report: EditReport
    left_out: list[str]


@dataclass
class Received:
    """`files` are now being read, `removed` have left the pack, and `skipped` are Kvarn's own exports."""

    pack: str
    files: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    workbooks: list[TakenWorkbook] = field(default_factory=list)


class _Parser(MultiPartParser):
    spool_max_size = 2**16


@asynccontextmanager
async def spooled(request: Request) -> AsyncIterator[FormData]:
    """Reads the body to temporary files, so check the grant first."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise BadInputError("files: send them as multipart/form-data.")
    try:
        form = await _Parser(request.headers, request.stream(), max_files=MOST_FILES, max_fields=20).parse()
    except MultiPartException as error:
        raise BadInputError(f"files: {error.message} Send a form of at most {MOST_FILES} files, or a zip.") from None
    try:
        yield form
    finally:
        await form.close()


def files_of(form: FormData) -> Uploads:
    """A browser sends a part with no name for a field in which no file was chosen."""
    parts = (part for _, part in form.multi_items() if isinstance(part, UploadFile))
    if files := [(part.filename or "unnamed", part.file) for part in parts if part.filename or part.size]:
        return files
    raise BadInputError("files: choose at least one file.")


def receive_files(shared: Resources, grant: Grant, pack: str, files: Uploads, replace: bool) -> Received:
    """A workbook from Kvarn among them is taken as the team's edits, once the files that it answers are read."""
    sorter = _Sorter(Received(pack))
    received = sorter.received
    with connect(shared.settings.database_url) as connection:
        take_turn(connection, pack)
        tops = [(name, sorter.buyers(uploaded(name, stream))) for name, stream in files]
        given = store_files(connection, pack, tops)
        if sorter.workbooks:
            grant.require_reading()  # a clash tells what the store holds
        if given:
            issue_if_settled(connection, pack)  # what these files amend
            events = pack_events(connection, pack, given, add=not replace)
            hand_in(shared.settings, connection, pack, events)
            received.files = list(given)
            received.removed = [sent.origin for sent in events if sent.event.deleted and grant.reads]
        elif not sorter.workbooks:
            raise BadInputError("files: none of them is a tender file or a workbook to read back.")
    patiently = Retrying(
        retry=retry_if_exception_type(UnavailableError),
        wait=wait_fixed(1),
        stop=stop_after_delay(READING_SECONDS),
        reraise=True,
    )
    received.workbooks = [patiently(_take, shared, edits) for edits in sorter.workbooks]
    return received


def receive_workbooks(shared: Resources, pack: str, files: Uploads) -> Received:
    """Also those that have lost their hidden sheet."""
    workbooks = [read_workbook(stream, tidy_name(name)) for name, stream in files]
    for edits in workbooks:
        check_workbook(pack, edits)
    return Received(pack, workbooks=[_take(shared, edits) for edits in workbooks])


def _take(shared: Resources, edits: Edits) -> TakenWorkbook:
    return TakenWorkbook(edits.name, take_workbook(shared.pool, edits), edits.extras)


@dataclass
class _Sorter:
    received: Received
    workbooks: list[Edits] = field(default_factory=list)

    def buyers(self, files: Files) -> Files:
        for name, opened in files:
            if isinstance(opened, str):
                yield name, opened
            elif name.endswith(HIGHLIGHTED) or is_own_csv(opened):
                self.received.skipped.append(tidy_name(name))
            elif edits := _team_edits(tidy_name(name), opened):
                check_workbook(self.received.pack, edits)
                self.workbooks.append(edits)
            else:
                yield name, opened


def _team_edits(name: str, stream: IO[bytes]) -> Edits | None:
    with suppress(BadInputError):
        return read_workbook(stream, name) if may_have_baseline(stream) else None
    return None
