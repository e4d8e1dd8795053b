"""What a stack that has started leaves for the commands that follow."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from ops.stack import processes
from ops.stack.layout import Layout, write_private
from schemas.settings import Settings


@dataclass(frozen=True)
class Record:
    """`asked` are the settings that the user gave, and `resolved` the same with the local addresses filled in."""

    supervisor_pid: int
    asked: dict[str, Any]
    resolved: dict[str, Any]

    @staticmethod
    def file(layout: Layout) -> Path:
        return layout.run / "stack.json"

    def write(self, layout: Layout) -> None:
        write_private(self.file(layout), json.dumps(asdict(self)))

    def differences(self, settings: Settings) -> list[str]:
        return [name for name, value in portable(settings).items() if self.asked.get(name, value) != value]

    def settings(self, current: Settings) -> Settings:
        return _with(current, self.resolved)

    def settings_asked(self, current: Settings) -> Settings:
        return _with(current, self.asked)


def running(layout: Layout) -> Record | None:
    with suppress(FileNotFoundError, NotADirectoryError, psutil.Error):
        record = Record(**json.loads(Record.file(layout).read_text()))
        if processes.service_of(layout, psutil.Process(record.supervisor_pid)) == processes.SUPERVISOR:
            return record
    return None


def portable(settings: Settings) -> dict[str, Any]:
    """The settings as plain values that mean the same in another working directory."""
    values = settings.model_dump(mode="json")
    values["embedding_model"] = _absolute_if_there(settings.embedding_model)
    for name, value in settings.kafka.items():
        if name.endswith((".location", ".keytab")):
            values["kafka"][name] = _absolute_if_there(str(value))
    return values


def _with(current: Settings, values: dict[str, Any]) -> Settings:
    known = {name: value for name, value in values.items() if name in Settings.model_fields}
    return current.replacing(known | {"home": current.home})


def _absolute_if_there(name: str) -> str:
    path = Path(name).expanduser()
    return str(path.absolute()) if name and path.exists() else name
