"""What each stage does. It imports its own dependencies, so that a broken one fails no other stage."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from importlib.metadata import version

from jobs.llm.prompt_files import Prompts
from ops.waiting import poll_store
from schemas.errors import SetupError
from schemas.nightly import Checked, Retried, Stage
from schemas.reprocessing import ReprocessReport, Selection, Terms
from schemas.settings import Settings
from schemas.telling import Tell
from store import nights
from store.database import Connection, connect
from store.retention import apply_retention

RETRIED_AT_ONCE = 32
PATIENCE_MINUTES = 10
BEAR_ON_WORK = {"embedding_model", "file_prefixes", "llm_model", "llm_url", "models", "roles", "tenders"}


@dataclass(frozen=True)
class Shift:
    """What a stage works with. `terms` gives what is left of the budget."""

    settings: Settings
    started_at: datetime
    terms: Callable[[], Terms]
    tell: Tell
    progress: Tell


def retry(shift: Shift) -> Retried:
    """A few at a time, to keep to the budget. If some do not come back, the rest wait for another night."""
    retried, setup, outstanding = Retried(), _setup(shift.settings), 0
    with connect(shift.settings.database_url) as connection:
        while not outstanding and (terms := shift.terms()).minutes and terms.tokens != 0:
            if not (ids := nights.retry_deserving(connection, setup, RETRIED_AT_ONCE)):
                break
            count = partial(nights.count_outstanding, ids=ids)
            outstanding = _wait_for(shift, "retried work", count, min(terms.minutes, PATIENCE_MINUTES))
            retried.tried += len(ids)
            retried.recovered += nights.count_finished(connection, ids)
        retried.failed = nights.count_failed(connection)
    return retried


def reprocess(shift: Shift) -> ReprocessReport:
    """What an interrupted start has queued goes on without it. That ends first, or the budget would be given twice."""
    from ops.reprocess import reprocess
    from ray_cluster.reprocessing import RESTART

    count = partial(nights.count_reprocessings, since=shift.started_at)
    _wait_for(shift, "earlier reprocessing", count, shift.terms().minutes or 0)
    with connect(shift.settings.database_url) as connection:
        earlier = nights.reprocessed(connection, since=shift.started_at)
    last = reprocess(shift.settings, Selection(), shift.terms(), shift.tell, shift.progress)
    if last.stopped == RESTART:  # the one fault that has no alert of its own
        raise SetupError(RESTART)
    return replace(last, **{name: getattr(last, name) + number for name, number in earlier.items()})


def check(shift: Shift) -> Checked:
    """What the checks object to has alerts of its own."""
    from ops.quality.run import check

    report = check(shift.settings)
    return Checked(failed=[result.check_name for result in report.failed], page=report.page)


def retention(shift: Shift) -> dict[str, int]:
    with connect(shift.settings.database_url) as connection:
        return apply_retention(connection, shift.settings.nightly)


STAGES: dict[Stage, Callable[[Shift], object]] = {
    Stage.RETRY: retry,
    Stage.REPROCESS: reprocess,
    Stage.CHECK: check,
    Stage.RETENTION: retention,
}


def _setup(settings: Settings) -> str:
    """Whatever could make the same document go another way."""
    parts = (version("kvarn"), settings.model_dump_json(include=BEAR_ON_WORK), Prompts(settings.prompts).texts)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _wait_for(shift: Shift, what: str, count: Callable[[Connection], int], minutes: float) -> int:
    """Returns the count when it is down to none, or the time is up."""
    deadline = time.monotonic() + 60 * minutes
    for outstanding in poll_store(shift.settings, count, shift.tell):
        if not outstanding or time.monotonic() > deadline:
            break
        shift.progress(f"Waiting for {what}: {outstanding:,} to go")
    return outstanding
