from itertools import islice

from ops.waiting import poll_store
from schemas.settings import Settings
from store.heartbeats import beat, service_problems


def test_a_wait_tells_only_of_what_holds_work_up(database, database_url):
    for service in ("intake", "monitor", "drop folder"):
        beat(database, service, "trouble")
    told = []
    list(islice(poll_store(Settings(database_url=database_url), id, told.append), 3))
    assert told == ["Waiting: the workers service is silent: see `kvarn logs workers`", "Waiting: intake: trouble"]
    assert len(service_problems(database)) == 4
