"""A local stack, and what its user runs beside it: a model server, a second Ray node, and now and then a second intake.

Kvarn restarts none of those, so the rig keeps the first two going, as a user's own infrastructure would.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import psutil

from benchmarks.harness import Stack
from ops.stack import processes, ray_head, readiness
from ops.stack.layout import KVARN_SERVICES, PORTS, SERVERS, Layout
from ops.stack.lifecycle import layout_of
from ops.stack.record import running
from ray_cluster.ports import free_among
from schemas.loopback import LOOPBACK
from schemas.settings import Settings
from tests.cluster import JOIN, NODE, PATIENCE
from tests.scripted import MODEL

ROOT = Path(__file__).parents[2]
SETTINGS = """
llm_url = "http://{host}:{port}/v1"
llm_model = "{model}"
feed_interval_seconds = 2
nightly.enabled = false
"""
ACTORS = {"worker": "ray::Worker", "caller": "ray::Caller"}
OUTSIDE = ("model", "node", "second intake")


class Rig:
    def __init__(self, folder: Path) -> None:
        self.disk = folder / "disk"
        self.stack, self._asked = Stack(self.disk), Settings(home=self.disk / "home")
        self._layout, self._outside = layout_of(self._asked), Layout(folder, folder)
        self._model_port = next(free_among(PORTS))
        self._over = Event()

    @contextmanager
    def started(self, two_nodes: bool) -> Iterator[None]:
        self._layout.home.mkdir(mode=0o700)
        (self._outside.home / "logs").mkdir(exist_ok=True)
        (self._layout.home / "kvarn.toml").write_text(
            SETTINGS.format(host=LOOPBACK, port=self._model_port, model=MODEL)
        )
        with ExitStack() as stack:
            stack.callback(self.stack.run, "down")
            stack.callback(processes.end, self._layout)  # also the frozen
            stack.callback(processes.end, self._outside)
            self._keep(stack, self._keep_model)
            self.stack.run("up")
            self._record = running(self._layout)
            self.settings = self._record.settings(self._asked)
            if two_nodes:
                self._keep(stack, self._keep_node)
            yield

    def is_first_start(self) -> bool:
        return running(self._layout) == self._record

    def is_ready(self) -> bool:
        return not any(readiness.problem_of(service, self.settings) for service in SERVERS + KVARN_SERVICES)

    def save_logs(self) -> None:
        """The stack's own go with its disk."""
        shutil.copytree(self._layout.home / "logs", self._outside.home / "logs", dirs_exist_ok=True)

    def members(self, part: str) -> list[psutil.Process]:
        """The processes of a service, of a kind of actor, or of what runs outside the stack."""
        if part in ACTORS:
            return _titled(ACTORS[part], [*self.members("ray"), *self.members("node")])
        return processes.members(self._outside if part in OUTSIDE else self._layout, part)

    def servers(self) -> dict[str, psutil.Process]:
        found = {}
        for service, pid in processes.main_pids(self._layout).items():
            with suppress(psutil.Error):
                found[service] = psutil.Process(pid)
        return found

    def raylets(self, part: str) -> list[psutil.Process]:
        return _titled("raylet", self.members(part))

    def start_second_intake(self) -> subprocess.Popen[bytes]:
        environment = os.environ | {"KVARN_CONFIG": str(self._layout.settings)}
        return self._start("second intake", ["-m", "ops.service", "intake"], environment)

    def _keep(self, stack: ExitStack, keeping) -> None:
        (thread := Thread(target=keeping)).start()
        stack.callback(thread.join)
        stack.callback(self._over.set)

    def _keep_model(self) -> None:
        while not self._over.is_set():
            server = self._start("model", ["-m", "benchmarks.faults.model", str(self._model_port)], dict(os.environ))
            while not self._over.wait(1) and server.poll() is None:
                pass

    def _keep_node(self) -> None:
        """A node cannot outlive its head, and joins the next."""
        while not self._over.wait(1):
            if head := self._head():
                processes.end(self._outside, "node")
                self._attend_node(head)

    def _attend_node(self, head: int) -> None:
        options = NODE | {"gcs_address": self.settings.ray_address, "num_cpus": 1, "num_gpus": 0}
        joining = self._start("node", ["-c", JOIN.format(options)], ray_head.environment(self._layout) | PATIENCE)
        raylets: list[psutil.Process] = []
        while not self._over.wait(0.5) and self._head() == head:
            raylets = raylets or self.raylets("node")
            if (raylets or joining.poll() is not None) and not living(raylets):
                return

    def _head(self) -> int | None:
        """Differs for each start of Ray."""
        with suppress(FileNotFoundError):
            return ray_head.ready_flag(self._layout).stat().st_mtime_ns
        return None

    def _start(self, part: str, arguments: list[str], environment: dict[str, str]) -> subprocess.Popen[bytes]:
        environment = environment | processes.marked(self._outside, part) | {"PYTHONPATH": str(ROOT)}
        with self._outside.log(part).open("a") as log:
            print(time.strftime("%X"), "starts", file=log, flush=True)
            command = [sys.executable, "-P", *arguments]
            return subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True)


def living(known: list[psutil.Process]) -> list[psutil.Process]:
    return [process for process in known if status_of(process) not in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE)]


def status_of(process: psutil.Process) -> str:
    with suppress(psutil.Error):
        if process.is_running():
            return process.status()
    return psutil.STATUS_DEAD


def send_signal(targets: list[psutil.Process], number: int) -> None:
    for process in targets:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _titled(title: str, known: list[psutil.Process]) -> list[psutil.Process]:
    found = []
    for process in known:
        with suppress(psutil.Error, IndexError):
            found += [process] * Path(process.cmdline()[0]).name.startswith(title)
    return found
