"""The pack's last join: its files' requirements, what they say together, and the proof of who read what."""

from collections import Counter
from collections.abc import Callable, Sequence

from jobs.tenders.amendments import recognise
from jobs.tenders.synthesis import synthesise
from schemas.errors import BadInputError
from schemas.tenders import Contribution, Matrix, PackClause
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
        clauses, files = packs.clauses_of(connection, pack), packs.coverage(connection, pack)
        unread, changes = packs.unread(connection, pack), editions.changes(connection, pack)
        decided = decisions(connection, pack)
    requirements = [clause for clause in clauses if clause.found_by]
    synthesis = synthesise(clauses, {file.file: file.type for file in files})
    return Matrix(pack, requirements, unread, files, _contributions(requirements), changes, synthesis, decided)


def require_pack(connection: Connection, pack: str) -> None:
    if pack not in (names := packs.pack_names(connection)):
        known = f"The packs are: {', '.join(names[:30])}." if names else "Give the path of its files."
        raise BadInputError(f"No pack is called {pack}. {known}")


def _contributions(requirements: Sequence[PackClause]) -> list[Contribution]:
    found = Counter(reader for requirement in requirements for reader in requirement.found_by)
    alone = Counter(requirement.found_by[0] for requirement in requirements if len(requirement.found_by) == 1)
    return [Contribution(reader, count, alone[reader]) for reader, count in sorted(found.items())]
