"""Tender packs. A pack's name may hold slashes, so each route ends in a word of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path as FilePath
from tempfile import NamedTemporaryFile
from typing import IO, Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import Field
from starlette.background import BackgroundTask

from answers.matrix import desk
from answers.matrix.browsing import Entry, Filters, entries
from answers.matrix.deciding import Decided, Ruling, decide
from answers.matrix.exports import as_json, write_csv
from answers.matrix.highlights import HIGHLIGHTED
from answers.matrix.originals import page_picture, write_highlighted
from answers.matrix.workbook import write_workbook
from answers.tables.workbook import XLSX
from schemas.kinds import Kind
from schemas.packs import pack_name
from schemas.tenders import PackState
from serving.lanes import UPLOADS
from serving.needs import Granted, Shared
from serving.uploads import Received, files_of, receive_files, receive_workbooks, spooled

NO_NUL = r"^[^\x00]+$"
FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
FORM = {"schema": {"type": "object", "required": ["files"], "properties": {"files": FILES}}}
UPLOAD = {"requestBody": {"required": True, "content": {"multipart/form-data": FORM}}}

Pack = Annotated[str, Path(max_length=600, pattern=NO_NUL, description="The pack's name, percent-encoded.")]
File = Annotated[str, Query(max_length=2000, pattern=NO_NUL, description="The file's name in the pack.")]
Offset = Annotated[int, Field(ge=0, le=10**9)]
Limit = Annotated[int, Field(ge=1, le=1000)]


async def _reading(grant: Granted) -> None:
    grant.require_reading(Kind.TENDER)


async def _writing(grant: Granted) -> None:
    grant.require_writing(Kind.TENDER)


READS, WRITES = Depends(_reading), Depends(_writing)

router = APIRouter(prefix="/packs", tags=["packs"])


class Selection(Filters):
    offset: Offset = 0
    limit: Limit = 100


@dataclass(frozen=True)
class Packs:
    total: int
    packs: list[PackState]


@dataclass(frozen=True)
class Requirements:
    """`total` counts the rows that match. Unless the pack is `complete`, some may be missing."""

    total: int
    complete: bool
    requirements: list[Entry]


def _giving(media_type: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"dependencies": [READS], "response_class": Response, "responses": {200: {"content": content}}}


@router.get("", dependencies=[READS])
def list_packs(shared: Shared, offset: Offset = 0, limit: Limit = 100) -> Packs:
    """By name."""
    return Packs(*desk.pack_states(shared.pool, offset, limit))


@router.post("/{pack:path}/files", dependencies=[WRITES], status_code=HTTPStatus.ACCEPTED, openapi_extra=UPLOAD)
async def upload_files(
    pack: Pack,
    request: Request,
    shared: Shared,
    grant: Granted,
    replace: Annotated[bool, Query(description="These are the whole pack: remove any other file.")] = False,
) -> Received:
    """Adds files or zips to a pack, or makes it. A file takes the place of one with the same name."""
    name = pack_name(pack)
    async with spooled(request) as form:
        return await UPLOADS.run(partial(receive_files, shared, grant, name, files_of(form), replace))


@router.get("/{pack:path}/status", dependencies=[READS])
def pack_status(pack: Pack, shared: Shared) -> PackState:
    """Reading is over when `reading` and `awaited` are 0. `complete` then says whether anything is unread."""
    return desk.pack_state(shared.pool, pack)


@router.get("/{pack:path}/requirements", dependencies=[READS])
def list_requirements(pack: Pack, selection: Annotated[Selection, Query()], shared: Shared) -> Requirements:
    """The rows of the matrix, in the workbook's order."""
    matrix = desk.look(shared.pool, pack).matrix
    rows = list(filter(selection.admit, entries(matrix)))
    return Requirements(len(rows), matrix.complete, rows[selection.offset :][: selection.limit])


@router.post("/{pack:path}/decisions", dependencies=[READS, WRITES])
def set_decision(pack: Pack, ruling: Ruling, shared: Shared, grant: Granted) -> Decided:
    """Changes the team's cells of one row. A cell that someone else has changed since `before` keeps both texts."""
    return decide(shared.pool, pack, ruling, grant.name)


@router.post("/{pack:path}/workbook", dependencies=[READS, WRITES], openapi_extra=UPLOAD)
async def upload_workbook(pack: Pack, request: Request, shared: Shared) -> Received:
    """Takes in the team's edits from one or more filled workbooks."""
    async with spooled(request) as form:
        return await UPLOADS.run(partial(receive_workbooks, shared, pack, files_of(form)))


@router.get("/{pack:path}/matrix.xlsx", **_giving(XLSX))
def export_workbook(pack: Pack, shared: Shared, grant: Granted) -> Response:
    """The workbook, with the team's cells as they are now."""
    view = (desk.take_up if grant.writes else desk.look)(shared.pool, pack)
    return _download(f"{pack}.xlsx", XLSX, partial(write_workbook, view.matrix))


@router.get("/{pack:path}/matrix.csv", **_giving("text/csv"))
def export_csv(pack: Pack, shared: Shared) -> Response:
    """The workbook's rows."""
    return _download(f"{pack}.csv", "text/csv", partial(write_csv, desk.look(shared.pool, pack).matrix))


@router.get("/{pack:path}/matrix.json", dependencies=[READS], response_model=dict[str, Any])
def export_json(pack: Pack, shared: Shared) -> Response:
    """All of the matrix: requirements, decisions, coverage, amendments and synthesis."""
    return JSONResponse(as_json(desk.look(shared.pool, pack).matrix))


@router.get("/{pack:path}/highlighted.pdf", **_giving("application/pdf"))
def export_highlighted(pack: Pack, file: File, shared: Shared) -> Response:
    """One of the pack's PDFs, with a highlight over each requirement."""
    name = file.removesuffix(".pdf") + HIGHLIGHTED
    return _download(name, "application/pdf", lambda to: write_highlighted(shared.pool, pack, file, FilePath(to.name)))


@router.get("/{pack:path}/page.png", **_giving("image/png"))
def show_page(pack: Pack, file: File, page: Annotated[int, Query(ge=1)], shared: Shared) -> Response:
    """A page of one of the pack's PDFs."""
    return Response(page_picture(shared.pool, pack, file, page), media_type="image/png")


def _download(name: str, media_type: str, write: Callable[[IO[bytes]], None]) -> Response:
    stream = NamedTemporaryFile(prefix="kvarn-")  # noqa: SIM115 - it is closed once it is sent
    try:
        write(stream)
        stream.flush()
    except BaseException:
        stream.close()
        raise
    closing = BackgroundTask(stream.close)
    return FileResponse(stream.name, media_type=media_type, filename=name.replace("/", "-"), background=closing)
