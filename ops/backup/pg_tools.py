"""Runs pg_dump and pg_restore, from the local stack's build of Postgres, with no secret on a command line."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

from more_itertools import ilen
from psycopg.conninfo import conninfo_to_dict

from ops.migration.addresses import SECRETS, shown
from ops.stack.programs import POSTGRES
from schemas.errors import BadInputError, KvarnError, SetupError
from store.backups import LEFT_EMPTY, RESTORER, SCHEMAS

JOBS = min(os.cpu_count() or 1, 4)
ONLY_THE_STORE = [f"--schema={schema}" for schema in SCHEMAS]
OF_NO_SERVER = ["--no-owner", "--no-privileges", "--no-tablespaces", "--no-publications", "--no-security-labels"]
COPY = re.compile(rb'COPY "((?:[^"]|"")+)"\."((?:[^"]|"")+)" ')
END_OF_COPY = b"\\.\n"
UNKNOWN_TO_POSTGRES_16 = '"transaction_timeout"'  # pg_restore sets it on every server


class PgTools:
    def __init__(self, cache: Path) -> None:
        if not POSTGRES.is_installed(cache):
            from ops.stack.downloads import install

            install(POSTGRES, cache)
        self._folder = POSTGRES.prefix(cache) / "bin"

    @contextmanager
    def dumping(self, url: str, snapshot: str, target: Path) -> Iterator[None]:
        """pg_dump works during the block, whose end waits for it."""
        options = ["--format=custom", "--compress=zstd:1", "--quote-all-identifiers", "--lock-wait-timeout=60s"]
        options += [f"--snapshot={snapshot}", f"--file={target}", "--no-sync", *ONLY_THE_STORE]
        options += [f"--exclude-table-data=kvarn.{name}" for name in LEFT_EMPTY]
        with tempfile.TemporaryFile() as log, _login(url) as (login, environment):
            with self._running("pg_dump", [*login, *options], environment, log, log) as process:
                yield
            if process.returncode:
                raise KvarnError(f"No backup was made. {_last_words(process, log)}")

    def count_rows(self, backup: Path) -> dict[str, int]:
        """Unpacks all of it, with no database."""
        counts = {}
        with tempfile.TemporaryFile() as log:
            arguments = ["--data-only", "--file=-", str(backup.absolute())]
            with self._running("pg_restore", arguments, {}, subprocess.PIPE, log) as process:
                assert process.stdout
                for line in process.stdout:
                    if table := COPY.match(line):
                        name = b".".join(table.groups()).decode().replace('""', '"')
                        counts[name] = ilen(takewhile(END_OF_COPY.__ne__, process.stdout))
            if process.returncode:
                raise BadInputError(f"{backup} cannot be unpacked. {_last_words(process, log)}")
        return counts

    def restore(self, backup: Path, url: str, server_settings: dict[str, str]) -> None:
        """Stops at the first error. pg_restore's own option for that would stop at once on Postgres 16."""
        options = [*ONLY_THE_STORE, *OF_NO_SERVER, f"--jobs={JOBS}", str(backup.absolute())]
        went_on = False
        with _login(url) as (login, environment):
            environment["PGAPPNAME"] = RESTORER
            if server_settings:
                environment["PGOPTIONS"] = " ".join(f"-c {name}={value}" for name, value in server_settings.items())
            pipe = subprocess.PIPE
            with self._running("pg_restore", [*login, *options], environment, pipe, subprocess.STDOUT) as process:
                assert process.stdout
                for line in (raw.decode(errors="replace").strip() for raw in process.stdout):
                    if line.startswith("pg_restore: error:") and UNKNOWN_TO_POSTGRES_16 not in line:
                        raise SetupError(f"{line}. Put that right and run the command again.")
                    went_on = line.startswith("pg_restore: warning: errors ignored on restore")
        if process.returncode and not went_on:
            raise KvarnError(f"pg_restore ended with status {process.returncode}. Run the command again.")

    @contextmanager
    def _running(
        self, program: str, arguments: list[str], environment: dict[str, str], output: Any, errors: Any
    ) -> Iterator[subprocess.Popen[bytes]]:
        command, environment = [str(self._folder / program), *arguments], os.environ | environment | {"LC_ALL": "C"}
        with subprocess.Popen(command, bufsize=2**20, env=environment, stdout=output, stderr=errors) as process:
            try:
                yield process
                process.wait()
            finally:
                process.terminate()


@contextmanager
def _login(url: str) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Arguments and variables. Of libpq's secrets only the password has a variable, so the others go in a file."""
    secrets = {name: str(value) for name, value in conninfo_to_dict(url).items() if name in SECRETS}
    environment = {"PGPASSWORD": secrets.pop("password")} if "password" in secrets else {}
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as service:
        if secrets:
            print("[kvarn]", *map("=".join, secrets.items()), sep="\n", file=service, flush=True)
            environment |= {"PGSERVICEFILE": service.name, "PGSERVICE": "kvarn"}
        yield ["--no-password", f"--dbname={shown(url)}"], environment


def _last_words(process: subprocess.Popen[bytes], log: IO[bytes]) -> str:
    log.seek(0)
    return " ".join(log.read(1000).decode(errors="replace").split()) or f"Its status was {process.returncode}."
