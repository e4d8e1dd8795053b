"""A worker's two steps, each with the model that the store asks for at that moment."""

from collections.abc import Sequence
from contextlib import suppress

from jobs.embedding.embedder import Embedder
from jobs.embedding.embedders import Embedders
from jobs.preparation import Prepare
from ray_cluster.embedding import embed_batch
from ray_cluster.preparing import prepare_batch
from schemas.embedding import EmbeddingSet
from schemas.errors import UnavailableError
from schemas.ledger import Work
from schemas.settings import Settings
from store.database import Connection
from store.vectors import embedding_sets


class Steps:
    def __init__(self, embedders: Embedders, settings: Settings) -> None:
        self._embedders, self._settings = embedders, settings
        self._preparing: dict[Embedder, Prepare] = {}
        self._unloadable: str | None = None

    def warm_up(self, connection: Connection) -> None:
        """A node whose files are not those of the settings' set is refused. The earlier model may be gone for good."""
        if not embedding_sets(connection):
            return
        active, wanted = _in_use(connection)
        self._embedders.named.of(wanted or active)
        for stored in filter(None, (active, wanted)):
            with suppress(UnavailableError):
                if (step := self._step(stored)).embedder.is_local:
                    step.warm_up()

    def prepare(self, connection: Connection, batch: Sequence[Work]) -> None:
        active, wanted = _in_use(connection)
        step, successor = self._step(active), None
        if not wanted:
            self._preparing = {step.embedder: step}
        elif wanted.closing:
            with suppress(UnavailableError):
                successor = self._embedders.of(wanted)
        prepare_batch(connection, step, batch, None if successor and successor.problem else successor)

    def embed(self, connection: Connection, batch: Sequence[Work]) -> None:
        """Work that was queued as the switch took place finds its documents in the active set."""
        active, wanted = _in_use(connection)
        embed_batch(connection, self._step(wanted or active).embedder, batch)

    def problem(self) -> str | None:
        return self._unloadable or next(filter(None, (e.problem for e in self._preparing.copy())), None)

    def _step(self, stored: EmbeddingSet) -> Prepare:
        try:
            embedder = self._embedders.of(stored)
        except UnavailableError as error:
            self._unloadable = str(error)
            raise
        if stored.active:
            self._unloadable = None
        return self._preparing.get(embedder) or self._preparing.setdefault(embedder, Prepare(embedder, self._settings))


def _in_use(connection: Connection) -> tuple[EmbeddingSet, EmbeddingSet | None]:
    active, *others = embedding_sets(connection)
    return active, next((other for other in others if other.wanted), None)
