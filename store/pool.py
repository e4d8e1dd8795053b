"""Connections for a service that answers many callers."""

from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg_pool import ConnectionPool

from store.database import CONNECTION_OPTIONS, Connection, configure, outages
from store.wary import WaryConnection

WAIT_SECONDS = 5


class Pool:
    """Outlives a restart of Postgres: a connection is tried before it is lent, and lost ones are made anew."""

    def __init__(self, url: str | None) -> None:
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            url or "",
            connection_class=WaryConnection,
            kwargs=CONNECTION_OPTIONS,
            configure=self._configure,
            check=self._check,
            min_size=1,
            max_size=8,
            timeout=WAIT_SECONDS,
            reconnect_timeout=2,  # then the next caller starts afresh, where the pool would wait ever longer
            open=False,
        )

    def __enter__(self) -> "Pool":
        self._pool.open()
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with outages(), self._pool.connection() as connection:
            yield connection

    @staticmethod
    def _configure(connection: Connection) -> None:
        configure(connection)
        connection.execute("SET statement_timeout = '30s'")

    def _check(self, connection: Connection) -> None:
        """When one connection is lost they all are, and the pool would pause longer after each that it tried."""
        try:
            ConnectionPool.check_connection(connection)
        except psycopg.OperationalError:
            self._pool.check()
            raise
