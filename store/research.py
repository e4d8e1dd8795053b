"""What the research tools ask beyond search, documents and debates."""

from collections.abc import Sequence
from typing import NamedTuple

from store.database import Connection, named_sql

queries = named_sql("research")


class Filters(NamedTuple):
    """A requirement must hold all the words, and have any one value of each list that is not empty."""

    pack: str
    words: list[str]
    categories: Sequence[str]
    strengths: Sequence[str]
    phases: Sequence[str]
    file: str


class Row(NamedTuple):
    id: str
    document_id: str
    file: str
    page: int | None
    section: str
    number: str | None
    lead_in: str | None
    start_offset: int
    text: str
    category: str
    strength: str
    phase: str


def passing(connection: Connection, filters: Filters, offset: int, limit: int) -> tuple[int, list[Row]]:
    """How many requirements pass, and some of them in reading order."""
    rows = list(queries.requirements(connection, **filters._asdict(), offset=offset, limit=limit))
    if offset and not rows:
        return passing(connection, filters, 0, 1)[0], []
    return rows[0][0] if rows else 0, [Row(*row) for _, *row in rows]


def categories(connection: Connection, pack: str) -> list[str]:
    return [name for (name,) in queries.categories(connection, pack=pack)]


def page_at(connection: Connection, document_id: str, offset: int) -> int | None:
    page: int | None = queries.page_at(connection, id=document_id, offset=offset)
    return page


def speeches_before(connection: Connection, document_id: str) -> int | None:
    """In its debate. None where the id is no speech's."""
    count: int | None = queries.speeches_before(connection, id=document_id)
    return count
