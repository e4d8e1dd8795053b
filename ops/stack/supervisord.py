"""supervisord, made to outlive a full disk. As it comes, it exits at the first line that it cannot log."""

from contextlib import suppress
from typing import Any

from supervisor import loggers, supervisord


class ForgivingLog(loggers.RotatingFileHandler):  # type: ignore[misc]
    def emit(self, record: Any) -> None:
        with suppress(OSError):
            if self.stream.closed:  # by a rotation that failed half way
                self.reopen()
            super().emit(record)

    def handleError(self) -> None:
        """The line is lost. Standard error lies on the same disk."""


if __name__ == "__main__":
    loggers.RotatingFileHandler = ForgivingLog
    supervisord.main()
