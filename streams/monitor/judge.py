"""Puts the counts into the store, applies the rules, and opens and resolves the alerts."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from schemas.alerts import Alert
from schemas.monitor import Activity, Backlog, Source
from schemas.settings import Settings
from store import monitor as store
from store.alerts import open_alert, open_subjects, resolve_alerts
from store.database import Connection
from store.samples import forget_old_samples, take_sample
from streams.monitor import collecting
from streams.monitor.backlog import STILL, Trend
from streams.monitor.bursts import CALM, RULES, Bursts
from streams.monitor.setbacks import Setbacks, work_by_source
from streams.monitor.silence import SHORTEST_SILENCE, silence
from streams.monitor.wording import moment

SILENT, FAILING, BACKLOG, READING = "silent_source", "failing_source", "backlog", "monitor_reading"
MORE, MOST_ALERTS = "more sources", 20
ROUND, TIDYING = timedelta(seconds=10), timedelta(hours=1)
MOST_LOOKS = 200  # in one round, at a source's whole history


class Verdict(NamedTuple):
    last_seen: datetime
    good_until: datetime
    message: str | None


class Judge:
    """A new one lets the open alerts stand until it has seen enough to know better."""

    def __init__(
        self,
        connection: Connection,
        settings: Settings,
        backlog: Callable[[Connection], Backlog | None],
        now: datetime,
    ) -> None:
        self._connection, self._settings, self._backlog = connection, settings, backlog
        self._started = self._read_at = self._next_round = self._next_tidying = now
        self._setbacks, self._bursts = Setbacks(connection, settings), [Bursts(rule) for rule in RULES]
        self._trend, self._rounds = Trend(), collecting.Rounds()
        self._verdicts: dict[str, Verdict] = {}
        self._said: dict[str, dict[str, str]] = {}

    def look(self, now: datetime, activities: dict[str, Activity], problem: str | None = None) -> None:
        """`problem` says why the topics are not being read, and then no silence means anything."""
        self._setbacks.add_new(self._connection, activities)
        if not problem:
            self._read_at = now
            store.watch(self._connection, now)
        store.record(self._connection, now, activities)
        self._judge_bursts(now, activities)
        if now >= self._next_round:
            self._next_round = now + ROUND
            failing = self._judge_collecting(now)
            if not problem:
                self._judge_silences(now, failing)
            if backlog := self._sample(now):
                self._judge_backlog(now, backlog)
            self._judge_reading(now, problem)
        if now >= self._next_tidying:
            self._next_tidying = now + TIDYING
            store.forget_old_hours(self._connection, now)
            forget_old_samples(self._connection, now)

    def _judge_bursts(self, now: datetime, activities: Mapping[str, Activity]) -> None:
        for bursts in self._bursts:
            ongoing = open_subjects(self._connection, bursts.rule.check_name) if now < self._started + CALM else set()
            self._settle(bursts.rule.check_name, now, bursts.observe(now, activities, ongoing), ongoing)

    def _judge_collecting(self, now: datetime) -> Collection[str]:
        is_open = collecting.RIKSDAG in open_subjects(self._connection, FAILING)
        failing = self._rounds.failing(self._connection, is_open) | collecting.failing_feeds(self._connection)
        self._settle(FAILING, now, failing)
        return failing

    def _judge_silences(self, now: datetime, failing: Collection[str]) -> None:
        collected, limits = collecting.collected(self._connection), self._settings.monitor.longest_silence_hours
        watched = [
            source
            for source in store.sources(self._connection)
            if source.name in limits or collected.get(source.name, True) or not source.sent_by_kvarn
        ]
        unseen = store.unseen_since_alert(self._connection, SILENT)
        standing = {source.name for source in watched if source.name in unseen and source.name not in limits}
        dismissed = store.unseen_since_alert(self._connection, SILENT, resolved=True) - limits.keys()
        suspects = [s for s in watched if s.name not in failing and s.name not in standing and s.name not in dismissed]
        self._verdicts = {
            s.name: v for s in suspects if (v := self._verdicts.get(s.name)) and v.last_seen == s.last_seen
        }
        due = [source for source in suspects if self._is_due(source, now)]
        due.sort(key=lambda source: (source.name not in unseen, source.typical_gap or timedelta.max))
        for source in due[:MOST_LOOKS]:
            self._verdicts[source.name] = self._verdict(source, now, collected.get(source.name, False))
        self._settle(SILENT, now, {name: v.message for name, v in self._verdicts.items() if v.message}, standing)

    def _is_due(self, source: Source, now: datetime) -> bool:
        if source.name in self._settings.monitor.longest_silence_hours:
            return True
        verdict = self._verdicts.get(source.name)
        return now >= (verdict.good_until if verdict else source.last_seen + SHORTEST_SILENCE)

    def _verdict(self, source: Source, now: datetime, collected: bool) -> Verdict:
        hours = self._settings.monitor.longest_silence_hours.get(source.name)
        history = store.history(self._connection, source.name)
        message = silence(source, history, now, collected, timedelta(hours=hours) if hours else None)
        gap = source.typical_gap or TIDYING
        return Verdict(source.last_seen, now + min(max(gap, (now - source.last_seen) / 20), TIDYING), message)

    def _sample(self, now: datetime) -> Backlog | None:
        """While Kafka does not answer, the sample has the ledger's part of the backlog, too little to judge by."""
        backlog = self._backlog(self._connection)
        size = (backlog or store.backlog(self._connection)).size
        take_sample(self._connection, now, size, backlog.unread if backlog else None)
        return backlog

    def _judge_backlog(self, now: datetime, backlog: Backlog) -> None:
        if not (trouble := self._trend.observe(now, backlog)):
            is_unsure = backlog.size and now < self._started + 2 * STILL
            self._settle(BACKLOG, now, {}, ["events"] if is_unsure else [])
        elif "events" not in open_subjects(self._connection, BACKLOG):
            largest = work_by_source(self._connection, self._settings, failed=False).most_common(1)
            mostly = "".join(f", {count:,} of them from {source}" for source, count in largest)
            message = (
                f"The backlog {trouble}, and had reached {backlog.size:,} events{mostly}. "
                "`kvarn status` says what holds work up. If nothing does, add workers or slow the sender."
            )
            self._settle(BACKLOG, now, {"events": message})

    def _judge_reading(self, now: datetime, problem: str | None) -> None:
        message = (
            f"The monitor has been in trouble since {moment(self._read_at)}: {problem}. "
            "Check that Kafka runs, and the settings under [kafka] in kvarn.toml."
        )
        found = {"kafka": message} if now - self._read_at > STILL else {}
        self._settle(READING, now, found, ["kafka"] if problem else [])

    def _settle(self, check: str, now: datetime, found: Mapping[str, str], standing: Collection[str] = ()) -> None:
        """Opens those found, and resolves all others but the standing."""
        already = open_subjects(self._connection, check)
        muted, said = set(self._settings.monitor.muted), self._said.get(check, {})
        kept = already.intersection(standing) - muted
        messages = _capped({name: text for name, text in found.items() if name not in muted}, already, kept)
        if gone := already - kept - messages.keys():
            resolve_alerts(self._connection, check, gone)
        for name, message in messages.items():
            if name not in already or said.get(name) != message:
                open_alert(self._connection, Alert(check_name=check, subject=name, message=message, opened_at=now))
        self._said[check] = messages


def _capped(found: dict[str, str], already: set[str], kept: set[str]) -> dict[str, str]:
    """When the network is down, a thousand feeds fail. Those past the limit share one alert."""
    new = [name for name in found if name not in already]
    room = max(0, MOST_ALERTS - len(kept | (already & found.keys())))
    if not (rest := new[room:]):
        return found
    shown = {name: found[name] for name in found.keys() - rest}
    return shown | {MORE: f"{len(rest):,} more sources have the same trouble. One of them: {found[rest[0]]}"}
