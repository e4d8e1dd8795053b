"""The model that the settings name, and the store's earlier one for as long as that is in use."""

import threading
from dataclasses import replace
from functools import partial

from jobs.embedding.download import describe_model, require_same
from jobs.embedding.embedder import Embedder
from schemas.embedding import EmbeddingChoice, EmbeddingSet
from schemas.errors import SetupError, UnavailableError
from schemas.settings import Settings


class Embedders:
    """Any number of threads may ask. `named` is loaded at once."""

    def __init__(self, settings: Settings, cpus: int, gpu: bool = False, for_queries: bool = False) -> None:
        self._settings = settings
        self._embedder = partial(Embedder, cache=settings.cache, cpus=cpus, gpu=gpu, for_queries=for_queries)
        self.named = self._embedder(settings.embedding)
        self._others: dict[str, Embedder] = {}
        self._loading = threading.Lock()

    def of(self, stored: EmbeddingSet) -> Embedder:
        """A model that cannot be loaded is like one that is away: the other may yet take over from it."""
        recipe = stored.embedding.recipe
        if recipe == self.named.recipe.recipe:
            if stored.active:
                self._others = {}
            return self.named.of(stored)
        return self._others.get(recipe) or self._load(stored)

    def _load(self, stored: EmbeddingSet) -> Embedder:
        with self._loading:
            if not (loaded := self._others.get(recipe := stored.embedding.recipe)):
                try:
                    loaded = self._others[recipe] = self._open(stored)
                except SetupError as error:
                    raise UnavailableError(str(error)) from error
            return loaded

    def _open(self, stored: EmbeddingSet) -> Embedder:
        choice, cache = with_key(stored.choice or self._settings.embedding, self._settings), self._settings.cache
        require_same(describe_model(choice, cache), stored.embedding)
        return self._embedder(choice).of(stored)


def with_key(earlier: EmbeddingChoice, settings: Settings) -> EmbeddingChoice:
    """The store keeps no key, and one server's key never goes to another."""
    same_server = earlier.url == settings.embedding_url
    key = settings.embedding_old_api_key or (settings.embedding_api_key if same_server else None)
    return replace(earlier, api_key=key)
