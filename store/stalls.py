"""Postgres ends a transaction that idles, but waits for ever on a process that froze in the middle of a COPY."""

import time
from datetime import datetime

from store.database import Connection, named_sql

queries = named_sql("stalls")

STALL_SECONDS = 30


class Stalls:
    def __init__(self) -> None:
        self._seen_since: dict[tuple[int, datetime, int], float] = {}

    def end(self, connection: Connection) -> None:
        """Ends the sessions, and so the locks, of Kvarn's copies that have had no byte between looks so far apart."""
        now = time.monotonic()
        self._seen_since = {copy: self._seen_since.get(copy, now) for copy in queries.waiting_copies(connection)}
        for (pid, started, _), since in self._seen_since.items():
            if now - since > STALL_SECONDS:
                queries.end_session(connection, pid=pid, started=started)
