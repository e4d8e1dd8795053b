"""A tender pack as it stands: its clauses, who has read them, and what no one has."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from more_itertools import chunked

from schemas.ledger import PREPARE
from schemas.papers import Box, Cell
from schemas.tenders import Amount, Date, FileCoverage, FileType, PackClause, PageCoverage, Phase, Strength, Unread
from store import ledger
from store.database import Connection, named_sql

queries = named_sql("packs")


def pack_names(connection: Connection) -> list[str]:
    return [name for (name,) in queries.names(connection)]


def take_turn(connection: Connection, pack: str) -> None:
    """Waits until no other command has its turn at the pack. The turn lasts as long as the connection."""
    queries.take_turn(connection, pack=pack)


def files_under_way(connection: Connection, pack: str) -> int:
    return int(queries.under_way(connection, pack=pack))


def retry_earlier_failures(connection: Connection, pack: str, run: UUID) -> None:
    """The run takes the work over, so that what it costs is counted there."""
    queries.retry(connection, pack=pack, run=run)
    ledger.announce(connection, PREPARE)


def clauses_of(connection: Connection, pack: str) -> list[PackClause]:
    """By file and position, without their boxes."""
    return [_clause(*row) for row in queries.clauses(connection, pack=pack)]


def printed_requirements(connection: Connection, document_id: str) -> list[PackClause]:
    """With their boxes, so those of a PDF."""
    return [_clause(*row) for row in queries.printed(connection, id=document_id)]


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
        tuple(Box(int(page), *edges) for page, *edges in chunked(boxes or (), len(Box._fields))),
    )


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
