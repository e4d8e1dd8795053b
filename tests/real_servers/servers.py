"""Real servers, each on a free port of loopback."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

from jobs.programs.program import Program
from ops.stack import downloads
from schemas.settings import Settings
from tests.cluster import free_port
from tests.eventually import eventually
from tests.real_servers.conversion import as_gguf

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA_CPP = Program("llama.cpp", "llama-cpp", 200_000_000, ("llama.cpp * cpu*",))
KEY = "the-right-key"


@contextmanager
def serving(command, health, environment):
    """Runs the command from when `health` answers, and leaves none of its processes."""
    with tempfile.TemporaryFile("w+") as log, httpx.Client(trust_env=False) as client:
        server = psutil.Popen(command, env=environment, stdout=log, stderr=subprocess.STDOUT)

        def answers():
            time.sleep(0.2)
            if server.poll() is not None:
                log.seek(0)
                raise RuntimeError(f"{command[0]} exited: {log.read()[-3000:]}")
            with suppress(httpx.TransportError):
                return client.get(health).status_code < 500

        try:
            eventually(answers, 600)
            yield
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in (*server.children(recursive=True), server):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            server.wait()


@contextmanager
def llama_cpp(model, slots, window):
    cache, port = Settings().cache, free_port()
    downloads.install(LLAMA_CPP, cache)
    command = [LLAMA_CPP.prefix(cache) / "bin" / "llama-server", "--model", as_gguf(model, cache), "--alias", model]
    command += ["--port", str(port), "--parallel", str(slots), "--ctx-size", str(slots * window), "--api-key", KEY]
    # One thread, since threads that spin while they wait for each other crawl on a busy machine.
    with serving([*command, "--threads", "1", "--metrics"], f"http://127.0.0.1:{port}/health", os.environ):
        yield f"http://127.0.0.1:{port}/v1"
