import uuid
from unittest.mock import Mock

import pytest

from ops.expiry import keep_bounds
from schemas.ledger import NO_RUN
from schemas.nightly import Nightly
from schemas.settings import Settings
from store import retention
from store.changes import number_all
from store.database import connect
from store.retention import apply_retention
from store.tallies import counts
from tests.events import speech


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(retention, "AT_ONCE", 2)


def column(database, query):
    return [value for (value,) in database.execute(query)]


def test_old_changes_go_without_waiting_for_a_held_one(database, database_url):
    assert not any(apply_retention(database, Nightly()).values())
    database.execute(
        "INSERT INTO outbox (document_id, change, changed_at)"
        " SELECT 'd', 'published', now() - days * interval '1 day' FROM unnest('{50, 40, 39, 38, 31, 29}'::int[]) days"
    )
    number_all(database)
    with connect(database_url) as other, other.transaction():
        other.execute("SELECT FROM outbox WHERE id = 1 FOR UPDATE")
        assert apply_retention(database, Nightly())["outbox"] == 4
    assert apply_retention(database, Nightly())["outbox"] == 1
    assert column(database, "SELECT id FROM outbox") == [6]


def test_finished_runs_are_folded_and_the_status_stays(database, send, publish):
    *finished, recent, busy = (uuid.uuid4() for _ in range(5))
    for run in (*finished, recent):
        send(speech(str(run)), run=run)
    publish()
    send(speech("waits"), run=busy)
    database.execute("UPDATE tallies SET begun_at = now() - interval '31 days' WHERE run <> %s", [recent])
    before = counts(database), column(database, "SELECT sum(embedded_passages) FROM tallies")
    assert apply_retention(database, Nightly())["tallies"] == 3
    assert (counts(database), column(database, "SELECT sum(embedded_passages) FROM tallies")) == before
    assert set(column(database, "SELECT run FROM tallies")) == {NO_RUN, recent, busy}


def test_logs_go_but_accepted_replies_and_open_or_undelivered_alerts_stay(database):
    database.execute("""
        INSERT INTO model_calls (role, model, format, recipe, outcome, seconds, called_at, key)
        SELECT '', '', '', '', outcome, 0, now() - age::interval, key::bytea
        FROM (VALUES ('cached', '9 years', 'k'), ('old', '401 days', NULL), ('recent', '399 days', NULL))
             AS calls (outcome, age, key);
        INSERT INTO missteps (role, model, kind, detail, occurred_at)
        SELECT '', '', outcome, '', called_at FROM model_calls;
        INSERT INTO alerts (check_name, subject, message, opened_at, resolved_at)
        SELECT '', subject, '', '2020-01-01', now() - age::interval
        FROM (VALUES ('open', NULL), ('unsent', '91 days'), ('old', '91 days'), ('recent', '89 days'))
             AS alerts (subject, age);
        INSERT INTO alert_receivers (id, name, service) VALUES ('r', '', '');
        INSERT INTO alert_deliveries SELECT 'r', id, true FROM alerts WHERE subject = 'unsent';
        INSERT INTO nights (started_at, report) VALUES (now() - interval '91 days', '{}'), (now(), '{}');
        INSERT INTO reprocessings (run, started_at, keep_going, switches, ended_at)
        SELECT gen_random_uuid(), '2020-01-01', false, false, resolved_at FROM alerts
    """)
    removed = apply_retention(database, Nightly())
    assert (removed["nights"], removed["reprocessings"]) == (1, 2)
    assert set(column(database, "SELECT outcome FROM model_calls")) == {"cached", "recent"}
    assert column(database, "SELECT kind FROM missteps") == ["recent"]
    assert set(column(database, "SELECT subject FROM alerts")) == {"open", "unsent", "recent"}
    assert set(database.execute("SELECT name, deleted FROM row_totals")) == {("model_calls", 1), ("missteps", 2)}


def test_bounds_are_kept_with_the_nightly_run_off(database, database_url, send, monkeypatch):
    monkeypatch.setattr(retention, "MOST_DEAD_WORK", 2)
    send(*(speech(str(n)) for n in range(3)))
    database.execute("DELETE FROM work; UPDATE tallies SET run = gen_random_uuid(), begun_at = '2020-01-01'")
    database.execute("SELECT pg_stat_force_next_flush()")
    one_round = Mock(wait=Mock(side_effect=[False, True]))
    keep_bounds(Settings(database_url=database_url, nightly={"enabled": False}), one_round)
    assert column(database, "SELECT run FROM tallies") == [NO_RUN]
    assert column(database, "SELECT pg_stat_get_vacuum_count('work'::regclass)") == [1]
