"""The tools that Kvarn is measured against. They run in an environment of their own, which is made on first use."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from psycopg.conninfo import conninfo_to_dict

from jobs.embedding.download import fetch_model
from schemas.results import fingerprint
from schemas.settings import load_settings

HERE = Path(__file__).parent
PEERS = {
    "llamaindex": ("with_llamaindex", "torch"),
    "llamaindex-openvino": ("with_llamaindex", "openvino"),
    "llamaindex-int8": ("with_llamaindex", "int8"),
    "cocoindex": ("with_cocoindex", "torch"),
    "cocoindex-openvino": ("with_cocoindex", "openvino"),
    "cocoindex-int8": ("with_cocoindex", "int8"),
}
QUIET = {
    "COCOINDEX_DISABLE_USAGE_TRACKING": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "CUDA_VISIBLE_DEVICES": "",
}


def run_peer(name: str, documents_path: Path, database_url: str) -> dict[str, Any]:
    """Ingests JSON Lines of `id` and `text` into a table with an HNSW index, which replaces that of an earlier run.

    Gives `seconds` (without start-up and model loading), `documents`, `chunks`, `tokens`, and `cut_chunks`: those
    that were longer than the model's window.
    """
    script, backend = PEERS[name]
    database = json.dumps(conninfo_to_dict(database_url))
    result: dict[str, Any] = run_script(script, documents_path.resolve(), backend, PEER_DATABASE=database)
    return result


def run_script(script: str, *arguments: object, **environment: str) -> Any:
    """Runs a script of this folder on the model that Kvarn is set to, and reads the JSON on its last line."""
    settings = load_settings()
    model = fetch_model(settings.embedding, settings.cache)
    command = [peers_python(settings.cache), HERE / f"{script}.py", model, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | QUIET | environment | {"HOME": folder}
        done = subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def peers_python(cache: Path, requirements: Path = HERE / "requirements.txt") -> Path:
    """By default several gigabytes, since torch does not load without the CUDA libraries that it is published with."""
    folder = cache / "peers" / fingerprint(requirements.read_text("utf-8"), sys.version)
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        pip = [uv, "pip"] if (uv := shutil.which("uv")) else [str(python), "-m", "pip"]
        variables = os.environ | {"VIRTUAL_ENV": str(folder), "UV_LINK_MODE": "copy"}  # NLTK refuses hard links
        subprocess.run([*pip, "install", "-r", requirements], env=variables, stdout=sys.stderr, check=True)
        # OpenVINO, NNCF and Optimum fall back on a stub when their telemetry is missing.
        for telemetry in folder.glob("lib/*/site-packages/openvino_telemetry"):
            shutil.rmtree(telemetry)
        ready.touch()
    return python
