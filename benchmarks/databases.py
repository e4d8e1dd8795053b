"""Databases that last as long as a measurement."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import make_conninfo

from store.database import Connection, connect
from store.schema import migrate


@contextmanager
def scratch_database(server: str, *statements: str) -> Iterator[str]:
    name = f"benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            with psycopg.connect(server, dbname=name, autocommit=True) as connection:
                for statement in (*statements, "CHECKPOINT"):
                    connection.execute(statement)
            yield make_conninfo(server, dbname=name)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def scratch_store(server: str) -> Iterator[Connection]:
    with scratch_database(server) as url:
        migrate(url)
        with connect(url) as connection:
            yield connection
