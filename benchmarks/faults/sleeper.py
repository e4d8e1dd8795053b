"""A real worker is frozen with a batch in hand, and woken when another has published that batch."""

import signal
import time
from typing import Any
from urllib.parse import urlsplit

import psutil

from benchmarks.faults.patience import patiently
from benchmarks.faults.rig import Rig, living, send_signal
from ops.ingest import Ingestion
from schemas.events import Event, Sourced
from store.database import Connection, connect
from tests.events import distinct_speeches

HELD = "SELECT document_id FROM work WHERE state = 'running' AND step = 'prepare'"
ASKING_FOR_VECTORS = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND strpos(query, 'halfvec_send') > 0"
HELD_UP = "SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
IN_TRANSACTION = "SELECT FROM pg_stat_activity WHERE pid = ANY(%s) AND backend_xid IS NOT NULL"
# A row that is written again, even with the same values, gets a new xmin.
VERSIONS = [
    *(f"SELECT xmin::text FROM {table} ORDER BY document_id" for table in ("texts", "work")),
    "SELECT xmin::text FROM summaries ORDER BY document_id, method",
    "SELECT xmin::text FROM tallies ORDER BY run",
    "SELECT count(*) FROM outbox",
    "SELECT count(*) FROM api.passages",
]


def wake_a_sleeper(rig: Rig) -> tuple[int, bool]:
    """How many documents it held, and whether the store is as it was before it woke and came to write them."""
    sleeper, other = patiently(lambda: _two_workers(rig), "the second node has no worker")
    with connect(rig.settings.database_url) as connection:
        held = _freeze_with_a_batch(rig, connection, sleeper, other)
        patiently(lambda: not _rows(connection, "SELECT FROM work"), "the sleeper's work is not done")
        before = [_rows(connection, query) for query in VERSIONS]
        with connection.transaction():  # where it is held up, it is seen to have come
            connection.execute("SELECT FROM documents WHERE id = ANY(%s) FOR UPDATE", [held])
            send_signal([sleeper], signal.SIGCONT)
            sessions = patiently(lambda: _rows(connection, HELD_UP), "the sleeper has not come to write")
        patiently(lambda: not _rows(connection, IN_TRANSACTION, [pid for (pid,) in sessions]), "it does not finish")
        time.sleep(3)  # for its other lanes
        return len(held), bool(living([sleeper])) and before == [_rows(connection, query) for query in VERSIONS]


def _two_workers(rig: Rig) -> list[psutil.Process]:
    """Each has started when it has a connection for each of its lanes."""
    return workers if len(workers := [w for w in rig.members("worker") if _sessions(rig, w) > 3]) == 2 else []


def _sessions(rig: Rig, worker: psutil.Process) -> int:
    port = urlsplit(rig.settings.database_url).port
    return sum(bool(link.raddr) and link.raddr.port == port for link in worker.net_connections("tcp"))


def _freeze_with_a_batch(rig: Rig, connection: Connection, sleeper: psutil.Process, other: psutil.Process) -> list[str]:
    """The other is frozen meanwhile, so every lease is the sleeper's. A lock stops it when it has read its batch."""
    send_signal([other], signal.SIGSTOP)
    speeches = [Sourced("sleeper", Event(**event)) for event in distinct_speeches(20, sentences=20)[1]]
    with connect(rig.settings.database_url) as blocker, blocker.transaction():
        blocker.execute("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK vectors")
        Ingestion(rig.settings, print, print).run(speeches, wait=False)
        patiently(lambda: _rows(connection, ASKING_FOR_VECTORS), "the sleeper has taken no work")
        send_signal([sleeper], signal.SIGSTOP)
        held = [id for (id,) in _rows(connection, HELD)]
    send_signal([other], signal.SIGCONT)
    return held


def _rows(connection: Connection, query: str, *parameters: Any) -> list[Any]:
    return connection.execute(query, parameters).fetchall()
