import errno
import time
import uuid
from types import SimpleNamespace

import pytest

from ray_cluster.keeper import Keeper
from ray_cluster.tender_files import local_copy
from schemas.errors import UnavailableError
from schemas.events import FileReference
from schemas.ledger import PREPARE
from store import ledger
from store.tallies import counts
from tests.events import speech


def test_after_a_freeze_the_others_get_time_to_renew_their_leases(database, database_url, send, monkeypatch):
    clock, running = [0], []
    steps = iter([2] * 5 + [60] + [2] * 5)
    monkeypatch.setattr("ray_cluster.keeper.time", SimpleNamespace(monotonic=lambda: clock[0]))
    keeper = Keeper(database_url, PREPARE)

    def wait_for_news(*_):
        clock[0] += (step := next(steps, 0))
        if step == 60:
            database.execute("UPDATE work SET lease_until = now()")
        if not step:
            keeper.stopped.set()

    monkeypatch.setattr(ledger, "wait_for_news", wait_for_news)
    send(speech())
    ledger.lease(database, PREPARE, uuid.uuid4(), ledger.Appetite())
    database.execute("UPDATE work SET lease_until = now() + interval '1 hour'")
    keeper.keep(database, lambda _: running.append(counts(database).running), time.time)
    assert running == [1] * 10 + [0] * 2


def test_file_waits_while_there_is_no_room_for_its_copy(database, monkeypatch):
    def copy_file(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("store.files.copy_file", copy_file)
    file = FileReference(uri="file:///terms.pdf", sha256="0" * 64, name="terms.pdf")
    with pytest.raises(UnavailableError, match="is full"), local_copy(database, [], "tender:terms", file):
        pass
