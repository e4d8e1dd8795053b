"""Bursts of rejections, failures and duplicates, in sliding windows for each source."""

from collections import deque
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from schemas.monitor import Activity
from streams.monitor.counting import OTHERS
from streams.monitor.wording import moment

WINDOW, MEMORY = timedelta(minutes=10), timedelta(minutes=30)
CALM = timedelta(minutes=2)
MOST_WINDOWS = 200


class Rule(NamedTuple):
    """A burst is at least `least` of them, and at least `share` of the source's events."""

    check_name: str
    count: Callable[[Activity], int]
    least: int
    share: float
    message: str


RULES = (
    Rule(
        "rejections",
        attrgetter("rejected"),
        20,
        0.05,
        "{count:,} events from {source} have been rejected since {since}. "
        "`kvarn failed` gives the reasons: correct the events and send them again.",
    ),
    Rule(
        "failures",
        attrgetter("failed"),
        10,
        0.05,
        "{count:,} documents from {source} have failed since {since}. "
        "`kvarn failed` gives the reasons: remove the cause and run `kvarn failed retry`.",
    ),
    Rule(
        "duplicates",
        attrgetter("duplicates"),
        100,
        0.5,
        "{source} has sent {count:,} duplicates since {since}. "
        "Nothing is stored twice, but check whether its producer is in a loop.",
    ),
)


class Sample(NamedTuple):
    at: datetime
    events: int
    bad: int


@dataclass
class Window:
    """`since` and `total` are those of the burst under way. An earlier one, up to `ended`, starts no other."""

    samples: deque[Sample] = field(default_factory=deque)
    since: datetime | None = None
    total: int = 0
    ended: datetime | None = None

    def add(self, sample: Sample) -> None:
        self.samples.append(sample)
        self.total += sample.bad

    def judge(self, rule: Rule, now: datetime) -> None:
        while self.samples and self.samples[0].at < now - MEMORY:
            self.samples.popleft()
        if self.since:
            events, bad = _sums(self._after(now - self._calm()))
            if not bad or bad < rule.share / 4 * events:
                self.since, self.ended = None, now
            return
        for length in (CALM / 2, WINDOW):
            recent = self._after(max(now - length, self.ended or now - length))
            events, bad = _sums(recent)
            if bad >= max(rule.least, rule.share * events) and recent[-1].at == now and recent[-1].bad:
                self.since, self.total = next(sample.at for sample in recent if sample.bad), bad

    def _calm(self) -> timedelta:
        """Trouble that comes in rounds is over only when a round has been left out."""
        times = [sample.at for sample in self.samples if sample.bad]
        return max([CALM, *(2 * (later - earlier) for earlier, later in pairwise(times))])

    def _after(self, start: datetime) -> list[Sample]:
        return [sample for sample in self.samples if sample.at > start]


class Bursts:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self._windows: dict[str, Window] = {}

    def observe(self, now: datetime, activities: Mapping[str, Activity], ongoing: Collection[str]) -> dict[str, str]:
        """A message for each source that is in a burst. `ongoing` are those whose alerts are open."""
        for name, sample in self._samples(now, activities).items():
            self._windows.setdefault(name, Window()).add(sample)
        for name, window in list(self._windows.items()):
            if name in ongoing and not window.since and not window.ended:  # as after a restart
                window.since = now
            window.judge(self.rule, now)
            if not any(sample.bad for sample in window.samples):
                del self._windows[name]
        return {
            name: self.rule.message.format(count=window.total, source=name, since=moment(window.since))
            for name, window in self._windows.items()
            if window.since
        }

    def _samples(self, now: datetime, activities: Mapping[str, Activity]) -> dict[str, Sample]:
        """When the windows run out, sources that are in no burst by themselves share one."""
        samples: dict[str, Sample] = {}
        room = MOST_WINDOWS - len(self._windows)
        for name, activity in activities.items():
            bad = self.rule.count(activity)
            if name not in self._windows:
                if not bad:
                    continue
                room -= 1
                name = name if room >= (-MOST_WINDOWS if bad >= self.rule.least else 0) else OTHERS
            _, events, earlier = samples.get(name, (now, 0, 0))
            samples[name] = Sample(now, events + activity.events, earlier + bad)
        return samples


def _sums(samples: Collection[Sample]) -> tuple[int, int]:
    return sum(sample.events for sample in samples), sum(sample.bad for sample in samples)
