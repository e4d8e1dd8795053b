"""What a workbook held when it was written, as fingerprints on a hidden sheet. Edits are told apart by it."""

import base64
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Self
from uuid import uuid4

from more_itertools import sliced
from pydantic import BaseModel, Field

from answers.matrix.cells import DAMAGE
from answers.matrix.rows import CHANGED, DESCRIBING, FLAG, ID, OWN, PACK, Row, Value
from schemas.edits import REQUIREMENT, fingerprint

SHEET = "Kvarn"
NOTICE = "Kvarn tells the team's edits from old answers by this sheet. Leave it as it is."
PART = 16_000


class Baseline(BaseModel):
    """By id: `described` has a requirement's wording and all of Kvarn's cells, and `held` each of the team's cells."""

    pack: str
    edition: str = Field(default_factory=lambda: uuid4().hex)
    described: dict[str, tuple[str, str]] = {}
    held: dict[str, dict[str, str]] = {}
    flagged: set[str] = set()
    sheets: set[str] = set()

    def note(self, row: Row) -> Row:
        id, flag = str(row[ID]), str(row.get(FLAG))
        if flag != OWN:
            self.described[id] = fingerprint(str(row[REQUIREMENT] or "")), description(row)
        if flag.startswith(CHANGED):
            self.flagged.add(id)
        kvarns = (ID, FLAG, PACK) if flag == OWN else (ID, FLAG, PACK, *DESCRIBING)
        if headings := row.keys() - kvarns:
            self.held[id] = {heading.casefold(): fingerprint(str(row[heading])) for heading in headings}
        return row

    def wording(self, id: str) -> str | None:
        """The fingerprint of the text that the row was written with."""
        return self.described[id][0] if id in self.described else self.held.get(id, {}).get(REQUIREMENT.casefold())

    def lines(self) -> list[str]:
        """In an alphabet that no spreadsheet program takes for anything but text."""
        return [NOTICE, *sliced(base64.urlsafe_b64encode(self.model_dump_json().encode()).decode(), PART)]

    @classmethod
    def from_lines(cls, lines: list[str]) -> Self | None:
        try:
            return cls.model_validate_json(base64.urlsafe_b64decode("".join(lines[1:])))
        except ValueError:
            return None


def may_have_baseline(stream: IO[bytes]) -> bool:
    """By the list of sheets alone, so that a buyer's large workbook is not parsed for it."""
    with suppress(*DAMAGE), zipfile.ZipFile(stream) as archive, archive.open("xl/workbook.xml") as sheets:
        return f'name="{SHEET}"'.encode() in sheets.read(2**20)
    return False


def description(row: Row) -> str:
    return fingerprint("|".join([str(row.get(heading) or "").strip() for heading in DESCRIBING]))


def fold(digest: str, cells: Iterable[Value]) -> str:
    """A sheet's fingerprint, with one more row. Empty cells and rows do not count."""
    texts = [text for cell in cells if cell is not None and (text := str(cell).strip())]
    return fingerprint("|".join([digest, *texts])) if texts else digest
