"""The vectors of the last few minutes, since a second draft or question repeats much of the first."""

from collections.abc import Sequence
from threading import Lock

import numpy as np
from cachetools import TTLCache

from jobs.embedding.batching import Floats
from jobs.embedding.embedder import Embedder

MOST_VECTORS, SECONDS = 4096, 600

_vectors: TTLCache[int, Floats] = TTLCache(MOST_VECTORS, SECONDS)
_lock = Lock()


def embed_once(embedder: Embedder, passages: Sequence[Sequence[int]]) -> Floats:
    """As `embedder.embed`. Only a hash of a passage is kept, since it may be from someone's chat."""
    keys = [hash((embedder.recipe.recipe, embedder.way, *passage)) for passage in passages]
    with _lock:
        known = {key: vector for key in keys if (vector := _vectors.get(key)) is not None}
    missing = {key: passage for key, passage in zip(keys, passages, strict=True) if key not in known}
    if missing:
        known |= (new := dict(zip(missing, embedder.embed(list(missing.values())), strict=True)))
        with _lock:
            _vectors.update(new)
    return np.array([known[key] for key in keys])
