"""Queues a reprocessing, and follows it. The driver steers it, so it goes on with or without this process."""

import random
import time
from dataclasses import replace
from functools import partial
from uuid import UUID, uuid4

from ops.reprocess.debts import Debt, documents_in, find_debts
from ops.waiting import poll_store, tell_failures, time_left
from ray_cluster.recipes import model_steps
from ray_cluster.reprocessing import BAD_RECIPE
from schemas.ledger import EMBED, PREPARE, Priority
from schemas.reprocessing import ReprocessReport, Selection, Terms
from schemas.settings import Settings
from schemas.telling import Tell
from store import ledger, reprocessings, stale
from store.alerts import open_subjects
from store.database import Connection, connect
from store.tallies import run_progress
from store.vectors import wanted_embedding


def reprocess(
    settings: Settings, among: Selection, terms: Terms, tell: Tell, progress: Tell, wait: bool = True
) -> ReprocessReport:
    run, recipes = uuid4(), list(model_steps(settings))
    with connect(settings.database_url) as connection, reprocessings.steering(connection, run):
        stopped_before = open_subjects(connection, BAD_RECIPE) if terms.unattended else set()
        barred = [asks for asks in recipes if asks.subject in stopped_before]
        allowed = [asks for asks in recipes if asks not in barred]
        debts = find_debts(connection, settings, among, allowed, run, takes_over=not terms.unattended)
        if not (switches := _switches(connection, among, tell)) and not debts:
            return ReprocessReport()
        reprocessings.begin(connection, run, terms, switches, recipes, barred)
        for debt in debts:
            _queue(connection, debt, run, among.force)
        ledger.announce(connection, reprocessings.NEWS)
    report = ReprocessReport(documents_in(debts))
    return _follow(settings, run, report, tell, progress) if wait else report


def _switches(connection: Connection, among: Selection, tell: Tell) -> bool:
    if not (wanted := wanted_embedding(connection)) or EMBED not in (among.steps or [EMBED]):
        return False
    if narrowed := replace(among, steps=(), force=False) != Selection():
        tell(f"Search changes to {wanted.model} only after a run with no filter.")
    return not narrowed


def _queue(connection: Connection, debt: Debt, run: UUID, force: bool) -> None:
    """A model gets its documents in no order, so that the first few speak for all."""
    if force and debt.step == PREPARE:
        stale.drop_broken_vectors(connection, debt.owed)
    if debt.asks:
        stale.queue(connection, debt.step, random.sample(debt.owed, len(debt.owed)), run, Priority.HELD)
    else:
        stale.queue(connection, debt.step, debt.owed, run, Priority.REPROCESS)


def _follow(settings: Settings, run: UUID, queued: ReprocessReport, tell: Tell, progress: Tell) -> ReprocessReport:
    """After the run has ended, there may be work left that it shares with another."""
    started, most = time.monotonic(), 0

    def show(left: int) -> None:
        nonlocal most
        most = max(most, left)
        progress(time_left(most - left, left, time.monotonic() - started))

    for standing in poll_store(settings, partial(reprocessings.standing, run=run), tell):
        if standing.ended:
            break
        if standing.switches and not standing.outstanding:
            progress("Building and checking the new vector index")
        else:
            show(standing.outstanding)
    for work in poll_store(settings, partial(run_progress, run=run), tell):
        if not work.outstanding:
            break
        show(work.outstanding)
    if work.failed:
        tell_failures(settings, run, tell)
    return replace(
        queued,
        failed=work.failed,
        embedded_passages=work.embedded_passages,
        llm_calls=work.llm_calls,
        tokens=standing.tokens,
        refused=sum(trial.refused for trial in standing.trials),
        left=standing.taken_back,
        stopped=standing.stopped,
        over_budget=standing.over_budget,
    )
