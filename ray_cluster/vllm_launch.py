"""What is run to install vLLM and to serve a model. It needs other versions of Kvarn's own dependencies."""

import os
import sys
from pathlib import Path

from schemas.loopback import LOOPBACK
from schemas.models import Model

# The dependency group `vllm` of pyproject.toml, which an installed wheel does not have.
VERSION = "0.36.0"

NO_REPORTS = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
# A replica's processes are all on one machine, and talk to each other with no key.
ON_LOOPBACK = {"VLLM_HOST_IP": LOOPBACK, "GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
NOT_INHERITED = ("KVARN_", "RAY_", "PG", "PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")


def own_folder(cache: Path) -> Path:
    return cache / "vllm" / f"{VERSION}-{sys.implementation.cache_tag}"


def install_commands(folder: Path) -> list[list[str]]:
    pip = [str(folder / "bin" / "python"), "-I", "-m", "pip", "--disable-pip-version-check", "--no-input"]
    return [
        [sys.executable, "-I", "-m", "venv", "--clear", str(folder)],
        [*pip, "install", "--no-cache-dir", "--progress-bar=off", f"vllm=={VERSION}"],
    ]


def serve_command(executable: Path, model: Model, host: str, port: int) -> list[str]:
    """vLLM takes the last of two values, so the user's arguments override Kvarn's, all but the address."""
    vllm = model.vllm
    return [
        *(str(executable), "serve", model.name),
        f"--served-model-name={model.name}",
        f"--tensor-parallel-size={vllm.gpus}",
        f"--gpu-memory-utilization={vllm.gpu_memory}",
        f"--max-model-len={vllm.context_tokens}",
        "--distributed-executor-backend=mp",
        "--enable-prefix-caching",
        "--disable-uvicorn-access-log",
        "--disable-fastapi-docs",
        *([f"--quantization={vllm.quantization}"] if vllm.quantization else []),
        *vllm.arguments,
        f"--host={host}",
        f"--port={port}",
    ]


def environment(executable: Path, cache: Path) -> dict[str, str]:
    """Ray has named the reserved cards in CUDA_VISIBLE_DEVICES. vLLM calls tools that lie beside its executable."""
    folders = {"HF_HOME": str(cache / "vllm" / "hub"), "VLLM_CACHE_ROOT": str(cache / "vllm" / "compiled")}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
    path = os.pathsep.join([str(executable.parent), *os.get_exec_path()])
    return folders | inherited | NO_REPORTS | ON_LOOPBACK | {"PATH": path, "PYTHONUNBUFFERED": "1"}
