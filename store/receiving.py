"""A database that receives a store: what is done before the rows arrive, and after."""

from psycopg import sql

from schemas.errors import SetupError
from schemas.telling import Tell
from store.custody import Custody, has_table, queries, row_counts, set_custody, store_tables, table
from store.database import Connection
from store.heartbeats import heartbeats
from store.schema import check_server
from store.vectors import mirror_sets

SEEDED = {"change_feed", "numberings"}
FILLED_BY_A_START = {*SEEDED, "alert_receivers", "embedding_recipes", "positions", "riksdag_following"}
FILLED_BY_IDLING = {"alerts", "alert_deliveries", "check_results", "nights", "reprocessings", "ledger_samples"}


def check_vacant(connection: Connection) -> None:
    """A store that Kvarn has only started on, and stopped, may be replaced."""
    check_server(connection)
    if not all(queries.can_host(connection)):
        raise SetupError("Kvarn needs the right to create schemas, and a superuser to run CREATE EXTENSION vector.")
    if any(rows for name, rows in row_counts(connection).items() if name not in FILLED_BY_A_START | FILLED_BY_IDLING):
        raise SetupError("It holds a store already, and two cannot be joined. Name an empty database.")
    if has_table(connection, "heartbeats") and any(b.fresh for b in heartbeats(connection).values()):
        raise SetupError("Kvarn's services have worked in it in the last 30 seconds. Stop them first.")


def make_room(connection: Connection, arriving: Custody, source: Connection) -> None:
    """Removes the seeded rows, or those of an earlier attempt, and the indexes that are quicker to build afterwards."""
    with connection.transaction():
        set_custody(connection, arriving)
        tables = [table(name) for name in store_tables(connection) if name != "embedding_recipes"]
        connection.execute(sql.SQL("TRUNCATE {}").format(sql.SQL(", ").join(tables)))
        mirror_sets(source, connection)
        for (index,) in list(queries.defer_indexes(connection)):
            connection.execute(sql.SQL("DROP INDEX {}").format(sql.SQL(index)))


def build_indexes(connection: Connection, progress: Tell) -> None:
    definitions = queries.deferred_indexes(connection)
    for number, definition in enumerate(definitions, 1):
        progress(f"Building index {number} of {len(definitions)}")
        with connection.transaction():
            connection.execute(definition)
            queries.index_built(connection, definition=definition)
    progress("Gathering statistics")
    connection.execute(sql.SQL("ANALYZE {}").format(sql.SQL(", ").join(map(table, store_tables(connection)))))


def carry_sequences(source: Connection, destination: Connection) -> None:
    """Also those of empty tables, and those that belong to no table."""
    for name, value in list(queries.sequences(source)):
        queries.set_sequence(destination, name=name, value=value)
