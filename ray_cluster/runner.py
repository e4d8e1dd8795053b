"""Runs the steps that compute, in lanes: threads that each lease a batch, compute it and publish it.

Two lanes take any work, so that one computes while the other writes. A third takes only small live documents, and is
free when one arrives. Suspects run with every lane stopped, so that a crash has one possible cause.
"""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from uuid import UUID

from ray_cluster.keeper import ROUND_SECONDS, Keeper, account_of
from schemas.errors import UnavailableError
from schemas.ledger import Priority, Work
from store import ledger
from store.database import Connection, outages
from store.heartbeats import beat
from store.ledger import Appetite

Batch = Callable[[Connection, Sequence[Work]], None]
Problem = Callable[[], str | None]

BATCH_SECONDS = 2.0
SMALLEST_BUDGET, LARGEST_BUDGET = 8_000, 2_000_000
ANY_WORK = Appetite(SMALLEST_BUDGET)
SMALL_AND_LIVE = Appetite(SMALLEST_BUDGET, priority=Priority.LIVE, largest=64_000)
ONE_SUSPECT = Appetite(count=1, suspect=True)
STUCK_SECONDS = 1800
LAST_IN_LINE_SECONDS = 10  # for a step whose model is away, or it would keep the others from their turn


class Runner:
    """A step gets a lane when those before it have no work. `problem` says why one cannot go on."""

    def __init__(
        self, database_url: str | None, worker: UUID, steps: Mapping[str, Batch], problem: Problem = lambda: None
    ) -> None:
        self._worker, self._steps = worker, steps
        self._problem, self._had_problem = problem, False
        self._last_until = dict.fromkeys(steps, 0.0)
        self._keeper = Keeper(database_url, *steps)
        self._stopped, self._suspects = self._keeper.stopped, threading.Event()
        self._leasing = threading.Lock()
        self._news = threading.Condition()
        self._news_count = 0

    def run(self) -> None:
        lanes, through_outages = (ANY_WORK, ANY_WORK, SMALL_AND_LIVE), self._keeper.through_outages
        with ThreadPoolExecutor(len(lanes) + 1) as pool:
            keeper = pool.submit(through_outages, self._keeper.keep, self._each_round, self._wake)
            while not self._stopped.is_set():
                through_outages(self._run_suspects)
                for lane in [pool.submit(through_outages, self._run_lane, appetite) for appetite in lanes]:
                    lane.result()
            keeper.result()

    def stop(self) -> None:
        """`run` returns when the batches under way are published."""
        self._stopped.set()
        self._wake()

    def is_stuck(self) -> bool:
        return self._keeper.longest_held() > STUCK_SECONDS

    def _each_round(self, connection: Connection) -> None:
        if any(ledger.has_suspects(connection, step) for step in self._steps):
            self._suspects.set()
        beat(connection, "workers")
        if (problem := self._problem()) or self._had_problem:  # a worker with nothing to say would silence the others
            beat(connection, next(iter(self._steps)), problem)
        self._had_problem = bool(problem)

    def _run_suspects(self, connection: Connection) -> None:
        for step in self._steps:
            while not self._stopped.is_set() and self._run_batch(connection, step, ONE_SUSPECT):
                pass
        self._suspects.clear()

    def _run_lane(self, connection: Connection, first: Appetite) -> None:
        appetites = dict.fromkeys(self._steps, first)
        while not (self._stopped.is_set() or self._suspects.is_set()):
            started, news_count = time.monotonic(), self._news_count
            for step in sorted(self._steps, key=lambda step: max(started, self._last_until[step])):
                if size := self._run_batch(connection, step, appetites[step]):
                    appetites[step] = _adjusted(appetites[step], size / (time.monotonic() - started))
                    break
            else:
                self._sleep_unless_news_since(news_count)

    def _run_batch(self, connection: Connection, step: str, appetite: Appetite) -> int:
        """Returns the bytes of work that it took on."""
        with self._leasing:  # a lease locks more rows than it takes, and would hide them from another lane
            batch = ledger.lease(connection, step, self._worker, appetite)
        if not batch:
            return 0
        with self._keeper.holding(leases := ledger.leases_of(batch)):
            try:
                with outages():
                    self._steps[step](connection, batch)
            except UnavailableError:
                self._last_until[step] = time.monotonic() + LAST_IN_LINE_SECONDS
                self._keeper.through_outages(ledger.release, leases)
                raise
            except Exception as error:  # noqa: BLE001  (as with a crash, the ledger finds out which document it was)
                ledger.blame(connection, leases, account_of(error))
                self._suspects.set()
                self._wake()
        return sum(work.size for work in batch)

    def _sleep_unless_news_since(self, news_count: int) -> None:
        with self._news:
            self._news.wait_for(lambda: self._news_count != news_count, 2 * ROUND_SECONDS)

    def _wake(self) -> None:
        with self._news:
            self._news_count += 1
            self._news.notify_all()


def _adjusted(appetite: Appetite, bytes_a_second: float) -> Appetite:
    budget = max(SMALLEST_BUDGET, min(int(bytes_a_second * BATCH_SECONDS), 2 * appetite.budget, LARGEST_BUDGET))
    return replace(appetite, budget=min(budget, appetite.largest))
