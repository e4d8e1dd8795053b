"""What the news is ranked by, and the documents that a chat quotes."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schemas.keywords import Article
from store.database import Connection, named_sql

queries = named_sql("news")

MOST_ARTICLES = 50_000
MOST_OF_A_STORY = 20
FACTS = np.dtype(
    [
        ("story", ">i8"),
        ("number", ">i8"),  # in the text index
        ("time", ">f8"),
        ("outlet", ">i4"),
        ("words", ">i4"),
        ("in_language", "?"),
        ("has_meaning", "?"),
    ]
)
HEADER = 2  # halves, before those of a vector


class Articles(NamedTuple):
    """`meanings` has a row for each of the `facts` that has one."""

    facts: NDArray[np.void]
    meanings: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Report(Article):
    """A document of any kind, with the beginning of its text. Only an article has `dated_at`."""

    dated_at: datetime | None
    outlet: str | None
    is_teaser: bool
    speaker: str
    party: str

    def day_in(self, zone: tzinfo | None) -> date | None:
        return self.dated_at.astimezone(zone).date() if self.dated_at else self.published_on


def articles_between(
    connection: Connection, since: datetime, until: datetime, language: str, recipe: str | None
) -> Articles:
    """The latest ones, if there are too many. Only sketches of this recipe give a meaning."""
    values = {"since": since, "until": until, "language": language, "recipe": recipe, "most": MOST_ARTICLES}
    [(packed, vectors)] = connection.execute(queries.period.sql, values, binary=True)
    facts = np.frombuffer(packed or b"", FACTS)
    halves = np.frombuffer(vectors or b"", ">f2").reshape(max(1, facts["has_meaning"].sum()), -1)
    return Articles(facts, halves[:, HEADER:].astype(np.float32))


def members(connection: Connection, stories: list[int], since: datetime, until: datetime) -> dict[int, list[str]]:
    return dict(queries.members(connection, stories=stories, since=since, until=until, most=MOST_OF_A_STORY))


def stories_of(connection: Connection, ids: Collection[str]) -> list[int]:
    return [story for (story,) in queries.stories_of(connection, ids=list(ids))]


def reports(connection: Connection, ids: Collection[str], kinds: Collection[str], characters: int) -> dict[str, Report]:
    """Those that are still there, and of these kinds."""
    rows = queries.reports(connection, ids=list(ids), kinds=list(map(str, kinds)), characters=characters)
    return {row[0]: Report(*row) for row in rows}
