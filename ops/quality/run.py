"""Runs every suite, and keeps what they find: in the store, as alerts, and as a page."""

import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psycopg

from ops.quality.own import own_files, run_own
from ops.quality.page import write_page
from ops.quality.suites import SUITES, run_suite
from schemas.errors import KvarnError
from schemas.quality import CheckReport, CheckResult
from schemas.settings import Settings
from store.checks import keep_results
from store.database import connect, storable

OWN = "expectations"

Results = list[CheckResult]


def check(settings: Settings, accept: Collection[str] = ()) -> CheckReport:
    """Whatever cannot run is among the failures. What the checks named in `accept` find now does not count."""
    started = time.monotonic()
    with ThreadPoolExecutor(len(SUITES)) as pool:
        suites = pool.map(lambda name: _attempt(name, partial(run_suite, settings, name, accept)), SUITES)
        results = [result for suite in suites for result in suite]
    results += _attempt(OWN, partial(_run_own_suites, settings))
    results += _attempt("results", partial(_keep, settings, results))
    report = CheckReport(results=results, seconds=round(time.monotonic() - started, 1))
    try:
        return report.model_copy(update={"page": write_page(report, settings.home)})
    except OSError as error:
        unwritten = _stopped("page", f"{error.filename} cannot be written: {error.strerror}.")
        return report.model_copy(update={"results": [*results, unwritten]})


def _run_own_suites(settings: Settings) -> Results:
    files = {f"{OWN}/{storable(path.name)}": path for path in own_files(settings)}
    return [result for name, path in files.items() for result in _attempt(name, partial(run_own, settings, name, path))]


def _keep(settings: Settings, results: Results) -> Results:
    with connect(settings.database_url) as connection:
        keep_results(connection, results)
    return []


def _attempt(suite: str, run: Callable[[], Results]) -> Results:
    try:
        return run()
    except KvarnError as error:
        return [_stopped(suite, str(error))]
    except psycopg.Error as error:
        cause = error.diag.message_primary or error
        return [_stopped(suite, f"Postgres says: {cause}. Undo the change to the database, or restore a backup.")]


def _stopped(suite: str, cause: str) -> CheckResult:
    message = storable(f"It could not run. {cause}")
    return CheckResult(check_name=suite, suite=suite, expectation="It can run.", message=message)
