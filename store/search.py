"""The questions that a search puts to the store. A document goes by its number in the text index."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np
import psycopg
from numpy.typing import NDArray

from schemas.kinds import Kind
from store import indexing
from store.database import Connection, named_sql, snapshot
from store.vectors import hold_sets

queries = named_sql("search")

PASSAGES_FOR_A_DOCUMENT = 2
MOST_ROUNDS = 20
MOST_SCANNED = 20_000  # passages: as far as pgvector follows its index

Phrase = Sequence[frozenset[str]]  # the keys that each word may have


@dataclass(frozen=True)
class Scope:
    """Which documents may be found. One holds a phrase from each list in `required`, and none of `excluded`."""

    kinds: list[str] = field(default_factory=list)
    since: date | None = None
    until: date | None = None
    parties: list[str] = field(default_factory=list)
    speakers: list[str] = field(default_factory=list)
    required: list[list[Phrase]] = field(default_factory=list)
    excluded: list[Phrase] = field(default_factory=list)

    def filters_only(self) -> "Scope":
        return replace(self, required=[], excluded=[])

    def __bool__(self) -> bool:
        return any(vars(self).values())


class Passage(NamedTuple):
    start: int
    end: int
    similarity: float


class Found(NamedTuple):
    document_id: str
    kind: Kind
    title: str | None
    text: str
    language: str
    published_on: date | None
    speakers: list[str]
    parties: list[str]
    url: str | None
    passages: list[Passage]


@contextmanager
def searching(connection: Connection) -> Iterator[None]:
    """All of one search sees the store at one moment, and one set of vectors."""
    with snapshot(connection):
        hold_sets(connection)
        queries.prefer_indexes(connection)
        yield


def literal(vector: NDArray[np.float32]) -> str:
    """As halfvec reads it, with no more digits than that keeps."""
    return str(vector.astype(float).round(6).tolist())


def labels(connection: Connection, field: Literal["speaker", "party"], kinds: Collection[Kind]) -> list[str]:
    """Those that documents of these kinds have. No kinds means all."""
    return [value for (value,) in queries.labels(connection, field=field, kinds=list(map(str, kinds)))]


def names_of_persons(connection: Connection, names: list[str], person_ids: list[str]) -> list[str]:
    """Every name of the persons who have one of these names or ids."""
    return [name for (name,) in queries.names_of_persons(connection, names=names, person_ids=person_ids)]


def members(connection: Connection, scope: Scope, limit: int | None) -> list[int]:
    return [number for (number,) in _within(connection, scope, queries.members.sql, limit=limit)]


def first_members(connection: Connection, scope: Scope, numbers: list[int], limit: int) -> list[int]:
    """The first of these documents that are in scope."""
    rows = _within(connection, scope, queries.first_members.sql, numbers=_array(numbers), limit=limit)
    return [number for (number,) in rows]


def counts(connection: Connection, scope: Scope, numbers: list[int]) -> dict[str, dict[str, int]]:
    """By kind, year, party and speaker: how many of these documents are in scope and have each value."""
    queries.allow_scans(connection)
    counted = defaultdict[str, dict[str, int]](dict)
    for facet, value, count in _within(connection, scope, queries.counts.sql, numbers=_array(numbers)):
        counted[facet][value] = count
    return counted


def nearest(connection: Connection, scope: Scope, vector: str, wanted: int) -> dict[int, float]:
    """The documents of the nearest passages by HNSW, with their cosines: at least `wanted`, unless the index gives out.

    Each round passes over the documents found so far, since one long document can own all the nearest passages.
    """
    if indexing.owed(connection):
        return _nearest_by_scan(connection, scope, vector, wanted)
    found: dict[int, float] = {}
    ids: list[str] = []
    limit = wanted * PASSAGES_FOR_A_DOCUMENT
    for _ in range(MOST_ROUNDS):
        known = {"found": ids, "unscoped": not scope}
        rows = _within(connection, scope, queries.nearest_passages.sql, vector=vector, limit=limit, **known).fetchall()
        found |= {number: cosine for number, _, cosine, _ in rows if number}
        ids += [document_id for _, document_id, _, _ in rows]
        if len(found) >= wanted or sum(passages for *_, passages in rows) < limit:
            break
    return found


def similarities(connection: Connection, numbers: list[int], vector: str) -> dict[int, float]:
    """The exact cosine of each document's nearest passage."""
    return dict(queries.similarities(connection, numbers=_array(numbers), vector=vector))


def found_documents(connection: Connection, numbers: list[int], vector: str | None) -> dict[int, Found]:
    rows = queries.found_documents(connection, numbers=_array(numbers), vector=vector)
    return {number: Found._make([*about, [Passage(*p) for p in passages or []]]) for number, *about, passages in rows}


def _nearest_by_scan(connection: Connection, scope: Scope, vector: str, wanted: int) -> dict[int, float]:
    """One pass over the vectors, while a backfill has done away with their index."""
    queries.scan_in_parallel(connection, allowed=True)
    rows = _within(connection, scope, queries.nearest_by_scan.sql, vector=vector, passages=MOST_SCANNED, limit=wanted)
    queries.scan_in_parallel(connection, allowed=False)
    return dict(rows.fetchall())


def _within(connection: Connection, scope: Scope, statement: str, **values: object) -> psycopg.Cursor[tuple[Any, ...]]:
    """Runs a statement with the scope's conditions in place of {scope}, planned anew for their values."""
    used = vars(scope) | {"days": scope.since or scope.until}
    names = ("kinds", "days", "parties", "speakers", "required", "excluded")
    conditions = [getattr(queries, f"by_{name}").sql for name in names if used[name]]
    values |= vars(scope) | {
        "since": scope.since or date.min,
        "until": scope.until or date.max,
        "required": list(map(_pattern, scope.required)),
        "excluded": _pattern(scope.excluded),
    }
    statement = statement.format(scope=" AND ".join(conditions) or "true")
    return connection.execute(statement, values, prepare=False if conditions else None)


def _array(numbers: list[int]) -> str:
    """Ten times as quick as psycopg's way with a list."""
    return f"{{{str(numbers)[1:-1]}}}"


def _pattern(phrases: list[Phrase]) -> str:
    """A regular expression for any of the phrases."""
    return "|".join(f" {' '.join(map(_any_of, phrase))} " for phrase in phrases)


def _any_of(keys: frozenset[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(keys)))})"
