"""What a long-running program keeps at hand to answer with."""

from dataclasses import dataclass

from jobs.embedding.embedder import Embedder
from jobs.embedding.embedders import Embedders
from schemas.settings import Settings
from store.pool import Pool


@dataclass(frozen=True)
class Resources:
    settings: Settings
    pool: Pool
    embedders: Embedder | Embedders
