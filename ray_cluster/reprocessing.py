"""The driver's part in `kvarn reprocess`: it lets work go ahead, and stops a run that goes badly or costs too much."""

import logging
import time
from collections.abc import Collection
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from uuid import UUID

from ray_cluster import pacing
from ray_cluster.switching import finish_switch
from schemas.alerts import Alert
from schemas.errors import KvarnError, UnavailableError
from schemas.reprocessing import ModelRecipe
from store import alerts, ledger, reprocessings
from store.database import Connection, connect
from store.heartbeats import beat
from store.reprocessings import Standing, Trial

log = logging.getLogger(__name__)

BAD_RECIPE = "bad_recipe"
IDLE_SECONDS, SHORTEST_PAUSE = 5, 0.1
RESTART = (
    "The workers have other prompts or settings than this run asked for. "
    "Run `kvarn down` and `kvarn up`, and then reprocess again."
)


class Steward:
    """`recipes` are those that this driver's actors work by."""

    def __init__(self, database_url: str | None, recipes: Collection[ModelRecipe]) -> None:
        self._url, self._recipes = database_url, recipes
        self._switching: dict[UUID, Future[bool]] = {}

    def start(self) -> None:
        Thread(target=self._keep_going, daemon=True).start()

    def tend(self, connection: Connection) -> bool:
        """One look at each open run. Returns whether there is any."""
        for run in (runs := reprocessings.open_runs(connection)):
            with reprocessings.steering(connection, run) as alone:
                if alone and not (standing := reprocessings.standing(connection, run)).ended:
                    self._steer(connection, standing)
        if not runs:
            reprocessings.release_strays(connection)
        return bool(runs)

    def forget_other_recipes(self, connection: Connection) -> None:
        gone = alerts.open_subjects(connection, BAD_RECIPE) - {asks.subject for asks in self._recipes}
        alerts.resolve_alerts(connection, BAD_RECIPE, gone)

    def _keep_going(self) -> None:
        while True:
            try:
                with connect(self._url) as connection:
                    self.forget_other_recipes(connection)
                    while True:
                        started = time.monotonic()
                        if self.tend(connection):
                            time.sleep(max(SHORTEST_PAUSE, 10 * (time.monotonic() - started)))
                        else:
                            ledger.wait_for_news(connection, [reprocessings.NEWS], IDLE_SECONDS)
            except UnavailableError:
                time.sleep(1)
            except Exception as error:  # whoever waits for the run is told
                log.exception("Reprocessing broke")
                with suppress(UnavailableError), connect(self._url) as connection:
                    beat(connection, "reprocessing", f"it broke with {type(error).__name__}: see `kvarn logs workers`")
                time.sleep(IDLE_SECONDS)

    def _steer(self, connection: Connection, standing: Standing) -> None:
        run = standing.run
        for trial in standing.trials:
            if not trial.stopped and (fault := self._judge(connection, trial, standing)):
                reprocessings.stop(connection, run, fault, trial.asks)
                return
            if trial.stopped and (trial.held or trial.under_way):
                reprocessings.take_back(connection, run, trial.asks)
        if not standing.outstanding:
            self._finish(connection, standing)
        elif standing.overdue:
            reprocessings.stop(connection, run, "The time budget is used up.", over_budget=True)
            reprocessings.take_back(connection, run)
        elif pacing.is_spent(standing):
            reprocessings.stop(connection, run, "The token budget is used up.", over_budget=True)
            for trial in standing.trials:
                reprocessings.take_back(connection, run, trial.asks)
        else:
            for trial, more in pacing.waves(standing):
                reprocessings.release(connection, run, trial.asks, more)

    def _judge(self, connection: Connection, trial: Trial, standing: Standing) -> str | None:
        """Why the recipe may not go on."""
        asks, share = trial.asks, pacing.bad_share(trial)
        if trial.held and asks not in self._recipes:
            return RESTART
        if standing.keep_going or not pacing.is_bad(trial):
            if trial.released and not standing.outstanding and (standing.keep_going or share <= 0.5):
                alerts.resolve_alerts(connection, BAD_RECIPE, [asks.subject])
            return None
        fault = (
            f"{share:.0%} of the model's replies for the {asks.title} were refused, so reprocessing stopped and the "
            "old results stand. `kvarn reprocess --sample 5` shows why. Mend the prompt or set the model back, or run "
            "`kvarn reprocess --keep-going`."
        )
        alerts.open_alert(connection, Alert(check_name=BAD_RECIPE, subject=asks.subject, message=fault))
        return fault

    def _finish(self, connection: Connection, standing: Standing) -> None:
        """An index can take hours to build, and other runs are steered meanwhile."""
        run = standing.run
        if standing.switches and not (standing.overdue and standing.taken_back):
            if run not in self._switching:
                self._switching[run] = Future()
                Thread(target=self._switch, args=(run,), daemon=True).start()
            if not self._switching[run].done():
                return
            try:
                if not self._switching.pop(run).result() or reprocessings.standing(connection, run).outstanding:
                    return
            except UnavailableError:
                raise
            except KvarnError as error:
                reprocessings.stop(connection, run, str(error))
        reprocessings.end(connection, run)

    def _switch(self, run: UUID) -> None:
        try:
            with connect(self._url) as connection:
                self._switching[run].set_result(finish_switch(connection, run))
        except Exception as error:  # noqa: BLE001  (it is raised where the run is steered)
            self._switching[run].set_exception(error)
