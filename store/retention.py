"""Keeps the ledger, the outbox and the logs bounded. Each batch is a transaction that skips the rows others hold."""

from more_itertools import chunked

from schemas.ledger import NO_RUN
from schemas.nightly import Nightly
from store.changes import number_all
from store.database import Connection, named_sql
from store.deletions import record_deletions
from store.files import drop_unclaimed_files
from store.tallies import Tallies

queries = named_sql("retention")

AT_ONCE = 2000
MOST_DEAD_WORK = 20_000


def apply_retention(connection: Connection, keep: Nightly) -> dict[str, int]:
    """Returns the number of rows that have left each table."""
    logs = {
        "outbox": keep.keep_changes_days,
        "model_calls": keep.keep_calls_days,
        "missteps": keep.keep_calls_days,
        "alerts": keep.keep_reports_days,
    }
    number_all(connection)
    removed = {table: _trim(connection, table, days) for table, days in logs.items()}
    for table in ("nights", "reprocessings"):  # a few rows a day
        removed[table] = getattr(queries, table)(connection, days=keep.keep_reports_days)
    removed["tallies"] = _fold_tallies(connection, keep.keep_changes_days)
    drop_unclaimed_files(connection)
    return removed


def vacuum_ledger(connection: Connection) -> None:
    """A lease steps over finished rows until they are vacuumed, and a backfill keeps autovacuum busy elsewhere."""
    if queries.dead_work(connection) > MOST_DEAD_WORK:
        queries.vacuum_work(connection)


def _trim(connection: Connection, table: str, days: int) -> int:
    """Each batch goes on from the last, so the rows that stay are passed once."""
    removed = after = 0
    while ids := _trim_some(connection, table, days, after):
        removed, after = removed + len(ids), max(ids)
    return removed


def _trim_some(connection: Connection, table: str, days: int, after: int) -> list[int]:
    """The statement says of each row whether `kvarn check` counts it."""
    with connection.transaction():
        queries.hold_total(connection, table=table)
        is_counted = dict(getattr(queries, table)(connection, days=days, after=after, most=AT_ONCE))
        record_deletions(connection, table, sum(is_counted.values()))
    return list(is_counted)


def _fold_tallies(connection: Connection, days: int) -> int:
    """The nil run takes over the counts, so that the totals stay as they are."""
    folded = 0
    for runs in chunked([run for (run,) in queries.finished_runs(connection, days=days, nil=NO_RUN)], AT_ONCE):
        nil = Tallies()
        nil.add(NO_RUN)
        with connection.transaction():
            nil.write(connection)  # every writer locks this row before other runs'
            for accepted, done, embedded, llm_calls in list(queries.take_tallies(connection, runs=runs)):
                nil.add(NO_RUN, accepted=accepted, done=done, embedded=embedded, llm_calls=llm_calls)
                folded += 1
            nil.write(connection)
    return folded
