"""The local Ray cluster: one node, on loopback, behind a token."""

import json
import os
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import psutil

from ops.stack import processes
from ops.stack.layout import Layout
from ray_cluster.environment import NO_PROBED_RESOURCES, furnish, local_environment
from schemas.errors import SetupError
from schemas.loopback import LOOPBACK

if TYPE_CHECKING:  # every service's launcher imports this module
    from schemas.settings import Settings

# Ray's sockets lie deep in its temporary folder, and a socket's path holds only about 100 bytes.
SHORT_FOLDER = Path("/tmp")
VITAL = {"gcs_server", "raylet"}
OPTIONS = (
    "--head",
    f"--node-ip-address={LOOPBACK}",
    f"--resources={json.dumps(NO_PROBED_RESOURCES)}",
    f"--object-store-memory={100 << 20}",
    "--include-dashboard=false",
    "--disable-usage-stats",
    "--no-monitor",
    "--min-worker-port=0",
    "--max-worker-port=0",
    "--dashboard-agent-listen-port=0",
)
# A busy machine needs more than Ray's own 30 s.
PATIENCE = {"RAY_raylet_start_wait_time_s": "120"}


def environment(layout: Layout) -> dict[str, str]:
    """The caller's, with this cluster in place of any other that it names."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    return others | local_environment(layout.home / "ray", layout.secret_file("ray"))


def ready_flag(layout: Layout) -> Path:
    return layout.run / "ray.ready"


def serve(layout: Layout) -> NoReturn:
    """Starts the node and watches it. `ray start --block` takes a server that was sent SIGTERM for a healthy one."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        _start(layout)
        vital = [process for process in processes.members(layout, "ray") if process.name() in VITAL]
        ready_flag(layout).touch()
        while len(processes.still_living(layout, vital)) == len(VITAL):
            time.sleep(0.5)
        sys.exit("A server of Ray has died.")
    finally:
        processes.end(layout, "ray")


def remove_temporary_files(layout: Layout) -> None:
    for folder in SHORT_FOLDER.glob(f"kvarn-{layout.id}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def _start(layout: Layout) -> None:
    if ready_flag(layout).exists():
        ready_flag(layout).unlink()
        processes.end(layout, "workers")  # a driver cannot join a new cluster
    remove_temporary_files(layout)
    furnish(layout.home / "ray")
    folder = tempfile.mkdtemp(prefix=f"kvarn-{layout.id}-", dir=SHORT_FOLDER)
    options = [f"--port={layout.ports()['ray']}", f"--temp-dir={folder}", f"--num-cpus={usable_cpus()}", *OPTIONS]
    command = [sys.executable, "-P", "-m", "ray.scripts.scripts", "start", *options]
    scratch = {"RAY_TMPDIR": folder, "TMPDIR": folder}  # what a killed worker leaves then goes with the node
    _see_through(psutil.Popen(command, env=environment(layout) | scratch | PATIENCE))


def _see_through(start: psutil.Popen) -> None:
    """A raylet gives up on an agent after a fixed 15 s, and `ray start` would wait out its patience for the dead."""
    while start.poll() is None:
        with suppress(psutil.Error):
            if any(child.status() == psutil.STATUS_ZOMBIE and child.name() in VITAL for child in start.children()):
                sys.exit("A server of Ray has died as it started. The machine may be too busy.")
        with suppress(psutil.TimeoutExpired):
            start.wait(0.5)
    if start.returncode:
        sys.exit("Ray did not start.")


def require_gpus(settings: "Settings") -> None:
    """For the models that Kvarn is to start on this node."""
    for label, model in settings.models_to_start().items():
        if (found := _gpus()) < model.vllm.gpus:
            raise SetupError(
                f"{label}: {model.name} has no server, so Kvarn would start vLLM on {model.vllm.gpus} NVIDIA GPU(s),"
                f" and this machine has {found}. Name a server that has the model in llm_url (KVARN_LLM_URL) or in"
                " the model's urls, or a Ray cluster with GPUs in ray_address."
            )


def _gpus() -> int:
    """As Ray will count them."""
    from ray._private.accelerators import NvidiaGPUAcceleratorManager as Nvidia

    present, visible = Nvidia.get_current_node_num_accelerators(), Nvidia.get_current_process_visible_accelerator_ids()
    return present if visible is None else min(present, len(visible))


def usable_cpus() -> int:
    """The fewer of the processors that the process may run on, and of those that its control groups pay for."""
    if sys.platform != "linux":
        return psutil.cpu_count() or 1
    limits = [len(os.sched_getaffinity(0))]
    group = Path(Path("/proc/self/cgroup").read_text().split("::")[-1].strip().lstrip("/"))
    for folder in (group, *group.parents):
        if (file := Path("/sys/fs/cgroup", folder, "cpu.max")).exists():
            quota, period = file.read_text().split()
            limits += [] if quota == "max" else [int(quota) // int(period)]
    return max(1, min(limits))
