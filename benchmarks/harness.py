"""A stack in a scratch home, driven through the installed command."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from ops.stack.lifecycle import layout_of
from ops.stack.processes import members
from schemas.events import Event, Sourced
from schemas.settings import Settings
from streams.sources.files import read_paths


@dataclass(frozen=True)
class Stack:
    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {"KVARN_HOME": str(self.folder / "home")}

    def command(self, *arguments: object) -> list[str]:
        return [str(Path(sys.executable).with_name("kvarn")), *map(str, arguments)]

    def run(self, *arguments: object) -> str:
        command = self.command(*arguments)
        return subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, check=True, text=True).stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    def seconds(self, *arguments: object) -> float:
        started = time.perf_counter()
        self.run(*arguments)
        return time.perf_counter() - started

    def write(self, name: str, events: Iterable[Event]) -> Path:
        with (self.folder / name).open("wb") as file:
            file.writelines(event.to_bytes() + b"\n" for event in events)
        return self.folder / name

    def processes(self, *services: str) -> list[psutil.Process]:
        return members(layout_of(Settings.model_construct(home=self.folder.resolve() / "home")), *services)

    def memory(self, *services: str) -> float:
        """The proportional set size of these services, or of the whole stack, in GiB."""
        return sum(process.memory_full_info().pss for process in self.processes(*services)) / 2**30


@contextmanager
def scratch_stack() -> Iterator[Stack]:
    with tempfile.TemporaryDirectory(prefix="kvarn-benchmark-") as folder:
        stack = Stack(Path(folder))
        try:
            stack.run("up")
            yield stack
        finally:
            stack.run("down")


def events_in(path: Path) -> list[Event]:
    return [item.event for item in read_paths([path]) if isinstance(item, Sourced)]
