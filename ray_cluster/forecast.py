"""What another embedding model would have to read, and how long that would take on this machine."""

import os
import time
from random import Random

from jobs.embedding.embedder import Embedder
from jobs.pieces import cut
from schemas.settings import Settings
from store.database import Connection
from store.passages import embeddables, stored_vectors
from store.vectors import wanted_set

CPUS = min(os.cpu_count() or 1, 16)
TIMED_PASSAGES = 24 * CPUS


def to_embed(connection: Connection, settings: Settings, ids: list[str]) -> tuple[int, float]:
    """The passages of these documents that have no vector in the wanted set, and the seconds. It changes nothing."""
    if not (ids and (wanted := wanted_set(connection))):
        return 0, 0.0
    embedder = Embedder(settings.embedding, settings.cache, CPUS).of(wanted)
    started = time.perf_counter()
    cuts = [cut(document, embedder.tokenizer) for document in embeddables(connection, ids).values()]
    cutting = time.perf_counter() - started
    tokens = {piece.digest: piece.passage.token_ids for own in cuts for piece in own.pieces}
    stored = stored_vectors(connection, wanted.embedding, tokens)
    unread = [passage for digest, passage in tokens.items() if digest not in stored]
    return len(unread), cutting + _seconds(embedder, unread)


def _seconds(embedder: Embedder, passages: list[list[int]]) -> float:
    """The second run is timed, since the first compiles kernels."""
    if not (sample := Random(0).sample(passages, min(TIMED_PASSAGES, len(passages)))):
        return 0.0
    embedder.embed(sample)
    started = time.perf_counter()
    embedder.embed(sample)
    return (time.perf_counter() - started) * sum(map(len, passages)) / max(1, sum(map(len, sample)))
