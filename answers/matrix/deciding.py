"""The team's edits as they come to a service: one row, or a workbook. Both go through the same merge."""

import re
from dataclasses import dataclass
from typing import Annotated
from uuid import uuid4

from pydantic import AfterValidator, BaseModel, Field

from answers.matrix.browsing import Entry, entries
from answers.matrix.desk import take_up
from answers.matrix.readback import MAX_ID, plain_status
from schemas.edits import FIELDS, REQUIREMENT, STATUS, Clash, EditedRow, EditReport, Edits, fingerprint
from schemas.errors import BadInputError, NotFoundError, UnavailableError
from schemas.tenders import Decision
from store.decisions import apply_edits, decisions
from store.pool import Pool

OWN_ID = re.compile("own-[0-9a-f]{12}")
LONGEST_CELL = 200_000


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


Cell = Annotated[str, Field(max_length=LONGEST_CELL, pattern=r"^[^\x00]*$"), AfterValidator(_tidy)]


def own_id() -> str:
    return f"own-{uuid4().hex[:12]}"


class Cells(BaseModel, extra="forbid"):
    """A cell that is left out stays as it is, and an empty one is emptied."""

    owner: Cell | None = None
    answer: Cell | None = None
    status: Cell | None = None
    comment: Cell | None = None
    own_text: Cell | None = Field(None, description="The requirement, in a row of the team's own.")

    def by_heading(self) -> dict[str, str]:
        return {heading: text for heading, name in FIELDS.items() if (text := getattr(self, name)) is not None}


class Ruling(Cells):
    id: str = Field(default_factory=own_id, max_length=MAX_ID, description="Without it, a new row of the team's own.")
    before: Cells = Field(Cells(), description="The cells as you saw them. A text that you have not seen is kept too.")
    wording: Cell | None = Field(None, description="The requirement as you saw it. By default, as it reads now.")
    confirmed: bool = Field(False, description="The answer holds for the changed clause too.")


@dataclass(frozen=True)
class Decided:
    """`decision` is None if the row now holds nothing."""

    id: str
    decision: Decision | None
    clashes: list[Clash]


def decide(pool: Pool, pack: str, ruling: Ruling, author: str) -> Decided:
    """`author` is named in a cell that two people have changed."""
    entry = next((entry for entry in entries(take_up(pool, pack).matrix) if entry.id == ruling.id), None)
    edits = Edits(pack, author, uuid4().hex, [_edited_row(ruling, entry)], [])
    with pool.connection() as connection:
        report = apply_edits(connection, edits)
        return Decided(ruling.id, decisions(connection, pack).get(ruling.id), report.clashes)


def take_workbook(pool: Pool, edits: Edits) -> EditReport:
    view = take_up(pool, edits.pack)
    known = {entry.id for entry in entries(view.matrix)}
    if view.state.reading and any(row.id not in known and not OWN_ID.fullmatch(row.id) for row in edits.rows):
        raise UnavailableError(f"{edits.name} answers files that are not read yet. Send it again when they are.")
    with pool.connection() as connection:
        return apply_edits(connection, edits)


def _edited_row(ruling: Ruling, entry: Entry | None) -> EditedRow:
    cells = ruling.by_heading()
    if entry and entry.kind != "own":
        if REQUIREMENT in cells:
            raise BadInputError("own_text: the buyer's words cannot be changed. Leave out the id to add a row.")
        described = {REQUIREMENT: ruling.wording or entry.text}
    elif not OWN_ID.fullmatch(ruling.id) and not entry:
        raise NotFoundError(f"id: the pack has no row {ruling.id}.")
    elif not (entry or ruling.own_text):
        raise BadInputError("own_text: a new row needs its requirement.")
    else:
        described = {}
    if STATUS in cells:
        cells[STATUS] = plain_status(cells[STATUS])
    held = {heading.casefold(): fingerprint(text) for heading, text in ruling.before.by_heading().items()}
    return EditedRow(ruling.id, cells, described, held, wording=None, earlier=None, confirmed=ruling.confirmed)
