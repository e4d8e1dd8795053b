"""A tender pack as it stands: its clauses, who has read them, and what no one has."""

from collections import defaultdict
from typing import Any, NamedTuple
from uuid import UUID

from more_itertools import chunked

from schemas.papers import Box, Cell
from schemas.tenders import (
    Amount,
    Date,
    FileCoverage,
    FileType,
    PackClause,
    PackState,
    PageCoverage,
    Phase,
    Strength,
    Unread,
)
from store import ledger
from store.database import Connection, named_sql

queries = named_sql("packs")


class Original(NamedTuple):
    document_id: str
    sha256: bytes
    pages: int


def pack_names(connection: Connection) -> list[str]:
    return [name for (name,) in queries.names(connection)]


def take_turn(connection: Connection, pack: str) -> None:
    """Waits until no other command has its turn at the pack. The turn lasts as long as the connection."""
    queries.take_turn(connection, pack=pack)


def try_turn(connection: Connection, pack: str) -> bool:
    """This turn lasts as long as the transaction."""
    return bool(queries.try_turn(connection, pack=pack))


def state_of(connection: Connection, pack: str) -> PackState:
    files, reading, awaited, requirements = queries.progress(connection, pack=pack)
    if not reading + awaited:
        reading = files_under_way(connection, pack)  # the manifest
    missing = unread(connection, pack)
    return PackState(pack, files, reading, awaited, requirements, not missing, missing)


def stamp(connection: Connection, pack: str) -> str | None:
    """Differs whenever the pack's clauses, files or amendments do."""
    return queries.stamp(connection, pack=pack)  # type: ignore[no-any-return]


def files_under_way(connection: Connection, pack: str) -> int:
    return int(queries.under_way(connection, pack=pack))


def retry_earlier_failures(connection: Connection, pack: str, run: UUID) -> None:
    """The run takes the work over, so that what it costs is counted there."""
    ledger.retry(connection, pack=pack, run=run)


def clauses_of(connection: Connection, pack: str) -> list[PackClause]:
    """By file and position, without their boxes."""
    return [_clause(*row) for row in queries.clauses(connection, pack=pack)]


def printed_requirements(connection: Connection, document_id: str) -> list[PackClause]:
    """With their boxes, so those of a PDF."""
    return [_clause(*row) for row in queries.printed(connection, id=document_id)]


def clauses_around(connection: Connection, clause: PackClause, reach: int) -> list[PackClause]:
    rows = queries.around(connection, id=clause.document_id, position=clause.position, reach=reach)
    return [_clause(*row) for row in rows]


def boxes_on(connection: Connection, document_id: str, page: int) -> dict[int, list[Box]]:
    """Those of the requirements, by position."""
    rows = queries.boxes(connection, id=document_id, page=page)
    return {position: [box for box in _boxes(edges) if box.page == page] for position, edges in rows}


def _clause(*row: Any) -> PackClause:
    *place, strength, phase, amounts, dates, found_by, method, paragraph, is_heading, cell, boxes = row
    return PackClause(  # type: ignore[call-arg]
        *place,
        Strength(strength),
        Phase(phase),
        tuple(Amount(**amount) for amount in amounts),
        tuple(Date(**date) for date in dates),
        tuple(found_by),
        method,
        paragraph,
        is_heading,
        cell and Cell(*cell),
        _boxes(boxes or []),
    )


def _boxes(numbers: list[float]) -> tuple[Box, ...]:
    return tuple(Box(int(page), *edges) for page, *edges in chunked(numbers, len(Box._fields)))


def pdf_original(connection: Connection, pack: str, file: str) -> Original | None:
    row = queries.original(connection, pack=pack, file=file)
    return Original(*row) if row else None


def pdf_originals(connection: Connection, pack: str) -> list[tuple[str, str, bytes]]:
    """The id, name and hash of each PDF that has a requirement."""
    return list(queries.pdf_originals(connection, pack=pack))


def coverage(connection: Connection, pack: str) -> list[FileCoverage]:
    """Every page has a line. One with no clause has had no reader."""
    counted = defaultdict[str, dict[int | None, list[int]]](dict)
    for id, page, *counts in queries.pages(connection, pack=pack):
        counted[id][page] = counts
    files = []
    for id, file, type, pages, scanned, readers in queries.papers(connection, pack=pack):
        lines = []
        for page in dict.fromkeys([*range(1, (pages or 0) + 1), *counted[id]]):
            clauses, requirements, replicas = counted[id].get(page, (0, 0, 0))
            lines.append(
                PageCoverage(page, clauses, requirements, readers if clauses else 0, replicas, page in scanned)
            )
        files.append(FileCoverage(file, id, FileType(type), lines))
    return files


def unread(connection: Connection, pack: str) -> list[Unread]:
    return [Unread(*row) for row in queries.unread(connection, pack=pack)]
