"""supervisord, with a log that outlives a full disk, and looking round more often.

Its own pace adds a second to a start or a restart, and two to a stop.
"""

from typing import Any

from supervisor import loggers, poller, supervisord

from ops.stack.forgiving_log import ForgivingLog

LOOK_SECONDS = 0.1


class Poller(poller.Poller):  # type: ignore[misc]
    def poll(self, _: float) -> Any:
        return super().poll(LOOK_SECONDS)


if __name__ == "__main__":
    poller.Poller, loggers.RotatingFileHandler = Poller, ForgivingLog
    supervisord.main()
