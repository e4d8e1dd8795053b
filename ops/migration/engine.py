"""The order of a migration: claim the destination, copy from one snapshot, verify, and only then delete.

No position is remembered between runs. A run that broke off is resumed by running it again, which copies what the
destination lacks and verifies everything.
"""

import importlib
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from threading import Thread
from typing import IO

import psycopg

from ops.migration.copying import copy_table
from ops.migration.deletion import Deletion, left_behind, refresh_estimate
from ops.migration.destination import create_tables, finish_tables
from ops.migration.manifests import Manifest, snapshot_of, source_at, surveying
from ops.migration.rows import Side, open_side, queries
from ops.migration.verification import Evidence, allow_for_earlier_deletion, examine
from schemas.errors import KvarnError, UnavailableError
from schemas.migration import Outcome, Plan, Request, Table, TableOutcome
from schemas.telling import Tell


def migrate(request: Request, plan: Plan, outcome: Outcome, progress: Tell) -> None:
    """Fills in `outcome` as it goes. Whatever stops the run, a fault of either server too, is `outcome.refused`."""
    outcome.tables = [TableOutcome(str(table.source)) for table in plan.tables]
    if stoppers := [objection.reason for objection in plan.objections if objection.stops_copy]:
        outcome.refused = " ".join(["Nothing was copied.", *stoppers])
        return
    try:
        faults = Migration(request, plan, outcome, progress).run()
    except KvarnError as error:
        faults = [str(error)]
    if faults:
        deleted = sum(table.deleted for table in outcome.tables)
        state = f"Deletion stopped after {deleted:,} rows." if deleted else "Nothing was deleted."
        outcome.refused = " ".join([*faults, state])


@dataclass(frozen=True)
class Migration:
    request: Request
    plan: Plan
    outcome: Outcome
    progress: Tell

    def run(self) -> list[str]:
        """Returns the reasons for a refusal."""
        with tempfile.TemporaryFile() as file, open_side(self.request.destination, "destination") as destination:
            self._claim(destination)
            _start_importing_checkpoint()
            with self._phase("copy"):
                create_tables(self.request, self.plan)
                manifests = self._copy(destination, file)
            with self._phase("finish"):
                finish_tables(self.request, self.plan)
            with self._phase("verify"):
                faults = self._verify(manifests)
            if self.request.delete_source:
                faults = [*(objection.reason for objection in self.plan.objections), *faults]
            if faults or not self.request.delete_source:
                return faults
            with self._phase("delete"):
                self._delete(destination, manifests)
        return []

    def _claim(self, destination: Side) -> None:
        for name in sorted(table.destination for table in self.plan.tables):
            try:
                queries.claim_table(destination.connection, table=str(name))
            except psycopg.errors.LockNotAvailable:
                raise UnavailableError(
                    f"Another migration into {name} is running. Run the command again when it has ended."
                ) from None

    def _copy(self, destination: Side, file: IO[bytes]) -> list[Manifest]:
        url, tables = self.request.source, self.plan.tables
        with (
            snapshot_of(url, tables) as snapshot,
            surveying(url, snapshot, tables, file) as manifests,
            source_at(url, snapshot) as source,
        ):
            for table, manifest in zip(tables, manifests, strict=True):
                self._copy_table(source, destination, table, manifest)
            return [manifest.result() for manifest in manifests]

    def _copy_table(self, source: Side, destination: Side, table: Table, manifest: Future[Manifest]) -> None:
        tally = self._tally(table)
        self.progress(f"Copying {table.source}")
        for rows in copy_table(source, destination, self.request.destination, table, manifest):
            tally.copied += rows
            self.progress(f"Copied {tally.copied:,} rows of {table.source}")
        tally.source_rows, tally.source_digest = manifest.result().rows, str(manifest.result().digest)

    def _verify(self, manifests: list[Manifest]) -> list[str]:
        url = self.request.destination
        with open_side(url, "destination") as first, open_side(url, "destination") as second:
            evidence = [self._examine([first, second], manifest) for manifest in manifests]
        from ops.migration.checkpoint import judge

        verdict = judge(evidence, self.request.expect_rows)
        self.outcome.checkpoint = verdict.result
        return verdict.faults

    def _examine(self, destinations: list[Side], manifest: Manifest) -> Evidence:
        self.progress(f"Verifying {manifest.table.source}")
        tally, evidence = self._tally(manifest.table), examine(destinations, manifest)
        tally.verified, tally.destination_digest = evidence.matching_rows, str(evidence.digest)
        if self.request.resumes_deletion:
            allow_for_earlier_deletion(destinations[0], evidence, tally.copied)
        return evidence

    def _delete(self, destination: Side, manifests: list[Manifest]) -> None:
        self.progress("Deleting verified rows from the source")
        with (
            open_side(self.request.destination, "destination") as flusher,
            open_side(self.request.source, "source") as source,
        ):
            for table, rows in Deletion(source, destination, flusher, self.plan).run(manifests):
                self._tally(table).deleted += rows
                self.progress(f"Deleted {self._tally(table).deleted:,} rows of {table.source}")
            for manifest, tally in zip(manifests, self.outcome.tables, strict=True):
                tally.left, tally.left_keys = left_behind(source, manifest, tally.deleted)
                refresh_estimate(source, manifest.table)

    def _tally(self, table: Table) -> TableOutcome:
        return self.outcome.tables[self.plan.tables.index(table)]

    @contextmanager
    def _phase(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.outcome.seconds[name] = round(time.perf_counter() - started, 3)


@cache
def _start_importing_checkpoint() -> None:
    Thread(target=_import_checkpoint).start()


def _import_checkpoint() -> None:
    """The copy gives up the interpreter at every read, and by default waits 5 ms for the import to hand it back."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(2e-5)
    try:
        importlib.import_module("ops.migration.checkpoint")
    finally:
        sys.setswitchinterval(interval)
