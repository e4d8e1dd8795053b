"""The three-way merge of one row: the store's cells, the workbook's, and those that the workbook was written with.

That alone would let a copy that is read again undo what came after it. So a row also remembers, as fingerprints, each
edit that it has taken in and each text that its cells have held.
"""

from pathlib import PurePath

from schemas.edits import (
    ANSWER,
    BLANK,
    FIELDS,
    OWNER,
    REQUIREMENT,
    STATUS,
    Clash,
    EditedRow,
    Edits,
    cells_of,
    fingerprint,
)
from schemas.tenders import Decision


class Merge:
    """`wordings` are those that the requirement has had, the newest first. A row of the team's own has none."""

    def __init__(self, edits: Edits, before: Decision, seen: list[str], wordings: list[str]) -> None:
        self.edits, self.before, self.wordings = edits, before, wordings
        self.cells, self.answered_text = cells_of(before), before.answered_text
        self.seen, self.seen_before = set(seen), len(seen)
        self.clashes: list[Clash] = []

    @property
    def has_news(self) -> bool:
        return len(self.seen) > self.seen_before

    def take(self, row: EditedRow, spellings: dict[str, str]) -> None:
        """`spellings` has the pack's headings by their lower case, so that a column stays one however it is typed."""
        earlier = dict(self.cells)
        for heading, text in (row.cells if self.wordings else row.described | row.cells).items():
            held = row.held.get(heading.casefold(), BLANK)
            self._take_cell(spellings.setdefault(heading.casefold(), heading), text, held)
        if self.wordings:
            self.answered_text = self._answered_text(row, earlier) if self.cells.keys() - {OWNER} else None

    def after(self) -> Decision:
        fields = {name: self.cells.get(heading) for heading, name in FIELDS.items()}
        fields["own_text"] = None if self.wordings else self.cells.get(REQUIREMENT, "")
        columns = {heading: text for heading, text in self.cells.items() if heading not in FIELDS}
        return Decision(self.before.id, **fields, answered_text=self.answered_text, columns=columns)

    def _take_cell(self, heading: str, theirs: str, held: str) -> None:
        """An untouched cell counts only if this store never held its text, as when the workbook has changed homes."""
        if self.edits.edition is None or fingerprint(theirs) == held:
            if theirs and self._is_new(heading, theirs):
                self._settle(heading, theirs, BLANK)
        elif self._is_new(self.edits.edition, heading, theirs):
            self.seen.add(_mark(heading, theirs))
            self._settle(heading, theirs, held)

    def _settle(self, heading: str, theirs: str, held: str) -> None:
        ours = self.cells.get(heading, "")
        if fingerprint(ours) == held or _lines(ours) <= _lines(theirs):
            self.cells[heading] = theirs
        else:
            self.clashes.append(Clash(self.before.id, heading, ours, theirs))
            if not _lines(theirs) <= _lines(ours):
                self.cells[heading] = f"{ours}\n[Also, from {PurePath(self.edits.name).name}:]\n{theirs}"
                self.seen.add(_mark(heading, self.cells[heading]))
        if not self.cells[heading]:
            del self.cells[heading]

    def _answered_text(self, row: EditedRow, earlier: dict[str, str]) -> str:
        """A new answer or a cleared flag vouches for the wording shown, but not on behalf of an answer unseen."""
        shown = self._wording_shown(row)
        if self.answered_text is None:
            return row.earlier if row.earlier and not self.seen_before else shown
        verdict = ANSWER if ANSWER in self.cells else STATUS
        stands = self.cells.get(verdict, "")
        is_in_sight = fingerprint(row.cells.get(verdict, "")) == fingerprint(stands)
        if stands != earlier.get(verdict, ""):
            return shown if is_in_sight or shown != self.wordings[0] else self.answered_text
        is_confirmed = row.confirmed and is_in_sight and self._is_new(self.edits.edition or "", shown)
        return shown if is_confirmed and self.answered_text != self.wordings[0] else self.answered_text

    def _wording_shown(self, row: EditedRow) -> str:
        """Someone may have typed over the cell, or deleted its column."""
        known = {fingerprint(text): text for text in reversed(self.wordings)}
        cell = row.described.get(REQUIREMENT, "")
        return known.get(fingerprint(cell)) or known.get(row.wording or "") or cell or self.wordings[0]

    def _is_new(self, *parts: str) -> bool:
        """True the first time only."""
        mark = _mark(*parts)
        is_new = mark not in self.seen
        self.seen.add(mark)
        return is_new


def _mark(*parts: str) -> str:
    return fingerprint("".join(map(fingerprint, parts)))


def _lines(text: str) -> set[str]:
    return {fingerprint(line) for line in text.splitlines()} - {BLANK}
