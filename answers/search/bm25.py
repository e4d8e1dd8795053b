"""Scores every document that holds a query's words, by BM25+ with its customary parameters."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from answers.search.query import Query, Term
from jobs.terms.lexemes import COUNTS, in_compounds, used_so_often
from store.database import Connection
from store.text_index import Collection, postings

K1, B, DELTA = 1.2, 0.75, 1.0
COMMON = 5000  # documents
MOST_PIECES = 8  # of a long phrase: its wording is checked afterwards
REMEMBERED_BYTES = 128 * 2**20

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class WordScores:
    """By document number: the score, zero where a required word is missing, and whether every word itself is there."""

    scores: Scores
    complete: NDArray[np.bool_]
    weights: dict[Term, float]

    @property
    def ceiling(self) -> float:
        return sum(self.weights.values()) * (DELTA + K1 + 1)

    def of(self, numbers: list[int]) -> Scores:
        return self.scores.take(numbers, mode="clip")

    def ranked(self, among: list[int] | None, first: int) -> Iterator[list[int]]:
        """The best first, in ever longer lists. Most callers stop early, so only what is handed out is sorted."""
        left = (
            np.flatnonzero(self.scores > 0) if among is None else np.sort(np.array(among, np.intp)[self.of(among) > 0])
        )
        while len(left):
            scores = self.scores[left]
            good = scores >= np.partition(scores, -min(first, len(left)))[-min(first, len(left))]
            yield left[good][np.argsort(-scores[good], kind="stable")].tolist()
            left, first = left[~good], 4 * first


class Piece(NamedTuple):
    """A word's weight, and what it adds to each document that has it, alone or in a compound."""

    weight: float
    numbers: NDArray[np.unsignedinteger]
    scores: Scores

    @property
    def size(self) -> int:
        return self.numbers.nbytes + self.scores.nbytes + 1000  # with its key and its place in the cache

    def spread(self, size: int) -> Scores:
        scores = np.zeros(size, np.float32)
        scores[self.numbers] = self.scores
        return scores


def score_words(connection: Connection, query: Query, collection: Collection) -> WordScores:
    found = {term: _look_up(connection, collection, term, term not in query.optional) for term in query.terms}
    last = max(int(piece.numbers.max(initial=0)) for piece in chain(*found.values()))
    size = last + 2  # the last score is always zero
    weights = {term: sum(piece.weight for piece in pieces) for term, pieces in found.items()}
    total, complete, held = np.zeros(size, np.float32), np.ones(size, bool), {}
    for term, pieces in found.items():
        scores = reduce(_both, (piece.spread(size) for piece in pieces))
        total += scores
        complete &= scores >= weights[term] * DELTA
        held[term] = scores > 0
    for clause in query.required:
        total *= reduce(np.logical_or, (held[term] for term in clause))
    return WordScores(total, complete, weights)


def weights_by_length(query: Query) -> dict[Term, float]:
    """For choosing an excerpt where words rank nothing. A longer word is rarer, and no index need be read for that."""
    return {term: len(term.text) for term in query.terms}


def _look_up(connection: Connection, collection: Collection, term: Term, required: bool) -> list[Piece]:
    """A compound of a common word adds little to a score, so it is sought only where it decides who matches."""
    compounds_under = 0 if term.is_phrase else math.inf if required else COMMON
    return [_piece(connection, collection, word.lower(), compounds_under) for word in term.pieces()[:MOST_PIECES]]


@cached(LRUCache(REMEMBERED_BYTES, attrgetter("size")), key=lambda _, *rest: rest, lock=threading.Lock())
def _piece(connection: Connection, collection: Collection, word: str, compounds_under: float) -> Piece:
    """A compound earns less than DELTA and the word itself more, so compounds rank lower whatever the lengths.

    Queries seldom repeat, but their common words do, and those are the dear ones to read.
    """
    exact = postings(connection, [used_so_often(word, count) for count in COUNTS])
    holders = sum(len(matches.numbers) for matches in exact)
    starts = in_compounds(word) if holders < compounds_under else []
    compounds = postings(connection, [starts]) if starts else []
    size = 1 + max(int(matches.numbers.max(initial=0)) for matches in (*exact, *compounds))
    scores, weight = np.zeros(size, np.float32), _idf(holders, collection)
    for numbers, lengths in compounds:
        scores[numbers] = min(weight, _idf(len(numbers), collection)) * DELTA * _saturated(1, lengths, collection)
    for count, (numbers, lengths) in zip(COUNTS, exact, strict=True):
        scores[numbers] = weight * (DELTA + (K1 + 1) * _saturated(count, lengths, collection))
    held = np.flatnonzero(scores > 0)
    return Piece(weight, held.astype(np.min_scalar_type(size)), scores[held])


def _saturated(count: int, lengths: NDArray[np.int64], collection: Collection) -> NDArray[np.float64]:
    return count / (count + K1 * (1 - B + B * lengths / collection.mean_length))


def _idf(holders: int, collection: Collection) -> float:
    return math.log((max(collection.documents, holders) + 1) / (holders + 0.5))


def _both(first: Scores, second: Scores) -> Scores:
    return (first + second) * ((first > 0) & (second > 0))
