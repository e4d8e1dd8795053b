"""Whether the backlog stands still or keeps growing. Its size alone says nothing: a backfill is large."""

from collections import deque
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter

from schemas.monitor import Backlog
from streams.monitor.wording import moment

STILL, STILL_AT_WORK = timedelta(minutes=3), timedelta(minutes=60)
LIVE_GROWTH, BACKFILL_GROWTH = timedelta(minutes=4), timedelta(hours=2)
RECOVERY = timedelta(minutes=2)
LEAST_GROWTH, STEPS = 100, 4


class Trend:
    def __init__(self) -> None:
        self._samples: deque[tuple[datetime, Backlog]] = deque()
        self._trouble: str | None = None

    def observe(self, now: datetime, backlog: Backlog) -> str | None:
        """What is wrong, for as long as the backlog has not turned."""
        if self._samples and now - self._samples[-1][0] > RECOVERY:
            self._samples.clear()
        self._samples.append((now, backlog))
        while self._samples[0][0] < now - BACKFILL_GROWTH - RECOVERY:
            self._samples.popleft()
        if self._trouble and self._has_turned(backlog):
            self._trouble, self._samples = None, deque([(now, backlog)])
        self._trouble = self._trouble or self._find_trouble(now)
        return self._trouble

    def _find_trouble(self, now: datetime) -> str | None:
        for length in (STILL, STILL_AT_WORK):
            span = self._last(length)
            is_idle = 2 * sum(backlog.running > 0 for backlog in span) < len(span)
            if _stands_still(span) and (is_idle or length == STILL_AT_WORK):
                return f"has stood still since {moment(now - length)}"
        for length, size in ((LIVE_GROWTH, attrgetter("live")), (BACKFILL_GROWTH, attrgetter("size"))):
            if _grows(self._last(length), size):
                return f"has grown since {moment(now - length)}"
        return None

    def _has_turned(self, backlog: Backlog) -> bool:
        span = self._last(RECOVERY)
        if not backlog.size or not span:
            return not backlog.size
        is_small = backlog.size < LEAST_GROWTH and backlog.done > span[0].done
        return is_small or (backlog.size < span[0].size and backlog.live <= span[0].live)

    def _last(self, length: timedelta) -> list[Backlog]:
        """Empty until that much has been seen."""
        start = self._samples[-1][0] - length
        return [backlog for at, backlog in self._samples if at >= start] if self._samples[0][0] <= start else []


def _stands_still(span: list[Backlog]) -> bool:
    return len(span) > 1 and all(0 < a.size <= b.size and a.done == b.done for a, b in pairwise(span))


def _grows(span: list[Backlog], size: Callable[[Backlog], int]) -> bool:
    sizes = [size(span[(len(span) - 1) * step // STEPS]) for step in range(STEPS + 1)] if span else [0]
    return sizes[-1] - sizes[0] >= LEAST_GROWTH and all(a < b for a, b in pairwise(sizes))
