"""Counts of all the documents that hold a query's words. Meaning has no edge to count within, so it plays no part."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from answers.bm25 import score_words
from answers.query import Query, parse
from answers.scope import scope_of
from jobs.embedding.embedder import Embedder
from jobs.embedding.embedders import Embedders
from schemas.kinds import Kind
from schemas.modes import Mode
from schemas.search import MOST_VALUES, Facets, Search
from store import search as store
from store import text_index
from store.database import Connection
from store.search import Scope


def facets(connection: Connection, _: Embedder | Embedders, request: Search, visible: Collection[Kind] = ()) -> Facets:
    """Takes what `search` takes, and counts what a search in `text` mode would find."""
    query = parse(request.q, every_word=request.mode is Mode.TEXT).demanding()
    with store.searching(connection):
        if not query.required or (scope := scope_of(connection, request, query, visible)) is None:
            return Facets()
        whole = text_index.collection(connection)
        numbers = _holders(connection, query, whole)
        if query.excluded:
            suspects = list(numbers & _holders(connection, Query([tuple(query.excluded)], [], [], ""), whole))
            numbers -= set(store.first_members(connection, Scope(required=[scope.excluded]), suspects, len(suspects)))
        counts = store.counts(connection, replace(scope, excluded=[]), list(numbers))
    largest = {facet: _largest(counts[facet]) for facet in ("kind", "party", "speaker")}
    return Facets(total=sum(counts["kind"].values()), year=dict(sorted(counts["year"].items())), **largest)


def _holders(connection: Connection, query: Query, whole: text_index.Collection) -> set[int]:
    return set(np.flatnonzero(score_words(connection, query, whole).scores).tolist())


def _largest(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda counted: (-counted[1], counted[0]))[:MOST_VALUES])
