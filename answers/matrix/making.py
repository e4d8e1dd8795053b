"""Builds a pack's matrix from the store: the requirements, their synthesis, and which readers read what."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from jobs.tenders.amendments import recognise
from jobs.tenders.synthesis import synthesise
from schemas.errors import NotFoundError
from schemas.tenders import Change, Contribution, Decision, FileCoverage, Matrix, PackClause, Unread
from store import editions, packs
from store.database import Connection, snapshot
from store.decisions import decisions


def make_matrix(connection: Connection, pack: str, read_back: Callable[[Connection], None] | None = None) -> Matrix:
    """`read_back` takes in the team's edits. The ids are issued first, so that a new store knows a workbook's rows."""
    require_pack(connection, pack)
    editions.issue(connection, pack, recognise)
    if read_back:
        read_back(connection)
    with snapshot(connection):
        stored = read_stored(connection, pack)
    return stored.joined()


@dataclass(frozen=True)
class Stored:
    """What a matrix is made from. Joining it takes a while, and needs no transaction."""

    pack: str
    clauses: list[PackClause]
    unread: list[Unread]
    files: list[FileCoverage]
    changes: list[Change]
    decisions: dict[str, Decision]

    def joined(self) -> Matrix:
        found = [clause for clause in self.clauses if clause.found_by]
        synthesis = synthesise(self.clauses, {file.file: file.type for file in self.files})
        return Matrix(
            self.pack, found, self.unread, self.files, _contributions(found), self.changes, synthesis, self.decisions
        )


def read_stored(connection: Connection, pack: str) -> Stored:
    clauses, files = packs.clauses_of(connection, pack), packs.coverage(connection, pack)
    unread, changes = packs.unread(connection, pack), editions.changes(connection, pack)
    return Stored(pack, clauses, unread, files, changes, decisions(connection, pack))


def require_pack(connection: Connection, pack: str) -> None:
    if pack not in (names := packs.pack_names(connection)):
        known = f"The packs are: {', '.join(names[:30])}." if names else "Give its files first."
        raise NotFoundError(f"No pack is called {pack}. {known}")


def _contributions(requirements: Sequence[PackClause]) -> list[Contribution]:
    found = Counter(reader for requirement in requirements for reader in requirement.found_by)
    alone = Counter(requirement.found_by[0] for requirement in requirements if len(requirement.found_by) == 1)
    return [Contribution(reader, count, alone[reader]) for reader, count in sorted(found.items())]
