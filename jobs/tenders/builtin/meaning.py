"""Reads by likeness to example sentences, so it needs no keyword and works in every language that the embedder has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from more_itertools import chunked

from jobs.embedding.batching import Floats, unit
from jobs.tenders.builtin.statements import Statement, Topic

if TYPE_CHECKING:
    from schemas.results import Vector

RIDGE = 1.0
IDLE_EXAMPLES_PASSED = 0.03
CLAUSES_AT_ONCE = 1024


class Meaning:
    """Kernel ridge regression. The threshold comes from the examples too, since each model has a scale of its own."""

    def __init__(self, embed: Callable[[Sequence[str]], Floats], binding: Sequence[str], idle: Sequence[str]) -> None:
        vectors = embed([*binding, *idle])
        self._centre = vectors.mean(0)
        self._examples = unit(vectors - self._centre)
        labels = np.repeat([1.0, -1.0], [len(binding), len(idle)])
        inverse = np.linalg.inv(self._likeness(vectors) + RIDGE * np.eye(len(labels)))
        self._weights = inverse @ labels
        left_out = labels - self._weights / inverse.diagonal()  # each example's score, had it not been learnt from
        self._threshold = np.quantile(left_out[len(binding) :], 1 - IDLE_EXAMPLES_PASSED)

    def read(self, statements: Sequence[Statement], vectors: Mapping[int, "Vector"]) -> Iterator[Statement]:
        readable = (each for each in statements if each.position in vectors and _may_bind(each))
        for batch in chunked(readable, CLAUSES_AT_ONCE):
            scores = self._scores(np.array([vectors[each.position] for each in batch], np.float32))
            yield from (each for each, score in zip(batch, scores, strict=True) if score > 0)

    def _scores(self, vectors: Floats) -> Floats:
        return self._likeness(vectors) @ self._weights - self._threshold

    def _likeness(self, vectors: Floats) -> Floats:
        return np.exp(unit(vectors - self._centre) @ self._examples.T - 1) * 2


def _may_bind(statement: Statement) -> bool:
    """An embedding is nearly blind to "may" and "not"."""
    return statement.topic > Topic.BACKGROUND and statement.may_bind and not statement.words.has("liberty")
