import uuid
from dataclasses import dataclass

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from schemas.migration import Request


@dataclass
class Side:
    """A superuser's connection. It and `url` have the test's own schema first on their search path."""

    url: str
    schema: str
    connection: psycopg.Connection

    def run(self, statements, parameters=None):
        return self.connection.execute(statements, parameters)

    def rows(self, query, parameters=None):
        return self.run(query, parameters).fetchall()

    def value(self, query, parameters=None):
        return self.run(query, parameters).fetchone()[0]


@pytest.fixture(scope="session")
def two_databases(postgres, request):
    """The URLs of a source and a destination database that all migration tests share."""
    names = [f"test_{side}_{uuid.uuid4().hex}" for side in ("source", "destination")]
    with psycopg.connect(postgres, autocommit=True) as server:
        for name in names:
            server.execute(f"CREATE DATABASE {name} TEMPLATE template0")
    yield [make_conninfo(postgres, dbname=name) for name in names]
    if request.config.getoption("--postgres"):  # the stack's own server is removed whole
        with psycopg.connect(postgres, autocommit=True) as server:
            for name in names:
                server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def schema():
    return f"test_{uuid.uuid4().hex[:12]}"


def side_in(database, schema):
    url = make_conninfo(database, options=f"-csearch_path={schema},public")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"SET synchronous_commit = off; CREATE SCHEMA {schema}")
        yield Side(url, schema, connection)


@pytest.fixture
def source(two_databases, schema):
    yield from side_in(two_databases[0], schema)


@pytest.fixture
def destination(two_databases, schema):
    yield from side_in(two_databases[1], schema)


@pytest.fixture
def request_for(source, destination):
    """`request_for("speeches", delete_source=True)`. Any field of the request can be given."""
    return lambda *tables, **fields: Request(
        **{"source": source.url, "destination": destination.url, "tables": tables} | fields
    )
