"""Installs a program into the cache, once. An interrupted install is begun again, from the packages it had got."""

import asyncio
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import rattler
from rattler.exceptions import GatewayError, InstallerError, SolverError

from jobs.programs.locks import locked
from jobs.programs.program import Program
from schemas.errors import SetupError, UnavailableError

Advance = Callable[[int], None]


def install_once(program: Program, cache: Path, fill: Callable[[], None], say: Callable[[str], None]) -> None:
    """`fill` puts the program's files in its folder."""
    if program.is_installed(cache):  # without the lock, so that a full cache may be read-only
        return
    waiting = f"Waiting for another Kvarn to install {program.title}."
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with locked(cache / f"{program.folder}.lock", lambda: say(waiting)):
            if not program.is_installed(cache):
                fill()
                program.receipt(cache).write_bytes(os.fsencode(program.prefix(cache)))
    except SolverError as error:
        raise SetupError(f"conda-forge has no {program.title} for this system: {error}") from error
    except (GatewayError, InstallerError, OSError, RuntimeError) as error:
        raise UnavailableError(
            f"{program.title} could not be downloaded into {cache}: {error}\n"
            "Check the network and the disk, and try again. What has arrived is kept."
        ) from error


def fetch_from_conda(program: Program, cache: Path, advance: Advance | None = None) -> None:
    packages = packages_of(program, cache) if program.receipt(cache).exists() else _solve(program, cache)
    link(packages, program.prefix(cache), cache, advance)


def _solve(program: Program, cache: Path) -> list[rattler.RepoDataRecord]:
    gateway = rattler.Gateway(cache_dir=cache / "conda" / "index")
    system = rattler.VirtualPackage.detect()
    return asyncio.run(rattler.solve(["conda-forge"], program.conda_specs, gateway, virtual_packages=system))


def packages_of(program: Program, cache: Path) -> list[rattler.RepoDataRecord]:
    """What an earlier install chose, so that installing it in another folder needs no network."""
    return [rattler.PrefixRecord.from_path(file) for file in program.prefix(cache).glob("conda-meta/*.json")]


def link(packages: list[rattler.RepoDataRecord], prefix: Path, cache: Path, advance: Advance | None = None) -> None:
    shutil.rmtree(prefix, ignore_errors=True)
    store = cache / "conda" / "packages"
    reporter = _Reporter(advance) if advance else None  # type: ignore[abstract]
    asyncio.run(rattler.install(packages, prefix, store, show_progress=False, reporter=reporter))


class _Reporter(rattler.InstallerReporter):
    """Turns each package's running total into steps of one bar."""

    def __init__(self, advance: Advance) -> None:
        self.advance = advance
        self.arrived: dict[int, int] = {}

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self.advance(progress - self.arrived.get(download_idx, 0))
        self.arrived[download_idx] = progress
