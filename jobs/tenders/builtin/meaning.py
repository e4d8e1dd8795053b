"""Reads by likeness to example sentences, so it needs no keyword and works in every language that the embedder has."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from more_itertools import chunked

from jobs.embedding.batching import Floats, unit
from jobs.tenders.builtin.statements import Statement, Topic
from schemas.results import Vector

RIDGE = 0.5
# The share of the idle examples that may pass. Where no word list helps, this reader must find most by itself.
LENIENCY, FOREIGN_LENIENCY = 0.05, 0.5
CLAUSES_AT_ONCE = 1024


class Meaning:
    """Kernel ridge regression. The thresholds come from the examples too, since each model has a scale of its own."""

    def __init__(self, embed: Callable[[Sequence[str]], Floats], binding: Sequence[str], idle: Sequence[str]) -> None:
        vectors = embed([*binding, *idle])
        self._centre = vectors.mean(0)
        self._examples = unit(vectors - self._centre)
        labels = np.repeat([1.0, -1.0], [len(binding), len(idle)])
        inverse = np.linalg.inv(self._likeness(vectors) + RIDGE * np.eye(len(labels)))
        self._weights = inverse @ labels
        left_out = labels - self._weights / inverse.diagonal()  # each example's score, had it not been learnt from
        self._strict, self._lenient = np.quantile(left_out[len(binding) :], [1 - LENIENCY, 1 - FOREIGN_LENIENCY])

    def read(self, statements: Sequence[Statement], vectors: Mapping[int, Vector]) -> Iterator[Statement]:
        readable = (each for each in statements if each.position in vectors and _can_be_judged(each))
        for batch in chunked(readable, CLAUSES_AT_ONCE):
            scores = self._likeness(np.array([vectors[each.position] for each in batch], np.float32)) @ self._weights
            for statement, score in zip(batch, scores, strict=True):
                if score > (self._lenient if statement.words.is_foreign else self._strict):
                    yield statement

    def _likeness(self, vectors: Floats) -> Floats:
        likeness: Floats = np.exp(unit(vectors - self._centre) @ self._examples.T - 1)
        return likeness


def _can_be_judged(statement: Statement) -> bool:
    """An embedding tells the subject well, but is nearly blind to "may" and "not", and to who acts."""
    return statement.topic > Topic.BACKGROUND and statement.may_bind and not statement.words.has("gloss")
