"""What a model has written outlasts a new preparation of the same text."""

import hashlib
from collections.abc import Mapping

from psycopg.types.json import Jsonb

from schemas.ledger import SUMMARISE, NewWork, Priority, Work
from schemas.results import Prepared
from store.database import Connection, named_sql
from store.ledger import Finished

queries = named_sql("redone")


class Redone:
    """Made before a batch's earlier results go. It knows the revisions among them that are prepared once more."""

    def __init__(self, connection: Connection, results: Mapping[Work, Prepared]) -> None:
        self._connection, self._results = connection, results
        by_revision = {(work.document_id, work.revision): prepared for work, prepared in results.items()}
        ids, revisions = [id for id, _ in by_revision], [revision for _, revision in by_revision]
        self._queued: set[str] = set()
        self._same: dict[str, object] = {}
        for id, revision, digest, queued, written in queries.shown(connection, ids=ids, revisions=revisions):
            if queued:
                self._queued.add(id)
            if digest == hashlib.sha256(by_revision[id, revision].document.text.encode()).digest():
                self._same[id] = written

    def restore(self) -> None:
        if self._same:
            queries.restore(self._connection, written=Jsonb(self._same))

    def what_follows(self, work: Work, finished: Finished) -> NewWork | None:
        """A reprocessing redoes a summary only if the text has changed, and asks no model before its own turn."""
        step, reprocessing = self._results[work].next_step, finished.priority >= Priority.REPROCESS
        stands = reprocessing and step == SUMMARISE and work.document_id in self._same
        if not step or stands or work.document_id in self._queued:
            return None
        priority = Priority.HELD if reprocessing else finished.priority
        return NewWork(work.document_id, work.revision, step, priority, work.size, finished.runs)
