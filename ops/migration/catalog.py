"""What a database's catalog says of a table. Any role may ask, on Postgres 13 and later."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import aiosql
from psycopg import sql

from schemas.migration import TableName
from store.database import Connection


def statements_beside(module: str) -> Any:
    """The named statements of the `.sql` file that has this module's name."""
    return aiosql.from_path(Path(module).with_suffix(".sql"), "psycopg", encoding="utf-8")


queries = statements_beside(__file__)


class Member(NamedTuple):
    """A table, partition or inheritance child. `kind` is its `relkind`, and `rows` is None until it is analysed."""

    name: TableName
    oid: int
    kind: str
    logged: bool
    rows: int | None
    columns: list[str]


class Attribute(NamedTuple):
    """`base_type` is the type beneath any domains, without its schema. A `required` column must be given a value."""

    name: str
    type: str
    base_type: str
    generated: bool
    required: bool


class Reference(NamedTuple):
    """A foreign key. `action` is what deleting a parent does to its children, and None where they forbid it."""

    child: TableName
    parent: TableName
    name: str
    child_columns: list[str]
    parent_columns: list[str]
    action: str | None
    definition: str
    parent_in_definition: str


class Sequence(NamedTuple):
    """A sequence that feeds a column. If `plain`, the column holds its numbers as they are."""

    name: TableName
    column: str
    step: int
    readable: bool
    settable: bool
    plain: bool
    owned: bool
    type: str
    options: str


@dataclass(frozen=True)
class Relation:
    """`members` are the table and all below it. `keys` are those of the `unique` indexes that allow no NULL."""

    members: list[Member]
    ancestors: list[int]
    attributes: dict[str, Attribute]
    unique: list[frozenset[str]]
    keys: list[tuple[str, ...]]

    @property
    def name(self) -> TableName:
        return self.members[0].name

    @property
    def oid(self) -> int:
        return self.members[0].oid

    @property
    def oids(self) -> list[int]:
        return [member.oid for member in self.members]


def quoted(parts: Iterable[str]) -> str:
    return sql.Identifier(*parts).as_string()


def listed(names: Iterable[str]) -> str:
    return ", ".join(quoted([name]) for name in names)


def find(connection: Connection, parts: Iterable[str]) -> TableName | None:
    """The table or view that a name means, by the connection's search path if it has no schema."""
    found = queries.find(connection, name=quoted(parts))
    return TableName(*found) if found else None


def members(connection: Connection, names: Iterable[TableName]) -> list[Member]:
    rows = queries.members(connection, names=[quoted(name) for name in names])
    return [Member(TableName(schema, name), *rest) for schema, name, *rest in rows]


def describe(connection: Connection, name: TableName) -> Relation | None:
    if not (family := members(connection, [name])):
        return None
    oid = family[0].oid
    indexes = list(queries.unique_indexes(connection, oid=oid))
    return Relation(
        family,
        ancestors=queries.ancestors(connection, oid=oid),
        attributes={row[0]: Attribute(*row) for row in queries.attributes(connection, oid=oid)},
        unique=[frozenset(columns) for columns, _ in indexes],
        keys=[tuple(columns) for columns, not_null in indexes if not_null],
    )


def references(connection: Connection, parents: Iterable[Member]) -> list[Reference]:
    rows = queries.references(connection, oids=[parent.oid for parent in parents])
    return [Reference(TableName(*row[:2]), TableName(*row[2:4]), *row[4:]) for row in rows]


def sequences(connection: Connection, relation: Relation) -> list[Sequence]:
    rows = queries.sequences(connection, oid=relation.oid)
    return [Sequence(TableName(schema, name), column, *rest) for column, schema, name, *rest in rows]
