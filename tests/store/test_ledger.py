import uuid

import pytest

from jobs.preparation import Prepare
from ray_cluster.preparing import prepare_batch
from schemas.errors import UnavailableError
from schemas.ledger import PREPARE, Counts, Priority
from store import ledger
from store.failures import failures, retry
from store.ledger import Appetite, leases_of
from store.positions import move_position, positions
from store.tallies import counts
from tests.events import deletion, speech, tender


def lease(database, budget=10**6, **appetite):
    return ledger.lease(database, PREPARE, uuid.uuid4(), Appetite(budget, **appetite))


def ids(leased):
    return [work.document_id for work in leased]


def expire_leases(database):
    database.execute("UPDATE work SET lease_until = now() - interval '1 second'")
    ledger.reclaim(database)


def test_live_work_goes_first_and_in_a_batch_of_its_own(database, send):
    send(speech("a"), speech("b"), priority=Priority.BACKFILL)
    send(speech("live"))
    assert [ids(lease(database)) for _ in range(3)] == [["speech:live"], ["speech:a", "speech:b"], []]


def test_batch_keeps_to_its_budget_but_always_takes_one(database, send):
    send(speech("a"), speech("large", "Ord. " * 1000), speech("b"))
    assert [ids(lease(database, 1000)) for _ in range(3)] == [["speech:a"], ["speech:large"], ["speech:b"]]


def test_worker_that_wakes_after_its_lease_has_passed_writes_nothing(database, send, embedder):
    send(speech())
    frozen = lease(database)
    expire_leases(database)
    successor = lease(database, suspect=True)
    prepare_batch(database, Prepare(embedder), frozen)
    assert database.execute("SELECT count(*) FROM texts").fetchone() == (0,)
    prepare_batch(database, Prepare(embedder), successor)
    assert counts(database) == Counts(1, 1, 0, 0, 0)
    assert database.execute("SELECT count(*) FROM outbox").fetchone() == (1,)


@pytest.mark.parametrize("later", [speech(text="Rättad."), deletion()])
def test_superseded_work_publishes_nothing(database, send, embedder, later):
    send(speech())
    leased = lease(database)
    send(later)
    prepare_batch(database, Prepare(embedder), leased)
    assert database.execute("SELECT count(*) FROM texts").fetchone() == (0,)


def test_renewed_lease_is_left_alone(database, send):
    send(speech())
    leases = leases_of(lease(database))
    database.execute("UPDATE work SET lease_until = now() - interval '1 second'")
    ledger.renew(database, leases)
    ledger.reclaim(database)
    assert counts(database).running == 1


def test_only_attempts_made_alone_count_and_a_retry_restores_them(database, send):
    send(speech())
    ledger.blame(database, leases_of(lease(database)), "crash")
    for _ in range(ledger.ATTEMPTS_ALONE):
        assert failures(database) == []
        ledger.release(database, leases_of(lease(database, suspect=True)))
        ledger.blame(database, leases_of(lease(database, suspect=True)), "crash")
    assert [(failure.id, failure.reason) for failure in retry(database)] == [("speech:1", "crash")]
    assert ids(lease(database)) == ["speech:1"]


def test_lost_workers_cost_less_than_crashes_but_a_document_that_ends_every_node_fails(database, send):
    send(speech())
    lease(database)
    expire_leases(database)
    for _ in range(ledger.ATTEMPTS_ALONE * ledger.SILENCES_PER_ATTEMPT):
        assert ids(lease(database, suspect=True)) == ["speech:1"]
        expire_leases(database)
    assert [failure.reason for failure in failures(database)] == [ledger.SILENCE]


def test_leasing_reads_the_head_of_the_queue_by_index(database, send):
    send(*(speech(str(n)) for n in range(3000)))
    database.execute("ANALYZE work")
    parameters = vars(Appetite(1000)) | {"step": PREPARE, "worker": None, "time": ledger.LEASE_TIME}
    plan = "\n".join(line for (line,) in database.execute("EXPLAIN " + ledger.queries.lease.sql, parameters))
    assert "work_queue" in plan
    assert "Seq Scan on work" not in plan


def test_second_consumer_of_the_same_records_is_stopped(database):
    move_position(database, ("topic", 0), None, 10)
    move_position(database, ("topic", 0), 10, 20)
    for start in (None, 10):
        with pytest.raises(UnavailableError):
            move_position(database, ("topic", 0), start, 30)
    assert positions(database) == {("topic", 0): 20}


def test_a_run_takes_over_the_earlier_failures_of_its_pack_alone(database, send):
    earlier, own = uuid.uuid4(), uuid.uuid4()
    send(tender("Ett.", "earlier"), tender("Två.", "elsewhere", pack="other"), run=earlier)
    send(tender("Tre.", "own"), run=own)
    database.execute("UPDATE work SET state = 'failed', reason = 'odd'")
    [queued] = ledger.retry(database, pack=tender("")["pack"], run=own)
    waiting = database.execute("SELECT document_id, runs FROM work WHERE state = 'waiting'").fetchall()
    assert queued.endswith("earlier")
    assert waiting == [(queued, [own, earlier])]
