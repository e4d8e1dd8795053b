"""What the source held in one snapshot: each table's count, and every row's key and hash, kept on disk."""

import os
import pickle
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Event
from typing import IO

import psycopg
from psycopg.sql import SQL

from ops.migration.rows import Entry, Side, key_texts, open_side, queries, row_hash
from ops.migration.sessions import blamed_on
from schemas.errors import SetupError
from schemas.migration import Table

BATCH = 5000


@dataclass
class Digest:
    """The sum of rows' hashes: their order does not count, and a doubled row does."""

    total: int = 0

    def add(self, hashes: Iterable[str]) -> None:
        self.total += sum(int(found, 16) for found in hashes)

    def __str__(self) -> str:
        return f"{self.total % 2**256:064x}"


@dataclass
class Manifest:
    """`rows` is the server's own count. `extents` say where each batch of entries lies in the file."""

    table: Table
    file: IO[bytes]
    rows: int
    digest: Digest = field(default_factory=Digest)
    extents: list[tuple[int, int]] = field(default_factory=list)

    def append(self, entries: list[Entry]) -> None:
        self.digest.add(entry[0] for entry in entries)
        try:
            offset = self.file.tell()
            self.extents.append((self.file.write(pickle.dumps(entries)), offset))
            self.file.flush()
        except OSError as error:
            raise SetupError(f"Keys and hashes cannot be kept: {error}. Set TMPDIR to a folder with room.") from error

    def batch(self, extent: tuple[int, int]) -> list[Entry]:
        entries: list[Entry] = pickle.loads(os.pread(self.file.fileno(), *extent))
        return entries

    def batches(self) -> Iterator[list[Entry]]:
        return map(self.batch, self.extents)


@contextmanager
def snapshot_of(url: str, tables: list[Table]) -> Iterator[str]:
    """Names a snapshot that lasts as long as the block. Locks come first: a table rewritten later would look empty."""
    with open_side(url, "source") as source, source.connection.transaction():
        for table in tables:
            source.ask(SQL("SELECT FROM {} LIMIT 0").format(source.relation(table)))
        yield queries.export_snapshot(source.connection)


@contextmanager
def source_at(url: str, snapshot: str) -> Iterator[Side]:
    with open_side(url, "source") as source, source.connection.transaction():
        source.connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        source.connection.execute(SQL("SET TRANSACTION SNAPSHOT {}").format(snapshot))
        yield source


@contextmanager
def surveying(url: str, snapshot: str, tables: list[Table], file: IO[bytes]) -> Iterator[list[Future[Manifest]]]:
    """Makes the tables' manifests beside the block, on a connection that has no part in the copy."""
    abandoned = Event()
    with source_at(url, snapshot) as source, ThreadPoolExecutor(1) as surveyor:
        try:
            yield [surveyor.submit(_survey, source, table, file, abandoned) for table in tables]
        except BaseException:
            abandoned.set()
            surveyor.shutdown(wait=False, cancel_futures=True)
            with suppress(psycopg.Error):
                source.connection.cancel_safe(timeout=5)
            raise


def scan(side: Side, table: Table) -> Iterator[list[Entry]]:
    """The entries of all the rows that the migration is about, in batches."""
    query = SQL("SELECT {} FROM {}").format(SQL(", ").join([row_hash(table), *key_texts(table)]), side.selection(table))
    with blamed_on(side.name), side.connection.transaction(), side.connection.cursor("entries") as cursor:
        cursor.execute(query)
        while entries := cursor.fetchmany(BATCH):
            yield entries


def _survey(source: Side, table: Table, file: IO[bytes], abandoned: Event) -> Manifest:
    manifest = Manifest(table, file, source.count(table))
    for entries in scan(source, table):
        if abandoned.is_set():
            break
        manifest.append(entries)
    return manifest
