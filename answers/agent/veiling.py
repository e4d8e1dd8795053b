"""An embeddings endpoint is a model too, so all that an answer sends to one goes through the veil."""

from collections.abc import Callable

from jobs.embedding.embedder import Embedder
from jobs.embedding.embedders import Embedders
from schemas.embedding import EmbeddingSet


class VeiledEmbedders(Embedders):
    """A view of loaded embedders, for one question."""

    def __init__(self, models: Embedder | Embedders, hide: Callable[[str], str]) -> None:
        self._models, self._hide = models, hide
        self.named = (models.named if isinstance(models, Embedders) else models).hiding(hide)

    def of(self, stored: EmbeddingSet) -> Embedder:
        return self._models.of(stored).hiding(self._hide)
