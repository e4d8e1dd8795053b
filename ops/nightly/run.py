"""One run: its stages in order, within one budget.

The report is saved before and after each stage, and every few seconds while one waits. A run that is taken up again
skips the stages that are through, and begins the interrupted one anew with what is left of the budget.
"""

import logging
import time

from ops.nightly.calendar import Night
from ops.nightly.schedule import CHECK_NAME
from ops.nightly.stages import STAGES, Shift
from schemas.alerts import Alert
from schemas.errors import KvarnError, UnavailableError
from schemas.nightly import NightReport, Stage
from schemas.reprocessing import Terms
from schemas.settings import Settings
from schemas.telling import Tell
from store import nights
from store.alerts import open_alert, settle_alerts
from store.database import Connection, connect, storable

log = logging.getLogger(__name__)


MOST_STARTS = 3
SAVE_SECONDS = 5
GRACE_MINUTES = 60


def run_now(settings: Settings, tell: Tell, progress: Tell) -> NightReport:
    """Beside the schedule: the coming night is still owed."""
    with connect(settings.database_url) as connection:
        if not nights.take_turn(connection):
            raise UnavailableError("A nightly run is going on already. `kvarn nightly` shows how far it has come.")
        return Run(settings, connection, None, tell, progress).see_through()


def run_if_owed(settings: Settings, night: Night, tell: Tell) -> None:
    with connect(settings.database_url) as connection:
        if nights.take_turn(connection) and nights.is_owed(connection, *night, nights.now(connection)):
            Run(settings, connection, night, tell, lambda _: None).see_through()


class Run:
    """It writes through the connection that holds the turn, so a run that has lost its turn stops."""

    def __init__(
        self, settings: Settings, connection: Connection, night: Night | None, tell: Tell, progress: Tell
    ) -> None:
        self._connection, self._budget, self._progress = connection, settings.nightly, progress
        self._id, self._report = nights.begin(connection, night.date if night else None)
        self._shift = Shift(settings, self._report.started_at, self._terms_left, tell, self._note_progress)
        self._saved = time.monotonic()

    def see_through(self) -> NightReport:
        for stage in Stage:
            if stage not in self._report.stages_through():
                self._take(stage)
        self._report.ended_at = nights.now(self._connection)
        with self._connection.transaction():
            settle_alerts(self._connection, CHECK_NAME, [self._alert(stage) for stage in self._report.faults])
            self._save()
        return self._report

    def _take(self, stage: Stage) -> None:
        if fault := self._attempt(stage):
            self._report.faults[stage] = storable(fault)
            open_alert(self._connection, self._alert(stage))
        self._save()

    def _attempt(self, stage: Stage) -> str | None:
        """Returns the fault, if there is one."""
        if (starts := self._report.starts.get(stage, 0)) >= MOST_STARTS:
            return f"It broke off {starts} times. See `kvarn logs collector`, and whether memory ran out."
        self._report.starts[stage] = starts + 1
        self._save()
        self._shift.tell(f"Stage {len(self._report.stages_through()) + 1} of {len(Stage)}: {stage}")
        try:
            setattr(self._report, stage, STAGES[stage](self._shift))
        except KvarnError as error:
            return str(error)
        except Exception as error:  # a flaw in one stage must not stop the others
            log.exception("The %s stage broke", stage)
            return f"It broke with {type(error).__name__}. `kvarn logs collector` has a scheduled run's traceback."
        return None

    def _alert(self, stage: Stage) -> Alert:
        fault = self._report.faults[stage].rstrip(".")
        message = f"The nightly run's {stage} stage failed. {fault}. `kvarn nightly run` tries again."
        return Alert(check_name=CHECK_NAME, subject=stage, message=message)

    def _terms_left(self) -> Terms:
        self._save()
        tokens = self._budget.tokens
        if tokens is not None:
            tokens = max(0, tokens - nights.tokens_since(self._connection, self._report.started_at))
        return Terms(max(0, self._budget.minutes - self._report.minutes), tokens, unattended=True)

    def _note_progress(self, line: str) -> None:
        """Ends a wait for workers that do not come, so that the checks still run."""
        self._progress(line)
        if time.monotonic() - self._saved >= SAVE_SECONDS:
            self._save()
        if self._report.minutes > self._budget.minutes + GRACE_MINUTES:
            raise UnavailableError("Its work is still under way an hour past the budget. See `kvarn status`.")

    def _save(self) -> None:
        earlier, self._saved = self._saved, time.monotonic()
        self._report.minutes += (self._saved - earlier) / 60
        nights.save(self._connection, self._id, self._report)
