"""Stories: the articles that a new one is compared with, and where it is placed.

Every read has a limit, so none grows with the archive. Locks go in order: documents, work, the turn, tallies.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

import numpy as np
from pgvector import HalfVector

from schemas.results import Prepared
from schemas.stories import Article, Lead, Placement, Sample, Sketch
from store.database import Connection, copy_rows, named_sql

if TYPE_CHECKING:
    from schemas.stories import Halves, Hashes, Roles

queries = named_sql("stories")

LANGUAGE_SAMPLE, OUTLET_SAMPLE = 500, 30
SEARCH = {"reach": timedelta(days=4), "per_clue": 12, "most": 8}
HASH, HALF = "<i4", "<f2"

SKETCHES = {
    "document_id": "text",
    "number": "int8",
    "dated_at": "timestamptz",
    "recipe": "text",
    "language": "text",
    "outlet": "int4",
    "clues": "int4[]",
    "words": "bytea",
    "prominence": "bytea",
    "roles": "bytea",
    "meaning": "bytea",
}
STORY_ARTICLES = {"document_id": "text", "story_id": "int8", "dated_at": "timestamptz"}


def newcomers(connection: Connection, results: Mapping[str, Prepared]) -> list[Article]:
    """The articles among the results. Asked before their earlier revisions go, it knows the stories of those."""
    sketches = {id: prepared.sketch for id, prepared in results.items() if prepared.sketch}
    rows = queries.standings(connection, ids=list(sketches)) if sketches else ()
    return [
        Article(id, number, story, results[id].document.published_at or arrived_at, sketches[id])
        for id, number, story, arrived_at in rows
    ]


def keep_to_indexes(connection: Connection) -> None:
    """For the rest of the transaction. A plan made for a new store would go on reading whole tables as they grow."""
    queries.keep_to_indexes(connection)


def in_language(connection: Connection, own: Sequence[Article], language: str) -> Sample:
    return _sample(connection, queries.in_language.sql, own, language=language, most=LANGUAGE_SAMPLE)


def in_outlet(connection: Connection, own: Sequence[Article], outlet: int) -> Sample:
    return _sample(connection, queries.in_outlet.sql, own, outlet=outlet, most=OUTLET_SAMPLE)


def write_sketches(connection: Connection, clues: Mapping[Article, list[int]]) -> None:
    rows = (
        (a.id, a.number, a.dated_at, a.sketch.recipe, a.sketch.language, a.sketch.outlet, own, *_packed(a.sketch))
        for a, own in clues.items()
    )
    copy_rows(connection, "sketches", SKETCHES, rows)
    queries.index_clues(connection, numbers=[article.number for article in clues])


def take_turn(connection: Connection) -> None:
    """One transaction at a time places articles, so that each sees those of all the others."""
    queries.take_turn(connection)


def leads(connection: Connection, articles: Sequence[Article]) -> dict[int, list[Lead]]:
    found = defaultdict(list)
    for number, *lead in queries.leads(connection, numbers=[article.number for article in articles], **SEARCH):
        found[number].append(Lead(*lead))
    return found


def latest_articles(connection: Connection, stories: Iterable[int], recipe: str, most: int) -> list[Article]:
    """Of each story, oldest first. Those with another recipe's sketch cannot be compared, and are left out."""
    parameters = {"stories": list(stories), "recipe": recipe, "most": most}
    return [
        Article(id, number, story, dated_at, Sketch(recipe, title, language, outlet, *_unpacked(*packed)))
        for id, number, story, dated_at, title, language, outlet, *packed in connection.execute(
            queries.latest_articles.sql, parameters, binary=True
        )
    ]


def write_placement(connection: Connection, articles: Sequence[Article], placement: Placement) -> None:
    for gone, kept in placement.merges.items():
        queries.merge(connection, gone=gone, kept=kept)
    rows = ((article.id, placement.stories[article.number], article.dated_at) for article in articles)
    copy_rows(connection, "story_articles", STORY_ARTICLES, rows)


def _sample(connection: Connection, query: str, own: Sequence[Article], **parameters: object) -> Sample:
    [(articles, words)] = connection.execute(query, parameters | {"own": [a.number for a in own]}, binary=True)
    return Sample(articles, np.frombuffer(words, HASH))


def _packed(sketch: Sketch) -> tuple[bytes, ...]:
    words, prominence = sketch.words.astype(HASH), sketch.prominence.astype(HALF)
    return words.tobytes(), prominence.tobytes(), sketch.roles.tobytes(), HalfVector(sketch.meaning).to_binary()


def _unpacked(
    words: bytes, prominence: bytes, roles: bytes, meaning: bytes
) -> tuple["Hashes", "Halves", "Roles", "Halves"]:
    vector = HalfVector.from_binary(meaning).to_numpy()
    return np.frombuffer(words, HASH), np.frombuffer(prominence, HALF), np.frombuffer(roles, np.uint8), vector
