"""How a row is named and hashed, so that two servers agree on both whatever their settings, encodings and versions."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from psycopg.sql import SQL, Composable, Identifier
from psycopg.sql import Literal as Value

from ops.migration.catalog import statements_beside
from ops.migration.sessions import blamed_on, session
from schemas.migration import Column, Table
from store.database import Connection

LOCK_WAIT = "10s"  # no server sees a deadlock that runs through both sides, so every wait has an end
KEYS_SHOWN = 10

NUMBERS = {"smallint", "integer", "bigint", "numeric", "real", "double precision"}
MOMENTS = {"date", "timestamp without time zone", "timestamp with time zone"}
VECTORS = {"vector", "halfvec"}

queries = statements_beside(__file__)

Entry = tuple[str, ...]
"""A row's hash, and then its key's columns as text."""


@dataclass(frozen=True)
class Side:
    """A connection to one end of the migration. In the SQL that it builds, the table's row is `moved`."""

    name: Literal["source", "destination"]
    connection: Connection

    def ask(self, query: Composable) -> list[tuple[Any, ...]]:
        with blamed_on(self.name):
            return self.connection.execute(query.as_bytes(self.connection)).fetchall()

    def relation(self, table: Table) -> Identifier:
        return Identifier(*(table.source if self.name == "source" else table.destination))

    def selection(self, table: Table) -> Composable:
        """The rows that the migration is about."""
        return SQL("(SELECT * FROM {} WHERE {}) AS moved").format(self.relation(table), condition(table))

    def count(self, table: Table) -> int:
        return int(self.ask(SQL("SELECT count(*) FROM {}").format(self.selection(table)))[0][0])

    def lookup(self, table: Table, entries: Sequence[Entry]) -> Composable:
        """The rows that have these entries' keys, each with its entry's `wanted.place`, counted from one."""
        return SQL("{} JOIN {} AS moved ON {}").format(wanted(entries), self.relation(table), self.same_key(table))

    def same_key(self, table: Table) -> Composable:
        types = {c.name: c.source_type if self.name == "source" else c.destination_type for c in table.columns}
        return SQL(" AND ").join(
            SQL("{} = (wanted.entry ->> {})::{}").format(Identifier("moved", name), place, SQL(types[name]))
            for place, name in enumerate(table.key, 1)
        )

    def hashes(self, table: Table, entries: Sequence[Entry], lock: str = "") -> list[tuple[Entry, str]]:
        """Each entry whose key is here, with the hash that the row has here."""
        query = SQL("SELECT wanted.place, {} FROM {} {}").format(
            row_hash(table), self.lookup(table, entries), SQL(lock)
        )
        return [(entries[place - 1], found) for place, found in self.ask(query)]


@contextmanager
def open_side(url: str, name: Literal["source", "destination"]) -> Iterator[Side]:
    with session(url, name) as connection:
        connection.prepare_threshold = None  # or psycopg keeps the last hundred queries, each with a batch of keys
        queries.limit_lock_waits(connection, wait=LOCK_WAIT)
        yield Side(name, connection)


def unchanged_among(found: list[tuple[Entry, str]]) -> set[Entry]:
    return {entry for entry, its_hash in found if its_hash == entry[0]}


def condition(table: Table) -> Composable:
    return SQL("({})").format(SQL(table.where or "true"))


def wanted(entries: Sequence[Entry]) -> Composable:
    listed = Value(json.dumps(entries, ensure_ascii=False))
    return SQL("jsonb_array_elements({}) WITH ORDINALITY AS wanted (entry, place)").format(listed)


def key_texts(table: Table, row: str = "moved") -> list[Composable]:
    return [SQL("concat({})").format(Identifier(row, name)) for name in table.key]


def shown_key(table: Table, key: Sequence[str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in zip(table.key, key, strict=True))


def row_hash(table: Table) -> Composable:
    """An array's binary form gives every value its length and marks NULL, so no two rows have the same bytes."""
    values = SQL(", ").join(map(_canonical_bytes, table.columns))
    return SQL("encode(sha256(array_send(ARRAY[{}]::bytea[])), 'hex')").format(values)


def base_type(name: str) -> str:
    """`public.vector(384)` is a `vector`."""
    return re.sub(r"\(.*?\)", "", name).rpartition(".")[2]


def _canonical_bytes(column: Column) -> Composable:
    """`concat` prints a value as COPY does, where a cast may not, and `textsend` gives that in UTF-8."""
    types = {base_type(column.source_type), base_type(column.destination_type)}
    if types == {"bytea"}:
        form = "{0}"
    elif types <= VECTORS:
        form = "array_send({0}::real[])"
    else:
        text = "concat({0})" if column.source_type == column.destination_type else _common_text(types)
        form = f"CASE num_nulls({{0}}) WHEN 0 THEN textsend({text}) END"
    return SQL(form).format(Identifier("moved", column.name))


def _common_text(types: set[str]) -> str:
    """One spelling for a value that two types print differently. None of these rounds or cuts it."""
    if types <= NUMBERS:
        return "trim_scale({0}::text::numeric)::text"
    if types <= MOMENTS:
        return "{0}::timestamptz::text"
    if types <= {f"{number}[]" for number in NUMBERS}:
        return "concat(array_dims({0}), ARRAY(SELECT trim_scale(unnest({0})::text::numeric)))"
    if types == {"json", "jsonb"}:
        return "{0}::jsonb::text"
    return "{0}::text" if types == {"character"} else "concat({0})"
