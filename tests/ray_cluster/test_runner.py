import threading
import uuid

from jobs.preparation import Prepare
from ray_cluster.preparing import prepare_batch
from ray_cluster.runner import Runner
from schemas.errors import UnavailableError
from schemas.ledger import PREPARE, Counts, Priority
from store.failures import failures
from store.tallies import counts
from tests.events import speech
from tests.eventually import eventually
from tests.threads import in_thread


def running(database_url, embedder, fault):
    """A runner with the real step, which meets `fault` before each batch."""

    def batch(connection, work):
        fault(connection, [piece.document_id for piece in work])
        prepare_batch(connection, Prepare(embedder), work)

    runner = Runner(database_url, uuid.uuid4(), {PREPARE: batch})
    return in_thread(runner.run, runner.stop)


def test_document_that_breaks_its_batch_fails_alone(database, database_url, embedder, send):
    def fault(_, ids):
        if "speech:3" in ids:
            raise ZeroDivisionError("a flaw")

    send(*(speech(str(n)) for n in range(8)))
    with running(database_url, embedder, fault):
        eventually(lambda: counts(database) == Counts(8, 7, 0, 0, 1))
    [failure] = failures(database)
    assert failure.id == "speech:3"
    assert "ZeroDivisionError" in failure.reason


def test_outage_uses_up_no_attempts(database, database_url, embedder, send):
    faults = ["model", "postgres"] * 2

    def fault(connection, _):
        assert connection.execute("SELECT suspect, attempts FROM work").fetchall() == [(False, 0)]
        if faults and faults.pop() == "model":
            raise UnavailableError("the model is away")
        if faults:
            connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    send(speech())
    with running(database_url, embedder, fault):
        eventually(lambda: counts(database).done or counts(database).failed)
    assert (faults, failures(database)) == ([], [])


def test_live_document_passes_while_backfill_batches_are_held_up(database, database_url, embedder, send):
    let_go = threading.Event()
    send(*(speech(str(n), "Ord. " * 2000) for n in range(3)), priority=Priority.BACKFILL)
    with running(database_url, embedder, lambda _, ids: ids == ["speech:live"] or let_go.wait(100)):
        try:
            eventually(lambda: counts(database).running == 2)
            send(speech("live"))
            eventually(lambda: counts(database) == Counts(4, 1, 1, 2, 0))
        finally:
            let_go.set()
