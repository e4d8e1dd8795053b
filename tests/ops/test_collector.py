import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ops import collector, duties
from schemas.settings import Settings
from tests.conftest import Kvarn
from tests.eventually import eventually


def test_one_collector_works_at_a_time_restarts_a_broken_source_and_leaves_a_hanging_one(database_url, monkeypatch):
    starts, hanging = [], threading.Event()

    def source(settings, stop):
        starts.append(settings.consumer_group)
        if len(starts) == 1:
            raise ValueError
        hanging.wait()

    monkeypatch.setattr(collector, "DUTIES", {"test": source})
    monkeypatch.setattr(duties, "PAUSE_SECONDS", 0.2)
    monkeypatch.setattr(collector, "BEAT_SECONDS", 0.02)
    monkeypatch.setattr(duties, "GRACE_SECONDS", 0.02)
    stops = {"first": threading.Event(), "second": threading.Event()}
    with ThreadPoolExecutor() as threads:
        try:
            for name, stop in stops.items():
                threads.submit(collector.serve, Settings(database_url=database_url, consumer_group=name), stop)
                eventually(lambda: starts)
            eventually(lambda: len(starts) == 2)
            stops["first"].set()
            eventually(lambda: len(starts) == 3)
        finally:
            for stop in (hanging, *stops.values()):
                stop.set()
    assert starts == ["first", "first", "second"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd")
def test_systemd_accepts_the_unit_which_holds_no_secret(tmp_path):
    done = Kvarn(tmp_path / 'my "100%" home', {"KVARN_LLM_API_KEY": "hush"}).run("unit")
    (tmp_path / "kvarn.service").write_text(done.stdout)
    verdict = subprocess.run(["systemd-analyze", "verify", tmp_path / "kvarn.service"], capture_output=True, text=True)
    assert (verdict.returncode, "kvarn.service" in verdict.stderr) == (0, False), verdict.stderr
    assert r"my \"100%%\" home" in done.stdout
    assert "hush" not in done.stdout
    assert "KVARN_LLM_API_KEY" in done.stderr
