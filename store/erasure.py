"""Erasing purges a document: its originals, results, work and rejected events. A pack's id takes its files along."""

from collections.abc import Sequence
from itertools import chain

from schemas.packs import document_id_in, pack_with_id
from store.alerts import erase_mentions
from store.arrivals import hold_intake
from store.database import Connection, named_sql, storable
from store.deletions import record_deletions
from store.rejections import rejection_numbers
from store.tallies import Tallies

queries = named_sql("erasure")


def erase(connection: Connection, ids: Sequence[str]) -> set[str]:
    """Returns the ids that anything was stored under. Events sent before now can no longer bring them back."""
    named = list(map(storable, ids))
    tallies = Tallies()
    with connection.transaction():
        hold_intake(connection)
        packs = {id: pack for id in named if (pack := pack_with_id(id))}
        packs.update(queries.packs_of_manifests(connection, ids=named))
        files = {id: _files_of(connection, pack) for id, pack in packs.items()}
        ids = [*named, *chain(*files.values())]
        found = {id for (id,) in queries.lock_documents(connection, ids=ids)} | set(filter(files.get, files))
        queries.lock_texts(connection, ids=ids)
        for (run,) in queries.drop_work(connection, ids=ids):
            tallies.add(run, done=1)
        for number, document_id, run in queries.drop_rejections(connection, ids=ids, numbers=rejection_numbers(ids)):
            tallies.add(run, done=1)
            found |= {f"rejected:{number}", document_id}
        for table, rows in list(queries.rows_to_drop(connection, ids=ids, packs=list(packs.values()))):
            record_deletions(connection, table, rows)
        queries.drop_mentions(connection, ids=ids)
        erase_mentions(connection, ids)
        queries.drop_own_rows(connection, packs=list(packs.values()))
        queries.drop_documents(connection, ids=ids)
        queries.drop_from_chats(connection, ids=list(found.intersection(ids)))
        queries.remember(connection, ids=ids)
        tallies.write(connection)
    return found.intersection(named)


def _files_of(connection: Connection, pack: str) -> list[str]:
    return [id for (id,) in queries.files_of_pack(connection, pack=pack, prefix=document_id_in(pack))]
