"""Backup and restore beside bare pg_dump and pg_restore.

python -m benchmarks.backup DATABASE_URL

The URL is a superuser's, of a store on this machine, such as one that benchmarks.large_store has filled. CPU time
includes the server's, so nothing else may use that. Each restore goes into a new database, which is dropped again.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from psycopg.conninfo import make_conninfo

from benchmarks.meter import processor_seconds
from ops.backup.pg_tools import JOBS
from ops.backup.restoring import restore
from ops.backup.taking import back_up
from ops.stack.programs import POSTGRES
from schemas.settings import Settings
from store.database import connect


@contextmanager
def timed(name: str, url: str) -> Iterator[None]:
    with connect(url) as connection:
        processes = [psutil.Process(), psutil.Process(psutil.Process(connection.info.backend_pid).ppid())]
    started, used = time.perf_counter(), processor_seconds(processes)
    yield
    seconds = time.perf_counter() - started
    time.sleep(1)  # a backend's time counts once it has ended
    print(f"{name}: {seconds:.1f} s, {processor_seconds(processes) - used:.1f} s of CPU", flush=True)


@contextmanager
def empty_database(url: str) -> Iterator[str]:
    with connect(url) as server:
        server.execute("CREATE DATABASE restored TEMPLATE template0")
        try:
            yield make_conninfo(url, dbname="restored")
        finally:
            server.execute("DROP DATABASE restored WITH (FORCE)")


def main(url: str, folder: Path) -> None:
    settings, bare, backup = Settings(home=folder / "home", database_url=url), folder / "bare", folder / "backup"
    tools = POSTGRES.prefix(settings.cache) / "bin"
    with timed("kvarn backup", url):
        rows = back_up(settings, backup, lambda _: None).rows
    print(f"{rows:,} rows in {backup.stat().st_size / 1e6:.0f} MB")
    with timed("pg_dump", url):
        subprocess.run([tools / "pg_dump", "-Fc", "--compress=zstd:1", "--file", bare, url], check=True)
    with empty_database(url) as empty, timed("kvarn restore", url):
        restore(settings.replacing({"database_url": empty}), backup, start=False, progress=lambda _: None)
    with empty_database(url) as empty, timed("pg_restore", url):
        subprocess.run([tools / "pg_restore", f"--jobs={JOBS}", "--dbname", empty, bare], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
