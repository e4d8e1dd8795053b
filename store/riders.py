"""A rider is a step that goes with `prepare`: its rows appear with a document's text, in the same transaction.

It needs no work of its own in the ledger. Its table references `texts`, so its rows go at an edit, a deletion and an
erasure.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping

from schemas.results import Prepared
from schemas.settings import Settings
from store.database import Connection
from store.stale import Stale


class Rider(ABC):
    """One is made for each batch. `ids` are the documents that are published, which may be fewer than the batch's."""

    @abstractmethod
    def __init__(self, results: Mapping[str, Prepared]) -> None:
        """Before the transaction, so it may take its time."""

    def look_back(self, connection: Connection, ids: Collection[str]) -> None:  # noqa: B027
        """While the earlier revisions and their rows are still there."""

    @abstractmethod
    def write(self, connection: Connection, ids: Collection[str]) -> None:
        """When the new texts are in."""

    @staticmethod
    @abstractmethod
    def outdated(connection: Connection, settings: Settings) -> Stale | None:
        """The documents that `kvarn reprocess` is to prepare again for its sake."""
