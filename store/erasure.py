"""Erasing purges a document: its originals, results, work and rejected events. A manifest takes its pack along."""

from collections.abc import Sequence

from store.arrivals import hold_intake
from store.database import Connection, named_sql, storable
from store.rejections import rejection_numbers
from store.tallies import Tallies

queries = named_sql("erasure")


def erase(connection: Connection, ids: Sequence[str]) -> set[str]:
    """Returns the ids that anything was stored under. Events sent before now can no longer bring them back."""
    ids = list(map(storable, ids))
    tallies = Tallies()
    with connection.transaction():
        hold_intake(connection)
        named, ids = ids, [*ids, *(id for (id,) in queries.files_of_packs(connection, ids=ids))]
        found = {id for (id,) in queries.lock_documents(connection, ids=ids)}
        for (run,) in queries.drop_work(connection, ids=ids):
            tallies.add(run, done=1)
        for number, document_id, run in queries.drop_rejections(connection, ids=ids, numbers=rejection_numbers(ids)):
            tallies.add(run, done=1)
            found |= {f"rejected:{number}", document_id}
        queries.drop_own_rows(connection, ids=ids)
        queries.drop_documents(connection, ids=ids)
        queries.remember(connection, ids=ids)
        tallies.write(connection)
    return found.intersection(named)
