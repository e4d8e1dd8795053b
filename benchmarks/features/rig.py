"""A stack with its ways in, and what a call through one of them costs."""

import json
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.features.doors import Http, Mcp, Stdio, stdio_of
from benchmarks.features.inputs import Inputs
from benchmarks.harness import Stack
from benchmarks.meter import commands_seconds, processor_seconds
from schemas.events import Event

FEED = "<rss version='2.0'><channel><title>News</title><item><guid>1</guid><title>A</title></item></channel></rss>"


class Cost(NamedTuple):
    """In seconds: by the clock, and of processor time."""

    wall: float
    processor: float


@dataclass(frozen=True)
class Rig:
    stack: Stack
    inputs: Inputs
    packs: dict[str, Path]
    http: Http
    stdio: Stdio
    feeds_at: str

    @property
    def mcp(self) -> dict[str, Mcp]:
        return {"mcp": Mcp(self.http), "stdio": Mcp(self.stdio)}

    def kvarn(self, *arguments: object, given: str = "") -> None:
        """Status 1 with a result is a verdict, such as a text that is not ok. Without one it is a refusal."""
        done = subprocess.run(
            self.stack.command(*arguments), env=self.stack.environment, input=given, capture_output=True, text=True
        )
        if done.returncode and not done.stdout:
            raise RuntimeError(done.stderr)

    def path(self, name: str) -> Path:
        return self.stack.folder / name

    def send(self, events: list[Event]) -> None:
        sent = self.http.post("/v1/events?wait=true&timeout=300", [json.loads(event.to_bytes()) for event in events])
        if not sent["done"]:
            raise TimeoutError("The events were not searchable within five minutes.")

    def column(self, query: str) -> list[str]:
        return [str(*row.values()) for row in self.http.post("/v1/sql", {"query": query})]

    def cost_of(self, work: Callable[[], object], *services: str) -> Cost:
        """Of the commands that it runs, of `kvarn mcp` and of these services. The caller's own time is left out."""
        processes = [psutil.Process(self.stdio.process.pid), *self.stack.processes(*services)]
        before, started = commands_seconds() + processor_seconds(processes), time.perf_counter()
        work()
        wall = time.perf_counter() - started
        return Cost(wall, commands_seconds() + processor_seconds(processes) - before)


class _Feed(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(FEED.encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def rigged(stack: Stack, inputs: Inputs, packs: dict[str, Path]) -> Iterator[Rig]:
    http = Http(stack.json("status")["services"]["http"]["address"])
    with stdio_of(stack) as stdio, ThreadingHTTPServer(("127.0.0.1", 0), _Feed) as feeds:
        feeds.socket.listen(128)
        threading.Thread(target=feeds.serve_forever, daemon=True).start()
        yield Rig(stack, inputs, packs, http, stdio, f"http://127.0.0.1:{feeds.server_port}")
        feeds.shutdown()
