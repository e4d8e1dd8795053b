"""Text, semantic and hybrid search. Each way proposes candidates, and every candidate is then scored both ways."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from answers.resources import EmbedderSource
from answers.search.bm25 import WordScores, score_words, weights_by_length
from answers.search.excerpts import Marker, excerpt
from answers.search.query import parse
from answers.search.scope import scope_of
from jobs.embedding.embedders import Embedders
from schemas.errors import UnavailableError
from schemas.kinds import Kind
from schemas.modes import Mode
from schemas.search import MOST_HITS, Hit, Search
from schemas.settings import Settings
from store import search as store
from store.database import Connection, connect
from store.search import Scope
from store.text_index import collection
from store.vectors import active_embedding, active_set, embedding_sets

STAGES = ((25, 40), (125, 160), (MOST_HITS, MOST_HITS))  # places that are settled, and candidates sought each way
QUOTING_CANDIDATES = 500
MOST_KEYWORDS = 2
NARROW = 8  # times the root of the number of documents: where comparing all in scope costs about as much as HNSW


def load_embedders(settings: Settings) -> Embedders:
    """Both the model in use and the one that is to take over, so that no search waits for either."""
    models = Embedders(settings, cpus=1, for_queries=True)
    with suppress(UnavailableError), connect(settings.database_url) as connection:
        for stored in embedding_sets(connection):
            if (stored.active or stored.wanted) and (embedder := models.of(stored)).is_local:
                embedder.embed_query("kvarn")
    return models


class _SwitchedError(UnavailableError):
    """The store has gone over to another model since the query was embedded."""


@retry(retry=retry_if_exception_type(_SwitchedError), stop=stop_after_attempt(3), reraise=True)
def search(
    connection: Connection, models: EmbedderSource, request: Search, visible: Collection[Kind] = ()
) -> list[Hit]:
    """`request.kind` must be within what the caller may see. All of that can be given as `visible`, for names."""
    end = min(request.offset + request.limit, MOST_HITS)
    query = parse(request.q, every_word=request.mode is Mode.TEXT)
    recipe, vector = _vector_for(request.mode, connection, models, query.prose) or (None, None)
    with store.searching(connection):
        if recipe and (active := active_embedding(connection)) and active.recipe != recipe:
            raise _SwitchedError("The embedding model is being changed. Search again.")
        whole = collection(connection)
        if not whole.documents or (scope := scope_of(connection, request, query, visible)) is None:
            return []
        candidates = Candidates.within(connection, scope, whole.documents)
        if vector and request.mode is Mode.SEMANTIC and not scope.required:
            scores, weights = _in_stages(partial(candidates.by_meaning, vector), end), weights_by_length(query)
        else:
            words = score_words(connection, query, whole)
            scores, weights = _with_words(candidates, words, vector, request.mode, end), words.weights
        best = list(scores)[request.offset : end]
        found = store.found_documents(connection, best, vector)
    marker = Marker(weights)
    return [excerpt(found[number], scores[number], marker) for number in best]


@dataclass(frozen=True)
class Candidates:
    """Finds documents in scope. `few` lists all that pass the filters, where the filters are narrow."""

    connection: Connection
    scope: Scope
    few: list[int] | None

    @classmethod
    def within(cls, connection: Connection, scope: Scope, documents: int) -> "Candidates":
        narrow = NARROW * math.isqrt(documents)
        passing = store.members(connection, filters, narrow + 1) if (filters := scope.filters_only()) else None
        return cls(connection, scope, passing if passing is not None and len(passing) <= narrow else None)

    def by_words(self, words: WordScores, wanted: int) -> list[int]:
        """Checks the scope from the best match down, and stops when it has enough."""
        found: list[int] = []
        for next_best in words.ranked(self.few, 4 * wanted):
            found += store.first_members(self.connection, self.scope, next_best, wanted - len(found))
            if len(found) == wanted:
                break
        return found

    def by_meaning(self, vector: str, wanted: int) -> dict[int, float]:
        """Cosines. Where the index gives out, everything in scope is compared: a filter never starves the result."""
        if self.few is None:
            if len(near := store.nearest(self.connection, self.scope, vector, wanted)) >= wanted:
                return near
            numbers = store.members(self.connection, self.scope, None)
        elif self.scope.excluded:
            numbers = store.first_members(self.connection, self.scope, self.few, len(self.few))
        else:
            numbers = self.few
        return store.similarities(self.connection, numbers, vector)


def _with_words(
    candidates: Candidates, words: WordScores, vector: str | None, mode: Mode, end: int
) -> dict[int, float]:
    if vector:
        return _in_stages(partial(_by_both, candidates, words, vector, mode), end)
    numbers = candidates.by_words(words, end)
    return dict(zip(numbers, words.of(numbers).tolist(), strict=True))


def _in_stages(scored: Callable[[int], dict[int, float]], end: int) -> dict[int, float]:
    """The best first. Each stage settles its places for good, so that no page depends on how far a caller reads.

    A document that only a later stage finds scores no higher than those that are settled.
    """
    settled: dict[int, float] = {}
    for places, wanted in STAGES:
        scores, ceiling = scored(wanted), min(settled.values(), default=math.inf)
        newcomers = sorted(scores.keys() - settled, key=lambda number: (-scores[number], number))
        settled |= {number: min(scores[number], ceiling) for number in newcomers[: places - len(settled)]}
        if len(settled) >= end or len(settled) < places:
            break
    return settled


def _by_both(candidates: Candidates, words: WordScores, vector: str, mode: Mode, wanted: int) -> dict[int, float]:
    """Where the query has a quotation, the words alone propose candidates."""
    cosines = {} if candidates.scope.required else candidates.by_meaning(vector, wanted)
    numbers = candidates.by_words(words, wanted if mode is Mode.HYBRID else max(wanted, QUOTING_CANDIDATES))
    cosines |= store.similarities(candidates.connection, [n for n in numbers if n not in cosines], vector)
    return _fuse(cosines, words) if mode is Mode.HYBRID and cosines else cosines


def _fuse(cosines: dict[int, float], words: WordScores) -> dict[int, float]:
    """The cosine, plus BM25 as a share of the most that the query could score. Unlike fused ranks, it keeps a lead.

    A word or two is often a name or a code that the embedder cannot read, so documents that hold them come first.
    """
    numbers = list(cosines)
    scores = np.clip(list(cosines.values()), 0, 1) + words.of(numbers) / words.ceiling
    if len(words.weights) <= MOST_KEYWORDS:
        scores += words.complete.take(numbers, mode="clip")
    return dict(zip(numbers, scores.tolist(), strict=True))


def _vector_for(mode: Mode, connection: Connection, models: EmbedderSource, prose: str) -> tuple[str, str] | None:
    """The recipe in use, and the query's vector by it. While its model is away, hybrid search goes by words alone."""
    if mode is Mode.TEXT or not (active := active_set(connection)):
        return None
    try:
        return active.embedding.recipe, store.literal(models.of(active).embed_query(prose))
    except UnavailableError:
        if mode is Mode.SEMANTIC:
            raise
        return None
