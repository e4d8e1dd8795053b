import json
import uuid

import pytest
from typer.testing import CliRunner

from ops.cli import nightly as command
from ops.nightly import stages
from ops.nightly.calendar import next_night
from ops.nightly.run import run_if_owed, run_now
from schemas.errors import SetupError, UnavailableError
from schemas.ledger import PREPARE, SUMMARISE, Priority
from schemas.nightly import Checked, Retried
from schemas.reprocessing import ReprocessReport
from schemas.settings import Settings
from store import ledger, nights, reprocessings
from store.alerts import open_subjects
from tests.events import speech


def quiet(line):
    pass


@pytest.fixture
def settings(database_url, tmp_path, monkeypatch):
    """Reprocessing and the checks have tests of their own."""
    monkeypatch.setitem(stages.STAGES, "reprocess", lambda shift: ReprocessReport())
    monkeypatch.setitem(stages.STAGES, "check", lambda shift: Checked(failed=[], page=None))
    return Settings(database_url=database_url, home=tmp_path, nightly={"minutes": 60, "tokens": 1000})


def raising(error):
    def stage(shift):
        raise error

    return stage


def test_failed_stage_stops_no_other_and_alerts_until_a_good_run(database, settings, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setitem(stages.STAGES, "retry", raising(KeyError("a document's words")))
        broken.setitem(stages.STAGES, "check", raising(SetupError("expectations is not a folder")))
        report = run_now(settings, quiet, quiet)
    assert not report.success
    assert None not in (report.reprocess, report.retention)
    assert report.faults["check"] == "expectations is not a folder"
    assert "KeyError" in report.faults["retry"]
    assert "words" not in report.faults["retry"]
    assert open_subjects(database, "nightly") == {"retry", "check"}
    assert run_now(settings, quiet, quiet).success
    assert not open_subjects(database, "nightly")


def test_interrupted_run_goes_on_with_the_rest_of_its_budget_but_not_for_ever(database, settings, send, monkeypatch):
    send(speech("old"))
    database.execute("UPDATE custody SET nights_since = '2020-01-01'")
    night, given = next_night(database, settings.nightly, nights.now(database)), []

    def spend_and_die(shift):
        given.append(shift.terms())
        send(speech("live"))
        database.execute(
            "INSERT INTO model_calls (document_id, role, model, format, recipe, outcome, seconds, prompt_tokens)"
            " SELECT id, '', '', '', '', '', 0, 600 FROM documents"
        )
        database.execute("UPDATE nights SET report = jsonb_set(report, '{minutes}', '45')")
        raise KeyboardInterrupt

    monkeypatch.setitem(stages.STAGES, "reprocess", spend_and_die)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            run_if_owed(settings, night, quiet)
    for _ in range(2):
        run_if_owed(settings, night, quiet)
    assert [terms.tokens for terms in given] == [1000, 400, 0]
    assert 0 < given[1].minutes < 15
    assert given[1].unattended
    (report,) = nights.reports(database, 9)
    assert None not in (report.ended_at, report.check)
    assert report.starts["retry"] == 1
    assert "broke off 3 times" in report.faults["reprocess"]


def test_reprocessing_from_an_interrupted_start_ends_first_and_is_reported(database, settings, send):
    started_at, run = nights.now(database), uuid.uuid4()
    reprocessings.begin(database, run, stages.Terms(), False, [], [])
    database.execute("INSERT INTO tallies VALUES (%s, 30, 30, 0, 25)", [run])

    def driver(line):
        database.execute("UPDATE reprocessings SET ended_at = now(), taken_back = 10")

    shift = stages.Shift(settings, started_at, lambda: stages.Terms(1, unattended=True), quiet, driver)
    assert stages.reprocess(shift) == ReprocessReport(stale=20, llm_calls=25)


def test_work_that_never_ends_does_not_keep_the_checks_from_running(settings, monkeypatch):
    monkeypatch.setattr("ops.nightly.run.GRACE_MINUTES", -settings.nightly.minutes)
    monkeypatch.setitem(stages.STAGES, "reprocess", lambda shift: shift.progress("5 to go") or ReprocessReport())
    report = run_now(settings, quiet, quiet)
    assert "past the budget" in report.faults["reprocess"]
    assert report.check


def test_two_runs_are_never_at_once(database, settings):
    assert not nights.is_running(database)
    assert nights.take_turn(database)
    with pytest.raises(UnavailableError, match="going on already"):
        run_now(settings, quiet, quiet)
    assert nights.reports(database, 1) == []


def fail_all(database):
    """`crash` has broken its process, `refusal` is unreadable, and `summary` has broken a model's worker."""
    database.execute(
        "UPDATE work SET state = 'failed', reason = 'no', attempts = 3 * (document_id !~ 'refusal')::int,"
        " step = CASE WHEN document_id ~ 'summary' THEN %s ELSE step END",
        [SUMMARISE],
    )


def test_failure_is_retried_once_for_each_setup_and_only_a_crash_backs_off(database, send):
    send(speech("crash"), speech("refusal"), speech("summary"))
    tried = {}
    for day in range(70):
        fail_all(database)
        if ids := nights.retry_deserving(database, "one setup", 9):
            tried[day] = len(ids)
        database.execute("UPDATE work SET retried_at = retried_at - interval '24 hours'")
    assert tried == {0: 3, 2: 1, 6: 1, 14: 1, 30: 1}
    assert len(nights.retry_deserving(database, "another", 9)) == 3
    assert not ledger.lease(database, PREPARE, uuid.uuid4(), ledger.Appetite(priority=Priority.LIVE))


def test_retries_are_waited_for_and_follow_the_settings_and_the_budget(database, settings, send, publish):
    send(speech("crash"), speech("refusal"))
    fail_all(database)

    def worker(line):
        database.execute("UPDATE work SET state = 'failed', reason = 'no' WHERE document_id ~ 'refusal'")
        publish()

    def retry(settings, tokens=None):
        return stages.retry(stages.Shift(settings, None, lambda: stages.Terms(1, tokens), quiet, worker))

    assert retry(settings, tokens=0) == Retried(failed=2)
    assert retry(settings) == Retried(tried=2, recovered=1, failed=1)
    assert retry(settings.replacing({"http_port": 9})) == Retried(failed=1)
    assert retry(settings.replacing({"file_prefixes": ["/srv/"]})) == Retried(tried=1, failed=1)


def test_command_says_what_a_used_up_budget_left_and_fails_on_a_failed_check(settings, monkeypatch):
    def kvarn(*arguments, expect=0):
        done = CliRunner().invoke(command.app, arguments, catch_exceptions=False)
        assert done.exit_code == expect
        return done.stdout

    monkeypatch.setattr(command, "running_stack", lambda: settings)
    spent = ReprocessReport(stale=9000, left=7000, stopped="The budget is used up.", over_budget=True)
    monkeypatch.setitem(stages.STAGES, "reprocess", lambda shift: spent)
    assert "7,000 left. The budget is used up." in kvarn("run")
    monkeypatch.setitem(stages.STAGES, "check", lambda shift: Checked(failed=["vectors"], page="page.html"))
    assert json.loads(kvarn("run", "--json", expect=1))["success"] is False
    seen = json.loads(kvarn("--json"))
    assert [report["success"] for report in seen["reports"]] == [False, True]
    assert "T02:00:00" in seen["next_run"]
    assert "FAILED: vectors (page.html)" in kvarn()
