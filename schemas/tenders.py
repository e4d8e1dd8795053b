"""Requirements, and what is known of a pack as a whole."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import Literal, NamedTuple

from schemas.papers import Box, Cell, Paper


class FileType(StrEnum):
    TENDER_DOCUMENT = auto()
    SPECIFICATION = auto()
    CONTRACT_TERMS = auto()
    PRICE_FORM = auto()
    QUESTIONS_AND_ANSWERS = auto()
    AMENDMENT = auto()
    OTHER = auto()


class Strength(StrEnum):
    MANDATORY = auto()
    SCORED = auto()
    OPTIONAL = auto()


class Phase(StrEnum):
    """When a requirement binds."""

    BID = auto()
    CONTRACT = auto()


@dataclass(frozen=True, slots=True)
class Amount:
    """`text` is as written. `value` is a decimal number, and `unit` such as SEK, percent or day."""

    text: str
    value: str
    unit: str


@dataclass(frozen=True, slots=True)
class Date:
    """`text` is as written. `value` is ISO 8601, with the time if one is given, and None where it is ambiguous."""

    text: str
    value: str | None


@dataclass(frozen=True, slots=True)
class Traits:
    """What a clause's words and place say of it, whoever finds it."""

    category: str
    strength: Strength
    phase: Phase
    amounts: tuple[Amount, ...] = ()
    dates: tuple[Date, ...] = ()


@dataclass(frozen=True, slots=True)
class Verdict:
    """What all the readers made of one clause."""

    found_by: tuple[str, ...] = ()
    category: str | None = None
    missed_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Findings:
    """A file's verdicts by position. A clause that every reader read and passed over has none."""

    type: FileType
    readers: int
    verdicts: dict[int, Verdict]


@dataclass(frozen=True, slots=True)
class Survey:
    """A file as the built-in readers leave it. `traits` has one for each clause."""

    pack: str
    file: str
    sha256: bytes | None
    paper: Paper
    traits: list[Traits]
    findings: Findings
    recipe: str


class Wording(NamedTuple):
    """What a clause is known again by after an amendment."""

    context: str
    text: str


@dataclass(frozen=True, slots=True)
class PackClause:
    """A stored clause of a pack. It is a requirement when `found_by` names a reader. `section` is joined by " > "."""

    id: str
    pack: str
    document_id: str
    file: str
    position: int
    page: int | None
    section: str
    number: str | None
    lead_in: str | None
    start_offset: int
    end_offset: int
    text: str
    category: str
    strength: Strength
    phase: Phase
    amounts: tuple[Amount, ...]
    dates: tuple[Date, ...]
    found_by: tuple[str, ...]
    method: str
    paragraph: int = 0
    is_heading: bool = False
    cell: Cell | None = None
    boxes: tuple[Box, ...] = ()


@dataclass(frozen=True, slots=True)
class Unread:
    file: str
    page: int | None
    reason: str


@dataclass(frozen=True, slots=True)
class PageCoverage:
    """`page` is None for a file without pages. The counts are of those that read every clause on it."""

    page: int | None
    clauses: int
    requirements: int
    builtin_readers: int
    replicas: int
    scanned: bool = False


@dataclass(frozen=True, slots=True)
class FileCoverage:
    file: str
    document_id: str
    type: FileType
    pages: list[PageCoverage]


@dataclass(frozen=True, slots=True)
class Contribution:
    """`alone` counts the requirements that no other reader found."""

    reader: str
    found: int
    alone: int


@dataclass(frozen=True, slots=True)
class Change:
    """`before` is None for an added requirement, and `after` for a removed one."""

    id: str
    change: Literal["added", "changed", "removed"]
    file: str
    before: str | None
    after: str | None
    changed_at: datetime


@dataclass(frozen=True, slots=True)
class Note:
    """A line of the synthesis: a date, an amount or a document's name, and the clause that it stands in."""

    value: str
    id: str
    file: str
    page: int | None
    text: str


@dataclass(frozen=True, slots=True)
class Conflict:
    """Places that give different figures for the same thing."""

    subject: str
    places: list[Note]


@dataclass(frozen=True, slots=True)
class BuyersAnswer:
    """`about` holds the ids of the requirements in the clauses that the question or the answer names."""

    number: str | None
    file: str
    page: int | None
    question: str
    answer: str
    about: list[str]


@dataclass(frozen=True, slots=True)
class Synthesis:
    """Each list in `repeats` holds the ids of requirements that say the same in more than one file."""

    deadlines: list[Note] = field(default_factory=list)
    attachments: list[Note] = field(default_factory=list)
    penalties: list[Note] = field(default_factory=list)
    insurance: list[Note] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    answers: list[BuyersAnswer] = field(default_factory=list)
    repeats: list[list[str]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Decision:
    """The team's word on a requirement, or a row of its own, which has `own_text` and an id that no clause has.

    `answered_text` is the requirement as it read when the team answered it. `columns` are those that the team added,
    and in a row of its own also those of Kvarn's that it filled.
    """

    id: str
    owner: str | None = None
    answer: str | None = None
    status: str | None = None
    comment: str | None = None
    answered_text: str | None = None
    own_text: str | None = None
    columns: dict[str, str] = field(default_factory=dict)

    def is_outdated(self, text: str) -> bool:
        """Whether it answers other words than these."""
        return self.answered_text is not None and self.answered_text.split() != text.split()


@dataclass(frozen=True, slots=True)
class Matrix:
    """A pack as the bid team gets it. `changes` is its whole history, oldest first."""

    pack: str
    requirements: list[PackClause]
    unread: list[Unread]
    files: list[FileCoverage]
    contributions: list[Contribution]
    changes: list[Change]
    synthesis: Synthesis
    decisions: dict[str, Decision]

    @property
    def complete(self) -> bool:
        return not self.unread


@dataclass(frozen=True, slots=True)
class PackState:
    """`reading` counts the files under way, and `awaited` those that the manifest lists and that have not arrived."""

    pack: str
    files: int
    reading: int
    awaited: int
    requirements: int
    complete: bool
    unread: list[Unread]

    @property
    def files_left(self) -> int:
        return self.reading + self.awaited
