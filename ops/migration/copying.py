"""Streams the rows that the destination lacks, and commits them in pieces. It only ever adds rows."""

import select
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import chain, islice

from psycopg.sql import SQL, Composable, Identifier

from ops.migration.manifests import Manifest
from ops.migration.rows import VECTORS, Side, base_type, open_side, queries
from ops.migration.sessions import blamed_on
from schemas.migration import Table

BLOCK_BYTES = 2**17
BLOCKS_IN_PIECE = 256

# Types whose binary form is the same on every server. That of an enum, a composite or a regclass holds local ids.
PORTABLE = VECTORS | {
    *("boolean", "smallint", "integer", "bigint", "numeric", "real", "double precision", "uuid", "bytea"),
    *("text", "character varying", "character", "json", "jsonb", "tsvector"),
    *("date", "timestamp with time zone", "timestamp without time zone", "time without time zone"),
    *("text[]", "smallint[]", "integer[]", "bigint[]", "real[]", "double precision[]", "uuid[]", "bytea[]"),
}
BINARY_HEADER, BINARY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"


def copy_table(source: Side, destination: Side, url: str, table: Table, manifest: Future[Manifest]) -> Iterator[int]:
    """Yields the number of rows in each piece, once it is committed. `url` is the destination's."""
    with closing(_missing_rows(source, url, table, manifest)) as blocks, blamed_on("destination"):
        # Rows with no key could not be told from those of an earlier piece, and a row may refer to a later one.
        name = destination.relation(table).as_string()
        whole = not table.key or queries.refers_to_itself(destination.connection, table=name)
        for first in blocks:
            yield _write(destination, table, chain([first], islice(blocks, None if whole else BLOCKS_IN_PIECE - 1)))


def _missing_rows(source: Side, url: str, table: Table, manifest: Future[Manifest]) -> Generator[bytearray]:
    """A condition is evaluated once, for the manifest: one such as `at < now()` selects other rows the next time."""
    with open_side(url, "destination") as destination:
        empty = not destination.ask(SQL("SELECT FROM {} LIMIT 1").format(destination.relation(table)))
        if empty and not (table.key and table.where):
            yield from _read(source, table, source.selection(table))
        elif table.key:
            for entries in manifest.result().batches():
                query = SQL("SELECT wanted.place FROM {}").format(destination.lookup(table, entries))
                present = set() if empty else {place for (place,) in destination.ask(query)}
                if missing := [entry for place, entry in enumerate(entries, 1) if place not in present]:
                    yield from _read(source, table, source.lookup(table, missing))


def _read(source: Side, table: Table, rows: Composable) -> Iterator[bytearray]:
    """Blocks of whole rows, without the binary format's frame. The server sends a message for each row."""
    query = SQL("COPY (SELECT {} FROM {}) TO STDOUT {}").format(_columns(table, "moved"), rows, _format(table))
    header, trailer = _frame(table)
    with blamed_on("source"), source.connection.cursor().copy(query) as copy:
        block = bytearray(copy.read()[len(header) :])
        for row in copy:
            if len(block) >= BLOCK_BYTES:
                yield block
                block = bytearray()
            block += row
    if block := block.removesuffix(trailer):
        yield block


def _write(destination: Side, table: Table, blocks: Iterable[bytearray]) -> int:
    query = SQL("COPY {} ({}) FROM STDIN {}").format(destination.relation(table), _columns(table), _format(table))
    header, trailer = _frame(table)
    cursor, wire = destination.connection.cursor(), destination.connection.pgconn
    with cursor.copy(query) as copy:
        for block in chain[bytes | bytearray]([header], blocks, [trailer]):
            copy.write(block)
            while wire.flush():  # or libpq would buffer all that a slow destination has yet to take
                select.select([], [wire.socket], [], 0.1)
    return cursor.rowcount


def _columns(table: Table, *row: str) -> Composable:
    return SQL(", ").join(Identifier(*row, column.name) for column in table.columns if not column.generated)


def _is_binary(table: Table) -> bool:
    return all(
        column.source_type == column.destination_type and base_type(column.source_type) in PORTABLE
        for column in table.columns
        if not column.generated
    )


def _format(table: Table) -> Composable:
    return SQL("(FORMAT binary)" if _is_binary(table) else "")


def _frame(table: Table) -> tuple[bytes, bytes]:
    return (BINARY_HEADER, BINARY_TRAILER) if _is_binary(table) else (b"", b"")
