"""The runs of `kvarn reprocess`. All that steers one is stored, so any driver can take it up after a crash."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

import psycopg

from schemas.kinds import Kind
from schemas.reprocessing import ModelRecipe, Terms
from store import ledger
from store.database import Connection, named_sql, snapshot
from store.tallies import Tallies

queries = named_sql("reprocessings")

NEWS = "reprocessing"


@dataclass(frozen=True)
class Trial:
    """How a recipe has fared in a run. Replies are counted in `replies` and `refused`, and documents in the others."""

    asks: ModelRecipe
    released: int
    replies: int
    refused: int
    tokens: int
    stopped: bool
    held: int
    under_way: int
    failed: int

    @property
    def finished(self) -> int:
        return max(0, self.released - self.under_way)


@dataclass(frozen=True)
class Standing:
    run: UUID
    overdue: bool
    token_budget: int | None
    keep_going: bool
    switches: bool
    stopped: str | None
    over_budget: bool
    taken_back: int
    ended: bool
    outstanding: int
    trials: list[Trial]

    @property
    def tokens(self) -> int:
        return sum(trial.tokens for trial in self.trials)


@contextmanager
def steering(connection: Connection, run: UUID) -> Iterator[bool]:
    """Whether the caller has the run to itself. Whoever queues its work has it first, and loses it by dying."""
    if not queries.take(connection, run=run):
        yield False
        return
    try:
        yield True
    finally:
        with suppress(psycopg.Error):
            queries.let_go(connection, run=run)


def begin(
    connection: Connection,
    run: UUID,
    terms: Terms,
    switches: bool,
    recipes: Iterable[ModelRecipe],
    barred: Collection[ModelRecipe],
) -> None:
    time = None if terms.minutes is None else timedelta(minutes=terms.minutes)
    with connection.transaction():
        queries.begin(
            connection, run=run, time=time, tokens=terms.tokens, keep_going=terms.keep_going, switches=switches
        )
        for asks in recipes:
            queries.add_trial(connection, run=run, stopped=asks in barred, **vars(asks) | {"kinds": list(asks.kinds)})


def open_runs(connection: Connection) -> list[UUID]:
    return [run for (run,) in queries.open_runs(connection)]


def standing(connection: Connection, run: UUID) -> Standing:
    with snapshot(connection):
        terms, rows = queries.standing(connection, run=run), list(queries.trials(connection, run=run))
        work = {(step, kind): counts for step, kind, *counts in queries.own_work(connection, run=run)}
    trials = []
    for title, step, kinds, recipe, *record in rows:
        counts = map(sum, zip(*(work.get((step, kind), (0, 0, 0)) for kind in kinds), strict=True))
        trials.append(Trial(ModelRecipe(title, step, tuple(map(Kind, kinds)), recipe), *record, *counts))
    outstanding = sum(held + under_way for held, under_way, _ in work.values())
    return Standing(run, *terms, outstanding=outstanding, trials=trials)  # type: ignore[misc]


def count_replies(connection: Connection, run: UUID, recipe: str, replies: int, refused: int, tokens: int) -> None:
    """Does nothing for a run that is no reprocessing."""
    queries.count_replies(connection, run=run, recipe=recipe, replies=replies, refused=refused, tokens=tokens)


def release(connection: Connection, run: UUID, asks: ModelRecipe, most: int) -> None:
    queries.release(connection, run=run, recipe=asks.recipe, step=asks.step, kinds=list(asks.kinds), most=most)
    ledger.announce(connection, asks.step)


def release_strays(connection: Connection) -> None:
    queries.release_strays(connection)


def take_back(connection: Connection, run: UUID, asks: ModelRecipe | None = None) -> None:
    """One recipe's waiting work, or all. The results that it would have replaced stand, so it counts as done."""
    tallies = Tallies()
    with connection.transaction():
        taken = queries.take_back(connection, run=run, step=asks and asks.step, kinds=asks and list(asks.kinds))
        tallies.add(run, done=taken)
        tallies.write(connection)


def stop(
    connection: Connection, run: UUID, reason: str, asks: ModelRecipe | None = None, over_budget: bool = False
) -> None:
    queries.stop(connection, run=run, recipe=asks and asks.recipe, reason=reason, over_budget=over_budget)


def end(connection: Connection, run: UUID) -> None:
    queries.end_run(connection, run=run)
