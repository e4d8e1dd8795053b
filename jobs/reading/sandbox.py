"""Files are read in child processes: pdfium is not thread-safe, and a hostile file can hang, crash or fill memory."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Pipe
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Timer
from typing import TypeVar

import psutil

from jobs.reading.papers import read_paper
from schemas.errors import BadInputError
from schemas.papers import Paper

T = TypeVar("T")

GLANCE_SECONDS = 0.1
TRIES = 2
ROOT = Path(__file__).parents[2]


class _CrashError(Exception):
    pass


class Sandbox:
    """Each thread that calls at once has a child to itself, which is kept a while for the next file."""

    def __init__(self, time_limit: float = 2 * 3600, memory_limit: int = 4 * 2**30, idle_limit: float = 30) -> None:
        self._time_limit, self._memory_limit, self._idle_limit = time_limit, memory_limit, idle_limit
        self._idle: dict[_Child, Timer] = {}
        self._lock = Lock()

    def read(self, path: Path, name: str, cache: Path) -> Paper:
        return self.call(partial(read_paper, path.absolute(), name, cache.absolute()))

    def call(self, task: Callable[[], T]) -> T:
        """The task and its result are pickled. A child that dies may have been killed, so a second one tries."""
        for _ in range(TRIES):
            with suppress(_CrashError):
                return self._ask(task)
        raise BadInputError("the file crashed its reader: open it, and save a new copy")

    def _ask(self, task: Callable[[], T]) -> T:
        child = self._take()
        try:
            child.connection.send(task)
            self._watch(child)
            result: T | Exception = child.connection.recv()
        except BaseException as error:
            child.stop()
            if isinstance(error, EOFError | ConnectionError):
                raise _CrashError from None
            raise
        self._keep(child)
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        for child in list(self._idle):
            self._retire(child)

    def _watch(self, child: "_Child") -> None:
        deadline = time.monotonic() + self._time_limit
        while not child.connection.poll(GLANCE_SECONDS):
            if time.monotonic() > deadline:
                raise BadInputError(f"the file took over {self._time_limit:g} s to read: split the file")
            if child.memory() > self._memory_limit:
                raise BadInputError(f"the file needs over {self._memory_limit >> 20} MiB of memory: split the file")

    def _take(self) -> "_Child":
        with self._lock:
            while self._idle:
                child, timer = self._idle.popitem()
                timer.cancel()
                if not child.connection.poll():  # or it has died while idle, which is not the next file's fault
                    return child
                child.stop()
        return _Child()

    def _keep(self, child: "_Child") -> None:
        timer = Timer(self._idle_limit, self._retire, [child])
        timer.daemon = True
        with self._lock:
            self._idle[child] = timer
            timer.start()

    def _retire(self, child: "_Child") -> None:
        with self._lock:
            timer = self._idle.pop(child, None)
        if timer:
            timer.cancel()
            child.stop()


class _Child:
    """Leads a process group, so that LibreOffice and Tesseract end with it."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        self._scratch = TemporaryDirectory(prefix="kvarn-reading-", ignore_cleanup_errors=True)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "jobs.reading.child", str(theirs.fileno()), self._scratch.name],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": self._scratch.name},
                start_new_session=True,
            )

    def memory(self) -> int:
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            return sum(member.memory_info().rss for member in (process, *process.children(recursive=True)))
        return 0

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a group that has ended
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
        self.connection.close()
        self._scratch.cleanup()
