"""Tender packs: uploading them, and working through a matrix beside the buyer's own pages."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from itertools import groupby
from operator import attrgetter
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from answers.matrix import desk
from answers.matrix.browsing import Entry, Filters, Wanted, entries
from answers.matrix.deciding import Cell, Cells, Ruling, decide, own_id
from answers.matrix.originals import ids_in, setting_of
from answers.matrix.rows import DISMISSED, STATUSES, number_of, others, place, repeat_groups
from answers.resources import Resources
from schemas.edits import FIELDS
from schemas.packs import pack_name
from schemas.tenders import FileCoverage, Matrix, PageCoverage
from serving.api.packs import READS, WRITES, Offset, Pack
from serving.console.pages import pack_path, page, templates
from serving.lanes import UPLOADS
from serving.needs import Granted, Shared
from serving.uploads import files_of, receive_files, receive_workbooks, spooled

PACKS_SHOWN, ROWS_SHOWN, REPEATS_SHOWN = 50, 50, 10
NEW = "new"

router = APIRouter(prefix="/tenders", dependencies=[READS])


class Spot(Filters):
    """Where someone is in a pack. `saved` is what came of the edit that led here."""

    view: Literal["matrix", "summary", "coverage", "amendments", "files"] = "matrix"
    row: Wanted = ""
    page: int | None = Field(None, ge=1, le=10**6)
    saved: Literal["", "yes", "clash"] = ""

    def link(self, pack: str, ending: str = "", **changes: object) -> str:
        """The filters stay."""
        query = self.model_dump(exclude_defaults=True, exclude={"page", "saved"}) | changes
        return f"{pack_path(pack)}{ending}?{urlencode(query)}"


class RowForm(Ruling, extra="ignore"):
    """A form is flat, and each of its buttons has a field."""

    before_owner: Cell = ""
    before_answer: Cell = ""
    before_status: Cell = ""
    before_comment: Cell = ""
    before_own_text: Cell = ""
    dismiss: bool = False
    then: Wanted = ""

    def ruling(self) -> Ruling:
        """An empty field arrives as a missing one."""
        before = {name: getattr(self, f"before_{name}") for name in FIELDS.values()}
        emptied = {name: "" for name, text in before.items() if text and getattr(self, name) is None}
        dismissed = {"status": DISMISSED} if self.dismiss else {}
        return self.model_copy(update={"before": Cells(**before), **emptied, **dismissed})


@dataclass(frozen=True)
class Listing:
    """The rows that match, of which those from `start` are shown."""

    rows: list[Entry]
    at: int

    @property
    def start(self) -> int:
        return self.at - self.at % ROWS_SHOWN

    @property
    def shown(self) -> list[Entry]:
        return self.rows[self.start : self.start + ROWS_SHOWN]

    def id_at(self, index: int) -> str | None:
        return self.rows[index].id if 0 <= index < len(self.rows) else None


@router.get("")
@router.get("/")
def list_packs(request: Request, shared: Shared, offset: Offset = 0) -> Response:
    total, states = desk.pack_states(shared.pool, offset, PACKS_SHOWN)
    return page(request, "tenders.html", states=states, total=total, offset=offset, step=PACKS_SHOWN)


@router.post("", dependencies=[WRITES])
async def upload(request: Request, shared: Shared, grant: Granted) -> Response:
    async with spooled(request) as form:
        pack, files = pack_name(str(form.get("pack", ""))), files_of(form)
        if "workbook" in form:
            received = await UPLOADS.run(partial(receive_workbooks, shared, pack, files))
        else:
            received = await UPLOADS.run(partial(receive_files, shared, grant, pack, files, "replace" in form))
    if received.workbooks or received.removed or received.skipped:
        return page(request, "tender_received.html", received=received)
    return RedirectResponse(pack_path(pack), HTTPStatus.SEE_OTHER)


@router.post("/{pack:path}/decisions", dependencies=[WRITES])
def save(pack: Pack, spot: Annotated[Spot, Query()], form: Annotated[RowForm, Form()], shared: Shared) -> Response:
    decided = decide(shared.pool, pack, form.ruling(), "the console")
    if decided.clashes:
        return RedirectResponse(spot.link(pack, row=decided.id, saved="clash"), HTTPStatus.SEE_OTHER)
    return RedirectResponse(spot.link(pack, row=form.then or decided.id, saved="yes"), HTTPStatus.SEE_OTHER)


@router.get("/{pack:path}")
def show_pack(pack: Pack, spot: Annotated[Spot, Query()], request: Request, shared: Shared) -> Response:
    view = desk.look(shared.pool, pack)
    rows = {entry.id: entry for entry in entries(view.matrix)}
    more = _at_the_matrix(shared, view.matrix, rows, spot) if spot.view == "matrix" else {}
    values = {"pack": pack, "state": view.state, "matrix": view.matrix, "rows": rows, "spot": spot} | more
    return page(request, f"tender_{spot.view}.html", HTTPStatus.OK, **values)


def _at_the_matrix(shared: Resources, matrix: Matrix, rows: dict[str, Entry], spot: Spot) -> dict[str, object]:
    """The chosen row stays in the list when an edit makes it miss the filters, so that the place is not lost."""
    matching = [entry for entry in rows.values() if entry.id == spot.row or spot.admit(entry)]
    listing = Listing(matching, next((at for at, entry in enumerate(matching) if entry.id == spot.row), 0))
    chosen = Entry(own_id(), "own", "", None, None) if spot.row == NEW else rows.get(listing.id_at(listing.at) or "")
    clause = chosen.clause if chosen else None
    return {
        "listing": listing,
        "chosen": chosen,
        "setting": clause and setting_of(shared.pool, clause, spot.page),
        "ids": clause and ids_in(matrix, clause.document_id),
        "repeats": others(clause.id, repeat_groups(matrix).get(clause.id, []), REPEATS_SHOWN) if clause else [],
        "choices": {
            "strength": Counter(c.strength for c in matrix.requirements),
            "category": Counter(c.category for c in matrix.requirements),
            "status": Counter(entry.status for entry in rows.values()),
            "file": Counter(c.file for c in matrix.requirements),
            "found_by": {contribution.reader: contribution.found for contribution in matrix.contributions},
        },
    }


def export_path(pack: str, name: str, **query: object) -> str:
    return f"/v1/packs/{quote(pack, safe='')}/{name}?{urlencode(query)}".rstrip("?")


def spaced_time(value: str) -> str:
    return re.sub(r"(?<=\d{4}-\d\d-\d\d)T(?=\d)", " ", value)


def page_runs(file: FileCoverage) -> list[list[PageCoverage]]:
    """Pages in a row that were read alike."""
    return [list(run) for _, run in groupby(file.pages, attrgetter("builtin_readers", "replicas", "scanned"))]


templates.globals |= {"export_path": export_path, "page_runs": page_runs, "spaced_time": spaced_time}
templates.globals |= {"place": place, "number_of": number_of, "team_statuses": STATUSES}
