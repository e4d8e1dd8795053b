import uuid

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.in_process import InProcess


@pytest.fixture
def kvarn_on(tmp_path):
    """The command, in a new home whose store is at this URL."""

    def kvarn_on(url, **environment):
        return InProcess(tmp_path / uuid.uuid4().hex, {"KVARN_DATABASE_URL": url} | environment)

    return kvarn_on


@pytest.fixture
def empty_url(postgres):
    """A database with nothing but pgvector, whose owner is no superuser."""
    name, password = f"test_{uuid.uuid4().hex}", "p@ss word"
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'")
        server.execute(f"CREATE DATABASE {name} OWNER {name} TEMPLATE template0")
        with psycopg.connect(postgres, dbname=name) as superuser:
            superuser.execute("CREATE EXTENSION vector")
        yield make_conninfo(postgres, dbname=name, user=name, password=password)
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")
        server.execute(f"DROP ROLE {name}")
