"""Finds a stack's processes by a mark that they inherit, so that neither an orphan nor a reused pid can mislead."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

import psutil

from ops.stack.layout import Layout

MARK = "STACK_OF_KVARN"
SUPERVISOR = "supervisor"
CENSUS_SECONDS = 0.5  # a census reads every process of the machine


def mark(layout: Layout, service: str) -> str:
    return f"kvarn-{layout.id}/{service}"


def marked(layout: Layout, service: str) -> dict[str, str]:
    """SPT_NOENV keeps Ray's workers from writing their titles over the environment."""
    return {MARK: mark(layout, service), "SPT_NOENV": "1"}


def service_of(layout: Layout, process: psutil.Process) -> str | None:
    """Postgres overwrites its environment, so it carries the mark in its title."""
    with suppress(psutil.Error, OSError):
        if process.name() == "postgres" and mark(layout, "postgres") in " ".join(process.cmdline()):
            return "postgres"
        found, prefix = process.environ().get(MARK, ""), mark(layout, "")
        return found.removeprefix(prefix) if found.startswith(prefix) else None
    return None


def members(layout: Layout, *services: str) -> list[psutil.Process]:
    """The living processes of these services, or of the whole stack, apart from the caller."""
    return [process for service, process in _census(layout) if service in services or not services]


def still_living(layout: Layout, known: list[psutil.Process]) -> list[psutil.Process]:
    return [process for process in known if service_of(layout, process)]


def main_pids(layout: Layout) -> dict[str, int]:
    """Each service's server: the supervisor's child, except that Ray's is its control store."""
    census = list(_census(layout))
    supervisors = {process.pid for service, process in census if service == SUPERVISOR}
    pids = {}
    for service, process in census:
        with suppress(psutil.Error):
            if process.name() == "gcs_server" if service == "ray" else process.ppid() in supervisors:
                pids[service] = process.pid
    return pids


def end(layout: Layout, *services: str, grace: float = 0) -> None:
    """Asks the processes to stop, kills those that are left after `grace` seconds, and returns when none is."""
    deadline = time.monotonic() + grace
    asked = set()
    while living := members(layout, *services):
        for process in living:
            with suppress(psutil.NoSuchProcess):
                if time.monotonic() >= deadline:
                    process.kill()
                elif process not in asked:
                    process.terminate()
                    asked.add(process)
        next_census = time.monotonic() + CENSUS_SECONDS
        while still_living(layout, living) and time.monotonic() < next_census:
            time.sleep(0.02)


def interrupt(layout: Layout, *services: str) -> None:
    """Asks the present processes to stop. The supervisor starts others, which end whatever is left of these."""
    asked = members(layout, *services)
    for process in asked:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    psutil.wait_procs(asked, timeout=5)


def await_reaping(ended: list[psutil.Process]) -> None:
    """A dead orphan stays in the process table until init collects it, which a container's may never do."""
    deadline = time.monotonic() + 3
    psutil.wait_procs(ended, timeout=0)
    while any(process.is_running() for process in ended) and time.monotonic() < deadline:
        time.sleep(0.05)


def _census(layout: Layout) -> Iterator[tuple[str, psutil.Process]]:
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if pid != os.getpid() and (service := service_of(layout, process)):
                yield service, process
