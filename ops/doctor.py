"""What is wrong with this installation, and the cure. It starts nothing and downloads nothing."""

import os
import platform
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from ops.alerts.receivers import check_urls
from ops.stack import lifecycle, processes, ray_head, readiness
from ops.stack.layout import KVARN_SERVICES, SERVERS
from ops.stack.programs import PROGRAMS_OF, check_cache_path
from ops.stack.record import running
from schemas.errors import KvarnError, SetupError, UnavailableError
from schemas.settings import Settings, load_settings, settings_file
from serving.sockets import require_free_ports
from store.database import connect
from streams.kafka import check_kafka

SYSTEMS = {("Linux", "x86_64"), ("Linux", "aarch64"), ("Darwin", "arm64")}
GIB = 1 << 30
MEMORY_NEEDED = 3 * GIB
ROOM_TO_RUN = 1 * GIB
ROOM_TO_INSTALL = 2 * GIB


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    message: str

    def __str__(self) -> str:
        return f"{'ok' if self.ok else 'WRONG':<6}{self.name:<11}{self.message}"


def examine() -> Iterator[Finding]:
    yield _check("platform", _platform)
    yield _check("memory", _memory)
    try:
        settings = load_settings()
    except SetupError as error:
        yield Finding("settings", False, str(error))
        return
    yield _check("settings", partial(_settings, settings))
    if settings.alert_urls:
        yield _check("alerts", partial(_alert_urls, settings))
    yield _check("home", partial(_room, settings.home, "KVARN_HOME", ROOM_TO_RUN))
    yield _check("downloads", partial(_downloads, settings))
    yield _check("stack", partial(_stack, settings))
    yield from _services(settings)


def _check(name: str, check: Callable[[], str]) -> Finding:
    """A check says what it found, or raises what is wrong."""
    try:
        return Finding(name, True, check())
    except (KvarnError, OSError) as error:
        return Finding(name, False, str(error))


def _platform() -> str:
    system, machine = platform.system(), platform.machine()
    if (system, machine) not in SYSTEMS or (system == "Linux" and platform.libc_ver()[0] != "glibc"):
        raise SetupError(f"This {system} on {machine} is not supported. Use Linux with glibc, or macOS on Arm.")
    return f"{system} on {machine}, Python {platform.python_version()}"


def _memory() -> str:
    total = psutil.virtual_memory().total
    if total < MEMORY_NEEDED:
        raise SetupError(f"{_gib(total)}, and the stack needs {_gib(MEMORY_NEEDED)}. Give the machine more.")
    return _gib(total)


def _settings(settings: Settings) -> str:
    file = settings_file()
    if settings.kafka and not settings.kafka_bootstrap:
        raise SetupError(f"[kafka] in {file} has no effect on the local Kafka. Set kafka_bootstrap, or remove it.")
    if not settings.ray_address:
        ray_head.require_gpus(settings)
    return str(file) if file.exists() else f"No {file}, which `kvarn init` would write."


def _alert_urls(settings: Settings) -> str:
    check_urls(settings)
    return "Apprise can use each of alert_urls. `kvarn alerts test` tries them."


def _room(folder: Path, variable: str, needed: int) -> str:
    nearest = next(step for step in (folder, *folder.parents) if step.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise SetupError(f"{nearest} is not a folder that you may write in. Name another in {variable}.")
    if (free := shutil.disk_usage(nearest).free) < needed:
        raise SetupError(f"{folder} has {_gib(free)} free and needs {_gib(needed)}. Make room, or set {variable}.")
    return f"{folder} has {_gib(free)} free"


def _downloads(settings: Settings) -> str:
    programs = [program for server in lifecycle.local_servers(settings) for program in PROGRAMS_OF[server]]
    if missing := [program.title for program in programs if not program.is_installed(settings.cache)]:
        check_cache_path(settings.cache)
        return f"`kvarn up` will fetch {', '.join(missing)}; {_room(settings.cache, 'KVARN_CACHE', ROOM_TO_INSTALL)}"
    return f"The programs are in {settings.cache}"


def _stack(settings: Settings) -> str:
    layout = lifecycle.layout_of(settings)
    if record := running(layout):
        if names := record.differences(settings):
            raise SetupError(f"It runs with other settings ({', '.join(names)}). Run `kvarn down`, then `kvarn up`.")
        return "Running"
    if processes.members(layout, processes.SUPERVISOR):
        return "Starting or stopping"
    if orphans := processes.members(layout):
        raise SetupError(f"{len(orphans)} processes have lost their supervisor. `kvarn up` or `kvarn down` ends them.")
    require_free_ports(settings)
    return "Not running. `kvarn up` starts it."


def _services(settings: Settings) -> Iterator[Finding]:
    """All of a running stack's; otherwise the user's own."""
    record = running(lifecycle.layout_of(settings)) if os.access(settings.home, os.X_OK) else None
    resolved = record.settings(settings) if record else settings
    services = lifecycle.services(resolved) if record else {}
    for name in (*SERVERS, *KVARN_SERVICES):
        state = services[name]["state"] if record else "external"
        if record or (name in SERVERS and name not in lifecycle.local_servers(settings)):
            yield _check(name, partial(_service, name, state, resolved))


def _service(name: str, state: str, settings: Settings) -> str:
    if problem := "It has died and is being restarted." if state == "restarting" else _problem(name, settings):
        raise SetupError(problem if state == "external" else f"{problem} See `kvarn logs {name}`.")
    return "Your own, and it answers" if state == "external" else "Running"


def _problem(name: str, settings: Settings) -> str | None:
    if problem := readiness.problem_of(name, settings):
        return problem
    if name == "kafka":
        try:
            check_kafka(settings)
        except UnavailableError as error:
            return str(error)
    if name == "postgres":
        with connect(settings.database_url) as connection:
            if not connection.execute("SELECT FROM pg_available_extensions WHERE name = 'vector'").rowcount:
                return "This Postgres lacks the extension pgvector. Install version 0.8 or later on the server."
    return None


def _gib(size: int) -> str:
    return f"{size / GIB:.1f} GiB"
