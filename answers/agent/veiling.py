"""Hides private names from an embeddings endpoint, as they are hidden from a language model."""

from collections.abc import Callable
from dataclasses import dataclass

from answers.resources import EmbedderSource
from jobs.embedding.embedder import Embedder
from schemas.embedding import EmbeddingSet


@dataclass(frozen=True)
class VeiledEmbedders:
    embedders: EmbedderSource
    hide: Callable[[str], str]

    def of(self, stored: EmbeddingSet) -> Embedder:
        return self.embedders.of(stored).hiding(self.hide)
