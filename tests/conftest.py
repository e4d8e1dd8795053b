import functools
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import hypothesis
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from schemas.ledger import Place, Record
from schemas.settings import Settings
from store import ledger
from store.arrivals import accept
from store.database import connect
from store.schema import migrate
from store.vectors import use_embedding

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")

# The developer's own settings must never lead a test to their data. Downloads are shared.
for name in [name for name in os.environ if name.startswith("KVARN_") and name != "KVARN_CACHE"]:
    del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--postgres", help="a superuser's URL: store tests use that server and start no stack")


@dataclass
class Kvarn:
    """The installed command, run against one home."""

    home: Path
    environment: dict

    def command(self, *arguments):
        return [str(Path(sys.executable).with_name("kvarn")), *map(str, arguments)]

    def env(self):
        return os.environ | {"KVARN_HOME": str(self.home)} | self.environment

    def run(self, *arguments, expect=0):
        done = subprocess.run(
            self.command(*arguments), env=self.env(), cwd=self.home.parent, capture_output=True, text=True
        )
        assert expect is None or done.returncode == expect, done.stdout + done.stderr
        return done

    def json(self, *arguments, expect=0):
        return json.loads(self.run(*arguments, "--json", expect=expect).stdout)


def _memory_disk():
    """Where one has room, hundreds of test databases are made and dropped with no wait for a disk."""
    has_room = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 6 * 2**30  # noqa: PTH112
    return "/dev/shm" if has_room else None


@pytest.fixture(scope="session")
def stack():
    """One running local stack, shared by all tests: give documents ids and words of their own."""
    with tempfile.TemporaryDirectory(prefix="kvarn-", dir=_memory_disk()) as folder:
        kvarn = Kvarn(Path(folder) / "home", {})
        kvarn.home.mkdir(mode=0o700)
        (kvarn.home / "kvarn.toml").write_text("nightly.enabled = false\n")  # or a run at night would meet one
        try:
            kvarn.run("up")
            yield kvarn
        finally:
            kvarn.run("down")


@pytest.fixture(scope="session")
def postgres(request):
    if url := request.config.getoption("--postgres"):
        return url
    url = request.getfixturevalue("stack").json("status")["services"]["postgres"]["address"]
    with psycopg.connect(url, autocommit=True) as server:  # or it visits hundreds of test databases every minute
        server.execute("ALTER SYSTEM SET autovacuum_naptime = '1d'")
        server.execute("SELECT pg_reload_conf()")
    return url


@pytest.fixture(scope="session")
def new_database(postgres, request):
    """Makes migrated, empty databases, cloned from a template, and returns their URLs."""
    names = []

    def create(template):
        names.append(f"test_{uuid.uuid4().hex}")
        with psycopg.connect(postgres, autocommit=True) as server:
            server.execute(f"CREATE DATABASE {names[-1]} TEMPLATE {template}")
        return make_conninfo(postgres, dbname=names[-1])

    migrate(create("template0"))
    yield lambda: create(names[0])
    if request.config.getoption("--postgres"):  # the stack's own server is removed whole
        with psycopg.connect(postgres, autocommit=True) as server:
            for name in names:
                server.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.fixture
def database_url(new_database, postgres):
    yield (url := new_database())
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"DROP DATABASE IF EXISTS {conninfo_to_dict(url)['dbname']} WITH (FORCE)")


@pytest.fixture
def database(database_url):
    with connect(database_url) as connection:
        yield connection


@pytest.fixture(scope="session")
def real_data():
    """Real data that is not part of the project, where a checkout has it beside itself."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no real data beside the checkout")
    return folder


@pytest.fixture(scope="session")
def embedder():
    from jobs.embedding.embedder import Embedder

    settings = Settings()
    return Embedder(settings.embedding, settings.cache, 2)


@pytest.fixture
def send(database, embedder):
    """Hands events (dicts or bytes) to the ledger as intake does, each later in Kafka than the one before."""
    use_embedding(database, embedder.recipe)
    offsets = itertools.count()

    def send(*events, at=None, **record):
        values = [event if isinstance(event, bytes) else json.dumps(event).encode() for event in events]
        places = [Place(at or time.time_ns() // 10**6 + 1, next(offsets)) for _ in values]
        pairs = zip(values, places, strict=True)
        return accept(
            database, [Record(f"test@{place.offset}", None, value, place, **record) for value, place in pairs]
        )

    return send


@pytest.fixture(scope="session")
def prepare_with(embedder):
    """One step for each set of settings. They share the vectors of the readers' examples, which take seconds."""
    from jobs.preparation import Prepare

    steps, examples = {}, functools.cache(Prepare(embedder)._embed_texts)

    def prepare_with(**values):
        if repr(values) not in steps:
            steps[repr(values)] = Prepare(embedder, Settings(**values))
            steps[repr(values)]._embed_texts = lambda texts: examples(tuple(texts))
        return steps[repr(values)]

    return prepare_with


@pytest.fixture
def publish(database, prepare_with, send):
    """Takes events through the real ledger and steps, with no Kafka or Ray."""
    from ray_cluster.preparing import prepare_batch

    def publish(events=(), model_follows=False, **settings):
        assert send(*events) == []
        step = prepare_with(llm_model="any" if model_follows else None, **settings)
        while batch := ledger.lease(database, step.name, uuid.uuid4(), ledger.Appetite(budget=200_000)):
            prepare_batch(database, step, batch)

    return publish
