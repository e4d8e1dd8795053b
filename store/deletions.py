"""The totals by which `kvarn check` tells a deletion from a loss. Each is recorded in the transaction that it counts.

Intake counts the documents and Kafka records that it adds. For the other tables, the most that a check saw must do.
"""

from store.database import Connection, named_sql

queries = named_sql("deletions")


def record_additions(connection: Connection, table: str, rows: int) -> None:
    if rows:
        queries.record(connection, name=table, added=rows, deleted=0)


def record_deletions(connection: Connection, table: str, rows: int) -> None:
    if rows:
        queries.record(connection, name=table, added=0, deleted=rows)
