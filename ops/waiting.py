"""Watching the store while work is done."""

import math
import re
import time
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import TypeVar
from uuid import UUID

from ops.backfills import LARGE
from schemas.errors import UnavailableError
from schemas.ledger import Counts, RunProgress
from schemas.settings import Settings
from schemas.telling import Tell
from store import indexing
from store.database import Connection, connect
from store.failures import failures
from store.heartbeats import service_problems
from store.reprocessings import open_runs
from store.tallies import run_progress
from streams.kafka import Broker
from streams.status import STATUS_PATIENCE_SECONDS, with_backlog

T = TypeVar("T")

OUTAGE_SECONDS = 90


def wait_for_run(settings: Settings, run: UUID, sent: int, unsent: int, tell: Tell, progress: Tell) -> RunProgress:
    """Returns when each of the run's events is done or has failed, and tells of the failures.

    A run that is large enough to have had the vector index dropped also waits for that.
    """
    started = time.monotonic()
    for state in poll_store(settings, lambda connection: run_progress(connection, run), tell):
        if not (left := state.outstanding + max(0, sent + unsent - state.taken)):
            break
        progress(time_left(sent - left, left, time.monotonic() - started))
    if state.embedded_passages >= LARGE // 4:  # the size of a backlog is an estimate
        for index in takewhile(bool, poll_store(settings, indexing.account, tell)):
            progress(str(index))
    if state.failed:
        tell_failures(settings, run, tell)
    return state


def wait_until_idle(settings: Settings, timeout: float | None, tell: Tell, progress: Tell) -> None:
    broker = Broker(settings, STATUS_PATIENCE_SECONDS)
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)

    def look(connection: Connection) -> tuple[int, Counts, str | None]:
        """A reprocessing may be building an index of its own."""
        return len(open_runs(connection)), with_backlog(connection, broker), indexing.account(connection)

    for reprocessings, state, index in poll_store(settings, look, tell, deadline):
        if left := state.waiting + state.running or reprocessings:
            owed, line = f"{left:,} events are", f"{state.waiting:,} waiting, {state.running:,} running"
        elif index:
            owed, line = "The vector index is", index
        else:
            return
        if time.monotonic() > deadline:
            raise UnavailableError(f"{owed} still outstanding after {timeout:g} s. See `kvarn status`.")
        progress(line)


def tell_failures(settings: Settings, run: UUID, tell: Tell) -> None:
    with connect(settings.database_url) as connection:
        for failure in failures(connection, run):
            tell(f"Failed {failure.id}: {failure.reason}")


def poll_store(
    settings: Settings, ask: Callable[[Connection], T], tell: Tell, deadline: float = math.inf
) -> Iterator[T]:
    """Asks again and again. Outlasts a restart, up to the deadline, and says why work stands still."""
    started = last_healthy = time.monotonic()
    told: set[str] = set()

    def note(problems: list[str]) -> None:
        for problem in problems:
            kind = re.sub(r"\d+", "", problem)  # a count that changes is not news
            if kind not in told:
                tell(f"Waiting: {problem}")
                told.add(kind)

    while True:
        try:
            with connect(settings.database_url) as connection:
                while True:
                    asked = time.monotonic()
                    answer, problems = ask(connection), service_problems(connection, holding_work_up=True)
                    last_healthy = time.monotonic()
                    yield answer
                    note(problems)
                    time.sleep(_pause(waited=asked - started, cost=last_healthy - asked))
        except UnavailableError as error:
            if time.monotonic() > min(last_healthy + OUTAGE_SECONDS, deadline):
                raise
            note([str(error)])
            time.sleep(1)


def _pause(waited: float, cost: float) -> float:
    """Quick at first, for a single document. Later the question takes about a fiftieth of a core."""
    return min(0.02 + waited / 50, max(0.2, 50 * cost), 5)


def time_left(done: int, left: int, seconds: float) -> str:
    line = f"Processing: {max(done, 0):,} done, {left:,} to go"
    if done <= 0 or seconds < 5:
        return line
    remaining = left * seconds / done
    return f"{line}, about " + (f"{remaining / 60:.0f} min" if remaining > 90 else f"{remaining:.0f} s")
