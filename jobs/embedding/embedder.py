"""Passages and queries to unit vectors."""

import logging
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import numpy as np
from more_itertools import divide

from jobs.embedding import can_use_gpu
from jobs.embedding.arithmetic import choose, start
from jobs.embedding.batching import Floats, Lanes, unit
from jobs.embedding.cpu import QUERY_SHAPES, AdaptingRunner
from jobs.embedding.download import require_same
from jobs.embedding.graph import Shape
from jobs.embedding.layout import BertLayout, Layout
from jobs.embedding.model import Model, open_model
from jobs.embedding.tokenizer import Tokenizer
from schemas.embedding import EmbeddingChoice, EmbeddingSet
from schemas.errors import KvarnError, UnavailableError
from schemas.results import EmbeddingRecipe

if TYPE_CHECKING:
    from jobs.embedding.endpoint import Endpoint

log = logging.getLogger(__name__)


class Embedder:
    """Any number of threads may call one embedder. Together they keep `cpus` cores busy, and no more.

    `way` says what computes the vectors. With `for_queries` it spends memory on making short texts quick.
    """

    def __init__(
        self, choice: EmbeddingChoice, cache: Path, cpus: int, gpu: bool = False, for_queries: bool = False
    ) -> None:
        self._engine: Lanes | Endpoint
        self._outage: str | None = None
        if choice.url:
            from jobs.embedding.served import open_served

            self._engine, self.recipe, reading, self.tokenizer = open_served(choice, cache)
            self.way = choice.url
        else:
            model = open_model(choice, cache)
            self.recipe, reading, self.tokenizer = model.recipe, model.layout, model.tokenizer
            self._engine, self.way = _start(model, cache, cpus, gpu and can_use_gpu(choice), for_queries)
        self._for_queries = self.tokenizer.prefixed(reading.query_prefix, "embedding_query_prefix")

    @property
    def problem(self) -> str | None:
        """Why an endpoint or a full card keeps work waiting."""
        return self._outage if isinstance(self._engine, Lanes) else self._engine.problem

    @property
    def is_local(self) -> bool:
        """An endpoint may be away, or charge for a warm-up."""
        return isinstance(self._engine, Lanes)

    def of(self, stored: EmbeddingSet) -> Self:
        """This embedder, if it is the one that made the set."""
        require_same(self.recipe, stored.embedding)
        self.expect(stored.embedding)
        return self

    def expect(self, stored: EmbeddingRecipe) -> None:
        """The store knows an endpoint's dimensions, and the endpoint is held to them."""
        if not isinstance(self._engine, Lanes):
            self.recipe = replace(self.recipe, dimensions=stored.dimensions)
            self._engine.dimensions = stored.dimensions

    def hiding(self, hide: Callable[[str], str]) -> Self:
        """One whose endpoint gets each text as `hide` gives it. That is done before the text is cut into windows."""
        if self.is_local:
            return self
        twin = copy(self)
        twin.tokenizer = replace(self.tokenizer, read=lambda text: self.tokenizer.read(hide(text)))
        twin._for_queries = replace(self._for_queries, read=twin.tokenizer.read)
        return twin

    def embed(self, passages: Sequence[Sequence[int]], hurried: bool = False) -> Floats:
        """A row for each passage, given as the ids of `tokenizer.encode`. A `hurried` call waits for no endpoint."""
        if not passages:
            return np.empty((0, self.recipe.dimensions), np.float32)
        return self._embed(passages, self.tokenizer, hurried)

    def embed_query(self, text: str) -> Floats:
        """A query that is longer than the window is read in equal parts, whose vectors are averaged."""
        ids = self._for_queries.encode(text)
        parts = divide(max(1, -(-len(ids) // self._for_queries.window)), ids)
        return unit(self._embed([list(part) for part in parts], self._for_queries, hurried=True).sum(0))

    def _embed(self, passages: Sequence[Sequence[int]], tokenizer: Tokenizer, hurried: bool) -> Floats:
        if not isinstance(self._engine, Lanes):
            return self._engine.embed([tokenizer.text(passage) for passage in passages], hurried)
        try:
            vectors, self._outage = self._engine.embed([tokenizer.framed(passage) for passage in passages]), None
        except UnavailableError as error:
            self._outage = str(error)
            raise
        if not np.isfinite(vectors).all():
            raise OverflowError(f"The model overflows on a text ({self.way}). Set embedding_precision to float.")
        return unit(vectors[:, : self.recipe.dimensions]) if self.recipe.dimensions < vectors.shape[1] else vectors


def _start(model: Model[Layout], cache: Path, cpus: int, gpu: bool, for_queries: bool) -> tuple[Lanes, str]:
    if gpu or not isinstance(model.layout, BertLayout):
        from jobs.embedding import pytorch

        if gpu and pytorch.has_gpu():
            try:
                return pytorch.on_gpu(model, cache, cpus)
            except (KvarnError, RuntimeError) as error:  # a card that is full, too old or unfaithful
                log.warning("The GPU cannot be used, so this worker embeds on the processor: %s", error)
        if not isinstance(model.layout, BertLayout):
            return pytorch.on_processor(model, cpus)
    bert = cast(Model[BertLayout], model)
    arithmetic = choose(bert, model.choice.precision, cache)
    frequent: set[Shape] = QUERY_SHAPES if for_queries else {(1, arithmetic.shapes.tokens)}
    runner = AdaptingRunner(partial(start, bert, arithmetic, cache, cpus), frequent)
    return Lanes(runner, bert.layout.pooling_mode, cpus, arithmetic.shapes), ", ".join(arithmetic)
