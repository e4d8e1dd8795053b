import socket
import threading

from schemas.ledger import Priority
from schemas.settings import Settings
from streams.intake import Intake
from streams.kafka import BACKFILL
from tests.eventually import eventually


def test_intake_that_is_not_let_into_its_group_gives_its_consumer_up_and_says_so(database_url, monkeypatch):
    monkeypatch.setattr("streams.intake.JOIN_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = Settings(kafka_bootstrap=f"127.0.0.1:{silent.getsockname()[1]}", database_url=database_url)
        intake, stop = Intake(settings, [BACKFILL], Priority.BACKFILL), threading.Event()
        (thread := threading.Thread(target=intake.run, args=(stop,))).start()
        try:
            assert "consumer group" in eventually(lambda: intake.problem, 30)
        finally:
            stop.set()
            thread.join()
