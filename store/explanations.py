"""The explanations that have been written. A trigger drops one with any article whose words it may hold."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from pydantic import TypeAdapter

from schemas.keywords import Article, Explanation
from store.database import Connection, named_sql
from store.keywords import Subject

queries = named_sql("explanations")

EXPLANATION = TypeAdapter(Explanation)


class Kept(NamedTuple):
    recipe: str
    explanation: Explanation


def kept(connection: Connection, subject: Subject) -> Kept | None:
    """The one that was written from the articles as they are now."""
    if not (row := queries.kept(connection, key=subject.key, basis=subject.basis)):
        return None
    return Kept(row[0], replace(EXPLANATION.validate_python(row[1]), kept=True))


@contextmanager
def turn_to_write(connection: Connection, key: str, seconds: float) -> Iterator[bool]:
    """One writer at a time for each keyword. False if the turn has not come within these seconds."""
    deadline = time.monotonic() + seconds
    while not (taken := queries.take_turn(connection, key=key)) and time.monotonic() < deadline:
        time.sleep(0.05)
    try:
        yield taken
    finally:
        if taken:
            queries.end_turn(connection, key=key)


@contextmanager
def holding(connection: Connection, sources: Sequence[Article]) -> Iterator[bool]:
    """A transaction in which these articles stay as they were read. False if one has changed already."""
    ids, revisions = [article.document_id for article in sources], [article.revision for article in sources]
    with connection.transaction():
        yield len(list(queries.hold_sources(connection, ids=ids, revisions=revisions))) == len(ids)


def keep(connection: Connection, subject: Subject, recipe: str, explanation: Explanation, sources: list[str]) -> None:
    """Within `holding`."""
    written = EXPLANATION.dump_json(explanation).decode()
    queries.keep(connection, key=subject.key, basis=subject.basis, recipe=recipe, sources=sources, explanation=written)
