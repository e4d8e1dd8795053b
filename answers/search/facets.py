"""Counts of all the documents that hold a query's words. Meaning has no edge to count within, so it plays no part."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from answers.search.bm25 import score_words
from answers.search.query import Clause, Query, Term, parse
from answers.search.scope import scope_of
from schemas.kinds import Kind
from schemas.modes import Mode
from schemas.search import MOST_VALUES, Facets, Search
from store import search as store
from store import text_index
from store.database import Connection
from store.search import Scope


def facets(connection: Connection, request: Search, visible: Collection[Kind] = ()) -> Facets:
    """Counts what a search in `text` mode would find."""
    query = parse(request.q, every_word=request.mode is Mode.TEXT).demanding()
    undecided = [clause for clause in query.required if not all(map(_is_quoted_word, clause))]
    with store.searching(connection):
        scope = scope_of(connection, request, replace(query, required=undecided, excluded=[]), visible)
        if scope is None or not query.required:
            return Facets()
        counts = store.counts(connection, scope, list(_matching(connection, query)))
    largest = {facet: _largest(counts[facet]) for facet in ("kind", "party", "speaker")}
    return Facets(total=sum(counts["kind"].values()), year=dict(sorted(counts["year"].items())), **largest)


def _is_quoted_word(term: Term) -> bool:
    """The index alone knows who has one. A longer phrase takes reading each document that has its words."""
    return term.quoted and len(term.words) == 1


def _matching(connection: Connection, query: Query) -> set[int]:
    holders = partial(_holders, connection, text_index.collection(connection))
    numbers = holders(query.required)
    for term in (Term(excluded.text, quoted=True) for excluded in query.excluded):
        barred = list(numbers & holders([(term,)]))
        if not _is_quoted_word(term):
            barred = store.first_members(connection, Scope(required=[[term.phrase()]]), barred, len(barred))
        numbers.difference_update(barred)
    return numbers


def _holders(connection: Connection, whole: text_index.Collection, clauses: list[Clause]) -> set[int]:
    return set(np.flatnonzero(score_words(connection, Query(clauses, [], [], ""), whole).scores).tolist())


def _largest(counts: dict[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda counted: (-counted[1], counted[0]))[:MOST_VALUES])
