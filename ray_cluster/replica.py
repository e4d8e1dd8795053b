"""The Ray actor that holds cards, and keeps one vLLM server running on them."""

import re
import shutil
import subprocess
import threading
import time
from collections import deque
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from uuid import UUID

from filelock import FileLock

from ray_cluster import vllm_launch
from ray_cluster.ports import free_among
from ray_cluster.tether import tethered
from ray_cluster.worker import Pulse, cache_here
from schemas.errors import SetupError, UnavailableError
from schemas.models import Model

PORTS = range(8500, 9000)
LONGEST_PAUSE = 300
STEADY_SECONDS = 600
# A download shows no progress in the log, and is taken up again after a restart.
SILENT_LOAD_SECONDS = 3600
UNHEALTHY_SECONDS = 60
ERROR_LINE = re.compile(r"\w*(Error|Exception): .*|error: .*")


class Replica:
    def start(self, id: UUID, model: Model, cache: Path, host: str) -> None:
        """`model` has the key that the server is to ask for."""
        self._model, self._cache, self._host = model, cache_here(cache), host
        self._stopped, self._lines = threading.Event(), deque[str](maxlen=200)
        self._heard_at = time.monotonic()
        self._url: str | None = None
        self._doing, self._last_failure = "is starting", ""

    def run(self) -> None:
        pause = 1
        while not self._stopped.is_set():
            started = time.monotonic()
            try:
                self._serve(self._executable())
            except (SetupError, UnavailableError, OSError) as error:
                pause = 2 if time.monotonic() - started > STEADY_SECONDS else min(2 * pause, LONGEST_PAUSE)
                self._last_failure = f"{error}{self._last_words()}"
                self._url, self._doing = None, f"starts again after {pause} s"
                self._lines.clear()
                self._stopped.wait(pause)

    def stop(self) -> None:
        self._stopped.set()

    def pulse(self) -> Pulse:
        if url := self._url:
            return Pulse(url=url)
        latest = "".join(f" ({line[:200]})" for line in list(self._lines)[-1:])
        return Pulse(problem=self._doing + latest + (self._last_failure and f". Last time, {self._last_failure}"))

    def _executable(self) -> Path:
        if not (named := self._model.vllm.executable):
            return self._installed()
        if not (found := shutil.which(Path(named).expanduser())):
            raise SetupError(f"vllm.executable: {named} is not a program on this node")
        return Path(found)

    def _installed(self) -> Path:
        folder = vllm_launch.own_folder(self._cache)
        executable, receipt = folder / "bin" / "vllm", folder / "installed"
        self._doing = f"is being installed in {folder}"
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            for command in () if receipt.exists() else vllm_launch.install_commands(folder):
                with tethered(command, vllm_launch.environment(executable, self._cache), self._hear) as process:
                    if process.wait():
                        raise UnavailableError("it could not be installed")
            receipt.touch()
        return executable

    def _serve(self, executable: Path) -> None:
        if not (port := next(free_among(PORTS, self._host), None)):
            raise UnavailableError(f"no port from {PORTS[0]} to {PORTS[-1]} is free on {self._host}")
        command = vllm_launch.serve_command(executable, self._model, self._host, port)
        environment = vllm_launch.environment(executable, self._cache) | {"VLLM_API_KEY": self._model.api_key or ""}
        self._lines.clear()
        self._doing, self._heard_at = "is still loading", time.monotonic()
        with tethered(command, environment, self._hear) as process:
            self._watch(process, port)

    def _watch(self, process: subprocess.Popen[str], port: int) -> None:
        healthy_at = None
        while not self._stopped.wait(0.5):
            if process.poll() is not None:
                raise UnavailableError(f"it exited with status {process.returncode}")
            if _is_healthy(self._host, port):
                healthy_at, self._url, self._last_failure = time.monotonic(), f"http://{self._host}:{port}/v1", ""
            elif healthy_at and time.monotonic() - healthy_at > UNHEALTHY_SECONDS:
                raise UnavailableError("it stopped answering")
            elif not healthy_at and time.monotonic() - self._heard_at > SILENT_LOAD_SECONDS:
                raise UnavailableError("it hung while loading")

    def _hear(self, line: str) -> None:
        """Ray passes what an actor prints on to the driver's log."""
        if line := line.replace(self._model.api_key or "[key]", "[key]"):
            self._heard_at = time.monotonic()
            self._lines.append(line)
            print(line, flush=True)

    def _last_words(self) -> str:
        """The cause is in the first traceback, and the last one only says that the engine failed."""
        errors = [found[0] for line in self._lines if (found := ERROR_LINE.search(line[:500]))]
        chosen = dict.fromkeys([*errors[:1], *list(self._lines)[-3:]])
        return "".join(f"\n    {line[:400]}" for line in chosen)


def _is_healthy(host: str, port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(host, port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
