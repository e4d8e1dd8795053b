"""The matrix's rows, to filter and to page through."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from answers.matrix.rows import number_of, orphans, own_rows, removed_rows
from schemas.edits import REQUIREMENT, cells_of
from schemas.tenders import Decision, Matrix, PackClause, Strength

NO_STATUS = "none"

Wanted = Annotated[str, Field(max_length=1000)]


@dataclass(frozen=True, slots=True)
class Entry:
    """A requirement, a row of the team's own, or the team's work on a requirement that has left the pack.

    `outdated` says that the clause has changed since it was answered.
    """

    id: str
    kind: Literal["requirement", "own", "removed"]
    text: str
    clause: PackClause | None
    decision: Decision | None
    outdated: bool = False

    @property
    def status(self) -> str:
        return (self.decision and self.decision.status) or NO_STATUS

    def words(self) -> str:
        place = (self.clause.lead_in, self.clause.section, number_of(self.clause)) if self.clause else ()
        written = cells_of(self.decision).values() if self.decision else ()
        return " ".join(filter(None, (self.id, self.text, *place, *written))).casefold()


class Filters(BaseModel):
    """An empty one lets every row through."""

    q: Wanted = Field("", description="Words, or parts of words, that the row or the team's cells all hold.")
    category: Wanted = ""
    strength: Strength | Literal[""] = ""
    status: Wanted = Field("", description=f"The team's status, or `{NO_STATUS}`.")
    file: Wanted = ""
    found_by: Wanted = Field("", description="A reader or a replica.")
    outdated: bool = Field(False, description="Only answers whose clause has changed.")

    def admit(self, entry: Entry) -> bool:
        return (
            self._admit_clause(entry.clause)
            and self.status in ("", entry.status)
            and (entry.outdated or not self.outdated)
            and (not self.q or all(map(entry.words().__contains__, self.q.casefold().split())))
        )

    def _admit_clause(self, clause: PackClause | None) -> bool:
        if not clause:
            return not (self.category or self.strength or self.file or self.found_by)
        return (
            self.category in ("", clause.category)
            and self.strength in ("", clause.strength)
            and self.file in ("", clause.file)
            and self.found_by in ("", *clause.found_by)
        )


def entries(matrix: Matrix) -> Iterator[Entry]:
    """In the workbook's order."""
    for clause in matrix.requirements:
        decision = matrix.decisions.get(clause.id)
        outdated = bool(decision and decision.is_outdated(clause.text))
        yield Entry(clause.id, "requirement", clause.text, clause, decision, outdated)
    for decision in own_rows(matrix):
        yield Entry(decision.id, "own", decision.own_text or "", None, decision)
    for decision, row in zip(orphans(matrix), removed_rows(matrix), strict=True):
        yield Entry(decision.id, "removed", str(row[REQUIREMENT] or ""), None, decision)
