"""What a piece of work costs this process and a Postgres server on this machine, which must be doing nothing else."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil

from store.database import Connection


class Cost(NamedTuple):
    """In seconds: by the clock, of this process's processor time, and of the server's."""

    wall: float
    own: float
    server: float


def server_processes(connection: Connection) -> list[psutil.Process]:
    postmaster = psutil.Process(psutil.Process(connection.info.backend_pid).ppid())
    return [postmaster, *postmaster.children()]


def cost_of(connection: Connection, work: Callable[[], object]) -> Cost:
    before = _clocks(connection)
    work()
    return Cost(*(now - then for now, then in zip(_clocks(connection), before, strict=True)))


def processor_seconds(processes: list[psutil.Process]) -> float:
    """A process that has ended counts among its parent's children."""
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def commands_seconds() -> float:
    """The processor time of the commands that this process has run."""
    return sum(psutil.Process().cpu_times()[2:4])


def _clocks(connection: Connection) -> Cost:
    return Cost(time.perf_counter(), time.process_time(), processor_seconds(server_processes(connection)))
