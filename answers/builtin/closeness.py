"""Cosines on a scale that is the same for every model: 0 for an unrelated text, and 1 for a typical answer."""

import tomllib
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files

import numpy as np

from answers.resources import Resources
from jobs.embedding.embedder import Embedder, Floats
from store.database import Connection
from store.vectors import active_set

YARDSTICK: dict[str, str] = tomllib.loads(files(__package__).joinpath("yardstick.toml").read_text("utf-8"))


class Meaning:
    """That of one topic."""

    def __init__(self, embedder: Embedder, topic: str) -> None:
        self._embedder = embedder
        self._unrelated, self._answering = _yardstick(embedder)
        self.vector = embedder.embed_query(topic)

    @classmethod
    def of(cls, connection: Connection, resources: Resources, topic: str) -> "Meaning | None":
        stored = active_set(connection)
        return cls(resources.embedders.of(stored), topic) if stored else None

    def closeness(self, cosine: float) -> float:
        return (cosine - self._unrelated) / (self._answering - self._unrelated)

    def closeness_of(self, texts: Sequence[str]) -> list[float]:
        return [self.closeness(float(cosine)) for cosine in _embed(self._embedder, texts) @ self.vector]


@lru_cache(maxsize=1)
def _yardstick(embedder: Embedder) -> tuple[float, float]:
    """The mean cosine of a question with the answers to others, and with its own."""
    questions = np.array([embedder.embed_query(question) for question in YARDSTICK])
    cosines = questions @ _embed(embedder, list(YARDSTICK.values())).T
    own = np.eye(len(cosines), dtype=bool)
    return float(cosines[~own].mean()), float(cosines[own].mean())


def _embed(embedder: Embedder, texts: Sequence[str]) -> Floats:
    return embedder.embed([embedder.tokenizer.encode(text)[: embedder.tokenizer.window] for text in texts])
