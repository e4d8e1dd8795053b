"""Fetches the local stack's programs, and shows how far it has got."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from jgo.maven import MavenContext
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from jobs.programs.install import Advance, fetch_from_conda, install_once, link, packages_of
from jobs.programs.program import Program
from ops.cli.output import say
from ops.stack.programs import POSTGRES, check_cache_path, postgres_cache
from schemas.errors import UnavailableError

JARS = Path(__file__).with_name("kafka_jars.txt")


def install(program: Program, cache: Path) -> None:
    check_cache_path(cache)
    with _readable_by_all():
        install_once(program, cache, lambda: _download(program, cache), say)
        if program is POSTGRES:
            target = postgres_cache(cache)
            install_once(program, target, lambda: link(packages_of(program, cache), program.prefix(target), cache), say)


def _download(program: Program, cache: Path) -> None:
    with _progress(program) as advance:
        if program.conda_specs:
            fetch_from_conda(program, cache, advance)
        else:
            _fetch_jars(program.prefix(cache), advance)


def _fetch_jars(folder: Path, advance: Advance) -> None:
    maven = MavenContext(repo_cache=folder / "arriving", timeout=60)
    shutil.rmtree(maven.repo_cache, ignore_errors=True)

    def fetch(pin: str) -> None:
        coordinates, sha256 = pin.split()
        group, name, version = coordinates.split(":")
        jar = folder / f"{name}-{version}.jar"
        if not jar.exists():
            arrived = maven.project(group, name).at_version(version).artifact().resolve()
            if hashlib.sha256(arrived.read_bytes()).hexdigest() != sha256:
                raise UnavailableError(f"{jar.name} arrived with the wrong SHA-256. Run `kvarn up` again.")
            arrived.replace(jar)
        advance(jar.stat().st_size)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(fetch, JARS.read_text().splitlines()[1:]))
    shutil.rmtree(maven.repo_cache, ignore_errors=True)


@contextmanager
def _progress(program: Program) -> Iterator[Advance]:
    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    say(f"Fetching {program.title}.")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(program.title, total=program.download_bytes)
        yield lambda size: bar.advance(task, size)


@contextmanager
def _readable_by_all() -> Iterator[None]:
    """Root's Postgres is run by another user, whatever root's umask."""
    previous = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(previous)
