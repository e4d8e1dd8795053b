"""Deletes verified rows from the source, a batch at a time. A crash between any two steps leaves each row somewhere.

1. The destination locks the batch's rows, and must still have every one with its verified hash.
2. The destination writes its log to disk, so that those rows outlive a crash however they were committed.
3. The source locks the table against changes of its definition, and the objections are asked for again.
4. The source deletes the rows that still have their verified hash, and that no remaining row refers to.
5. The destination shows that it still holds its locks, the source commits, and only then are they released.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from psycopg.sql import NULL, SQL, Composable, Identifier

from ops.migration import catalog
from ops.migration.manifests import Manifest
from ops.migration.objections import objections_to_deleting
from ops.migration.rows import (
    KEYS_SHOWN,
    Entry,
    Side,
    condition,
    key_texts,
    queries,
    row_hash,
    shown_key,
    unchanged_among,
    wanted,
)
from ops.migration.sessions import blamed_on
from schemas.errors import SetupError
from schemas.migration import Plan, Table

Key = tuple[str, ...]


@dataclass(frozen=True)
class Deletion:
    """`flusher` is a second connection to the destination, which commits while the first holds its locks."""

    source: Side
    destination: Side
    flusher: Side
    plan: Plan

    def run(self, manifests: list[Manifest]) -> Iterator[tuple[Table, int]]:
        """Yields each committed batch's count. Rows that others referred to are tried again while any rows go."""
        pending = [(manifest, extent) for manifest in manifests for extent in manifest.extents][::-1]
        while pending:
            held_back, progressed = [], False
            for manifest, extent in pending:
                deleted, referred_to = self._delete_batch(manifest.table, manifest.batch(extent))
                yield manifest.table, deleted
                progressed |= deleted > 0
                if referred_to:
                    held_back.append((manifest, extent))
            pending = held_back if progressed else []

    def _delete_batch(self, table: Table, entries: list[Entry]) -> tuple[int, int]:
        with blamed_on("destination"), self.destination.connection.transaction():
            self._hold_at_destination(table, entries)
            queries.flush_log(self.flusher.connection)
            with blamed_on("source"), self.source.connection.transaction():
                self._ask_objections(table)
                referred_to = self._referred_to(table, entries)
                deleted = self._delete(table, [entry for entry in entries if entry[1:] not in referred_to])
                self.destination.ask(SQL("SELECT"))
        return deleted, len(referred_to)

    def _hold_at_destination(self, table: Table, entries: list[Entry]) -> None:
        found = self.destination.hashes(table, entries, "FOR SHARE OF moved")
        if lost := set(entries) - unchanged_among(found):
            keys = "; ".join(shown_key(table, entry[1:]) for entry in sorted(lost)[:KEYS_SHOWN])
            raise SetupError(
                f"Verified rows of {table.destination} have since changed at the destination, or gone from it: {keys}. "
                "Find out why, and run the command again."
            )

    def _ask_objections(self, table: Table) -> None:
        """Of the definitions only: a search for children of all the rows would read whole tables for every batch."""
        source, no_rows = self.source.connection, replace(table, where="false")
        source.execute(SQL("LOCK {} IN ROW EXCLUSIVE MODE").format(self.source.relation(table)))
        if objections := objections_to_deleting(source, self.destination.connection, no_rows, self.plan):
            raise SetupError(" ".join(objection.reason for objection in objections))

    def _referred_to(self, table: Table, entries: list[Entry]) -> set[Key]:
        """The rows whose deletion would fail on, or cascade to, a row that stays. Locked, they get no new children."""
        family = catalog.members(self.source.connection, [table.source])
        if not (references := catalog.references(self.source.connection, family)):
            return set()
        unchanged = {entry[1:] for entry in unchanged_among(self.source.hashes(table, entries, "FOR UPDATE OF moved"))}
        parents: defaultdict[Key, list[Key]] = defaultdict(list)
        for reference in references:
            for place, child in self.source.ask(self._children(table, entries, reference)):
                parents[tuple(child or ())].append(entries[place - 1][1:])
        staying, referred_to = list(parents.keys() - unchanged), set[Key]()
        while staying:
            kept = parents.pop(staying.pop(), [])
            referred_to.update(kept)
            staying += kept
        return referred_to

    def _children(self, table: Table, entries: list[Entry], reference: catalog.Reference) -> Composable:
        """A child in the same table comes with its key, since it may go in the same batch."""
        key = SQL("ARRAY[{}]").format(SQL(", ").join(key_texts(table, "child")))
        refers = SQL(" AND ").join(
            SQL("{} = {}").format(Identifier("child", referring), Identifier("moved", referred))
            for referring, referred in zip(reference.child_columns, reference.parent_columns, strict=True)
        )
        return SQL("SELECT DISTINCT wanted.place, {} FROM {} JOIN {} AS child ON {}").format(
            key if reference.child == table.source else NULL,
            self.source.lookup(table, entries),
            Identifier(*reference.child),
            refers,
        )

    def _delete(self, table: Table, entries: list[Entry]) -> int:
        query = SQL("DELETE FROM {} AS moved USING {} WHERE {} AND {} = wanted.entry ->> 0").format(
            self.source.relation(table), wanted(entries), self.source.same_key(table), row_hash(table)
        )
        return self.source.connection.execute(query).rowcount


def left_behind(source: Side, manifest: Manifest, deleted: int) -> tuple[int, list[str]]:
    """How many rows stay, and some of their keys: those selected now, and verified ones that no longer are."""
    table = manifest.table
    key = SQL(", ").join(key_texts(table))
    left = source.count(table)
    keys = source.ask(SQL("SELECT {} FROM {} LIMIT {}").format(key, source.selection(table), KEYS_SHOWN))
    if table.where and deleted < manifest.rows:
        for entries in manifest.batches():
            query = SQL(
                "SELECT {} FROM {} JOIN (SELECT * FROM {} WHERE {} IS NOT TRUE) AS moved ON {}",
            ).format(key, wanted(entries), source.relation(table), condition(table), source.same_key(table))
            unselected = source.ask(query)
            left, keys = left + len(unselected), (keys + unselected)[:KEYS_SHOWN]
    return left, [shown_key(table, values) for values in keys]


def refresh_estimate(source: Side, table: Table) -> None:
    """Or the next run would find the rows written since implausibly few. Postgres skips a table of another owner."""
    source.connection.execute(SQL("ANALYZE (SKIP_LOCKED) {}").format(source.relation(table)))
