"""What a long-running program keeps at hand to answer with."""

from dataclasses import dataclass
from typing import Protocol

from jobs.embedding.embedder import Embedder
from schemas.embedding import EmbeddingSet
from schemas.settings import Settings
from store.pool import Pool


class EmbedderSource(Protocol):
    def of(self, stored: EmbeddingSet) -> Embedder: ...


@dataclass(frozen=True)
class Resources:
    settings: Settings
    pool: Pool
    embedders: EmbedderSource
