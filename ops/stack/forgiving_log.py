"""A log that outlives a full disk. With its own, supervisord exits at the first line that it cannot write."""

from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from supervisor.loggers import RotatingFileHandler


class ForgivingLog(RotatingFileHandler):  # type: ignore[misc]
    stream: BinaryIO

    def emit(self, record: Any) -> None:
        with suppress(OSError):
            if self.stream.closed:  # by a rotation that failed half way
                self.stream = Path(self.baseFilename).open("ab")  # noqa: SIM115
            super().emit(record)

    def handleError(self) -> None:
        """The line is lost. Standard error lies on the same disk."""
