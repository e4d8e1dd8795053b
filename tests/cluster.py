"""A user's own Ray cluster of real nodes, all on this machine's loopback and guarded as the local stack's is."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from ops.stack import processes, ray_head
from ops.stack.layout import Layout
from ray_cluster.environment import NO_PROBED_RESOURCES, furnish
from schemas.loopback import LOOPBACK

# `ray start` joins no cluster that is held to loopback, so a node is made as ray.cluster_utils makes one.
JOIN = """
from ray._private.node import Node
from ray._private.parameter import RayParams
Node(RayParams(**{!r}), head=False, shutdown_at_exit=False, spawn_reaper=False)
"""
# On a busy machine, actors at Ray's usual low priority would hardly run.
PATIENCE = {"RAY_raylet_start_wait_time_s": "180", "RAY_worker_niceness": "0"}
NODE = {
    "node_ip_address": LOOPBACK,
    "resources": NO_PROBED_RESOURCES,
    "object_store_memory": 100 << 20,
    "min_worker_port": 0,
    "max_worker_port": 0,
    "dashboard_agent_listen_port": 0,
    "include_log_monitor": False,
}


def free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def free_port():
    return free_ports(1)[0]


class Cluster:
    def __init__(self, folder):
        self._layout = Layout(folder, folder)
        self._layout.create()
        furnish(folder / "ray")
        self._port = free_port()
        self.address, self.folder = f"{LOOPBACK}:{self._port}", folder
        self._environment = ray_head.environment(self._layout) | PATIENCE | {"RAY_TMPDIR": str(folder)}

    @property
    def variables(self):
        """What leads Kvarn to it."""
        own = {name: value for name, value in self._environment.items() if name.startswith("RAY_")}
        return own | {"KVARN_RAY_ADDRESS": self.address}

    def start_head(self, cpus):
        options = [*ray_head.OPTIONS, f"--port={self._port}", f"--num-cpus={cpus}", "--num-gpus=0"]
        self._start("head", ["-m", "ray.scripts.scripts", "start", *options], {})

    def add(self, name, cpus, gpus=0, **variables):
        """Its GPUs are only numbers to Ray."""
        options = NODE | {"gcs_address": self.address, "num_cpus": cpus, "num_gpus": gpus}
        self._start(name, ["-c", JOIN.format(options)], variables)

    def kill(self, *names):
        processes.end(self._layout, *names)

    def titled(self, title, *names):
        """The processes of these nodes, or of all, whose command line starts so."""
        found = []
        for process in processes.members(self._layout, *names):
            with suppress(psutil.Error, IndexError):
                found += [process] * Path(process.cmdline()[0]).name.startswith(title)
        return found

    def _start(self, name, arguments, variables):
        command = [sys.executable, "-P", *arguments]
        environment = self._environment | processes.marked(self._layout, name) | variables
        with self._layout.log(name).open("a") as log:
            done = subprocess.run(command, env=environment, stdout=log, stderr=log, start_new_session=True)
        assert done.returncode == 0, self._layout.log(name).read_text()

    @contextmanager
    def driving(self, program, log, **variables):
        """Runs a Python program as one of the cluster's drivers."""
        environment = os.environ | self.variables | {"KVARN_CONFIG": os.devnull} | variables
        with log.open("a") as file:
            driver = subprocess.Popen([sys.executable, "-P", "-c", program], env=environment, stdout=file, stderr=file)
        try:
            yield driver
        finally:
            driver.kill()
            driver.wait()


@contextmanager
def own_cluster(cpus):
    with tempfile.TemporaryDirectory(prefix="kvarn-", dir=ray_head.SHORT_FOLDER) as folder:
        cluster = Cluster(Path(folder))
        try:
            cluster.start_head(cpus)
            yield cluster
        finally:
            cluster.kill()
