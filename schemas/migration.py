"""A migration: what is asked for, what is planned, and what came of it."""

from dataclasses import dataclass, field
from typing import NamedTuple


class TableName(NamedTuple):
    """As the catalog spells it, unquoted."""

    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"


@dataclass(frozen=True)
class Request:
    """`source` and `destination` are libpq connection strings, and `tables` are as the user typed them.

    `resumes_deletion` says that an earlier run may have deleted some of the rows, so that few may be left.
    """

    source: str = field(repr=False)
    destination: str = field(repr=False)
    tables: tuple[str, ...]
    where: str | None = None
    delete_source: bool = False
    expect_rows: int | None = None
    resumes_deletion: bool = False


@dataclass(frozen=True)
class Column:
    """Types are as `format_type` gives them. A generated column is verified, and not copied."""

    name: str
    source_type: str
    destination_type: str
    generated: bool = False


@dataclass(frozen=True)
class Table:
    """`columns` are those that both sides have, in the source's order. `key` is empty where there is none.

    `estimate` is the planner's count of the rows to move, and None where it has no ground for one. `where` is the
    condition that selects them. `create` holds the statements that make a missing destination, and `finish` those that
    are better run after the copy, such as indexes and foreign keys.
    """

    source: TableName
    destination: TableName
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    where: str | None = None
    estimate: int | None = None
    bytes: int = 0
    create: tuple[str, ...] = ()
    finish: tuple[str, ...] = ()


@dataclass(frozen=True)
class Objection:
    """Any objection forbids deletion. One that `stops_copy` forbids copying too."""

    table: TableName | None
    reason: str
    stops_copy: bool = False


@dataclass(frozen=True)
class Plan:
    """`tables` are in foreign-key order, the referenced first."""

    tables: list[Table]
    objections: list[Objection]


@dataclass
class TableOutcome:
    """Filled in as the run goes. `left` are rows that stayed because they had changed, with some of their keys."""

    table: str
    source_rows: int = 0
    copied: int = 0
    verified: int = 0
    deleted: int = 0
    left: int = 0
    left_keys: list[str] = field(default_factory=list)
    source_digest: str | None = None
    destination_digest: str | None = None


@dataclass
class Outcome:
    """Filled in as the run goes, so that a run that breaks off still has a true receipt. `seconds` are by phase."""

    tables: list[TableOutcome] = field(default_factory=list)
    refused: str | None = None
    checkpoint: dict[str, object] | None = None
    seconds: dict[str, float] = field(default_factory=dict)
