"""What a bid team has written in its workbook, and what came of taking it in."""

import hashlib
import re
from dataclasses import dataclass, field

from schemas.tenders import Decision

OWNER, ANSWER, STATUS, COMMENT, REQUIREMENT = "Owner", "Answer", "Status", "Comment", "Requirement"
FIELDS = {OWNER: "owner", ANSWER: "answer", STATUS: "status", COMMENT: "comment", REQUIREMENT: "own_text"}
UNSTEADY = re.compile("[\x00-\x09\x0b-\x1f\ufffe\uffff]")


def fingerprint(text: str) -> str:
    """Blind to the characters that spreadsheet programs drop or rewrite when they save."""
    return hashlib.blake2b(UNSTEADY.sub("", text).strip().encode(errors="replace"), digest_size=6).hexdigest()


BLANK = fingerprint("")


def cells_of(decision: Decision) -> dict[str, str]:
    """The cells that it fills, by heading."""
    return {heading: text for heading, name in FIELDS.items() if (text := getattr(decision, name))} | decision.columns


@dataclass(frozen=True, slots=True)
class EditedRow:
    """`cells` are the team's columns and `described` are Kvarn's, which count only in a row of the team's own.

    `held` has the fingerprints of the cells that the team had filled when the workbook was written, and `wording`
    that of the requirement. `earlier` is the wording that its flag quotes, and `confirmed` says that the flag was
    cleared.
    """

    id: str
    cells: dict[str, str]
    described: dict[str, str]
    held: dict[str, str]
    wording: str | None
    earlier: str | None
    confirmed: bool


@dataclass(frozen=True, slots=True)
class Edits:
    """`edition` is the same in all copies of one written workbook, and None where its hidden sheet is gone.

    `extras` names whatever the file holds that a newly written workbook would not.
    """

    pack: str
    name: str
    edition: str | None
    rows: list[EditedRow]
    extras: list[str]


@dataclass(frozen=True, slots=True)
class Clash:
    """A cell that two people changed. It now holds both texts. `offered` is empty where the workbook cleared it."""

    id: str
    column: str
    stored: str
    offered: str


@dataclass(frozen=True, slots=True)
class EditReport:
    """The ids of the rows that `changed`, and of those among them that are new rows of the team's own (`added`) or
    answer a wording that has since been amended (`outdated`)."""

    changed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
