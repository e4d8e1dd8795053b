"""Cosines on a scale that is the same for every model: 0 for an unrelated text, and 1 for a typical answer."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from answers.resources import Resources
from jobs.embedding.batching import Floats
from jobs.embedding.embedder import Embedder
from jobs.embedding.recent import embed_once
from schemas.errors import UnavailableError
from schemas.word_files import read_toml
from store.database import Connection
from store.vectors import active_set

TEXTS = read_toml(__file__, "yardstick.toml")
VAGUENESS_WEIGHT = 0.6
MOST_TOKENS = 250  # for one topic: a tenth of a second of a processor


class Yardstick(NamedTuple):
    """A model's mean cosine of a question with the answers to others and with its own, and its decoys' vectors."""

    unrelated: float
    answering: float
    decoys: Floats


class Meaning:
    """That of one topic. The nearer it is to texts that say nothing, the more it takes to be close to it."""

    def __init__(self, embedder: Embedder, topic: str) -> None:
        unrelated, answering, decoys = _yardstick(embedder)
        self._embedder, self.vector = embedder, embedder.embed_query(topic)
        vagueness = max(0.0, float(np.sort(decoys @ self.vector)[-2:].mean()) - unrelated)
        self._zero, self._unit = unrelated + VAGUENESS_WEIGHT * vagueness, answering - unrelated
        self._tokens_left = MOST_TOKENS

    @classmethod
    def of(cls, connection: Connection, resources: Resources, topic: str) -> "Meaning | None":
        stored = active_set(connection)
        return cls(resources.embedders.of(stored), topic) if stored else None

    def closeness(self, cosine: float) -> float:
        return (cosine - self._zero) / self._unit

    def closeness_of(self, texts: Sequence[str]) -> list[float] | None:
        """None where they would take too long, or the model has gone away."""
        passages = tokens_of(self._embedder, texts)
        if (tokens := sum(map(len, passages))) > self._tokens_left:
            return None
        self._tokens_left -= tokens
        with suppress(UnavailableError):
            return [self.closeness(float(cosine)) for cosine in embed_once(self._embedder, passages) @ self.vector]
        return None


@cached(LRUCache(1), key=lambda embedder: (embedder.recipe.recipe, embedder.way), lock=Lock())
def _yardstick(embedder: Embedder) -> Yardstick:
    questions = np.array([embedder.embed_query(question) for question in TEXTS["answers"]])
    answers = embedder.embed(tokens_of(embedder, TEXTS["answers"].values()))
    decoys = embedder.embed(tokens_of(embedder, TEXTS["decoys"]))
    cosines = questions @ answers.T
    own = np.eye(len(cosines), dtype=bool)
    return Yardstick(float(cosines[~own].mean()), float(cosines[own].mean()), decoys)


def tokens_of(embedder: Embedder, texts: Iterable[str]) -> list[list[int]]:
    return [embedder.tokenizer.encode(text)[: embedder.tokenizer.window] for text in texts]
