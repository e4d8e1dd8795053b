"""A server or a client that is frozen keeps its connection, and says nothing on it."""

import select
import socket
import threading
from contextlib import contextmanager, suppress

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from schemas.errors import UnavailableError
from store.database import connect, copy_rows
from store.stalls import Stalls
from tests.eventually import eventually


@contextmanager
def freezable(database_url):
    """The database behind a relay that takes one connection, and passes nothing on once the event is set."""
    server, frozen = conninfo_to_dict(database_url), threading.Event()

    def relay():
        with listener.accept()[0] as near, socket.create_connection((server["host"], server["port"])) as far:
            while (ready := select.select([near, far], [], [])[0][0]) and (data := ready.recv(65536)):
                if not frozen.is_set():
                    (far if ready is near else near).sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield make_conninfo(database_url, port=listener.getsockname()[1]), frozen


def test_wait_for_a_frozen_postgres_ends_and_a_slow_statement_does_not(database_url, monkeypatch):
    monkeypatch.setattr("store.wary.SILENCE_SECONDS", 0.05)
    with connect(database_url) as connection:
        assert connection.execute("SELECT 1 FROM pg_sleep(0.3)").fetchone() == (1,)
    monkeypatch.undo()
    with freezable(database_url) as (url, frozen), pytest.raises(UnavailableError, match="no answer"):  # noqa: PT012, SIM117
        with connect(url) as connection, connection.transaction():
            monkeypatch.setattr("store.wary.SILENCE_SECONDS", 0.05)
            monkeypatch.setattr("store.wary.PROBE_SECONDS", 2)
            frozen.set()
            connection.execute("SELECT 1")


def test_process_that_froze_in_a_copy_loses_its_locks(database, database_url, monkeypatch):
    monkeypatch.setattr("store.stalls.STALL_SECONDS", 0)
    database.execute("CREATE TABLE numbers (n int)")
    stalls = Stalls()

    def is_free():
        stalls.end(database)
        return database.execute("SELECT pg_try_advisory_lock(1)").fetchone()[0]

    def freezing():
        assert not is_free()
        yield [1]
        eventually(is_free, 20)

    with connect(database_url) as frozen:
        frozen.execute("SELECT pg_advisory_lock(1)")
        with suppress(psycopg.OperationalError):
            copy_rows(frozen, "numbers", {"n": "int4"}, freezing())
    assert database.execute("SELECT count(*) FROM numbers").fetchone() == (0,)
