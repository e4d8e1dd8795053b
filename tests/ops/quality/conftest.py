import json
from pathlib import Path

import pytest

from ops.quality import run
from ops.quality.suites import SUITES
from schemas.settings import Settings
from store.reader import provide_reader

SAMPLES = Path(run.__file__).parents[1] / "samples"


@pytest.fixture
def settings(database, database_url, send, tmp_path):
    settings = Settings(database_url=database_url, home=tmp_path)
    provide_reader(database, settings)
    return settings


@pytest.fixture
def samples():
    return [json.loads(line) for file in SAMPLES.glob("*.jsonl") for line in file.read_text("utf-8").splitlines()]


@pytest.fixture
def failures(settings, monkeypatch):
    """Runs the named suites, or all that need no Kafka, and gives each failure's message."""

    def failures(*suites, accept=(), settings=settings):
        monkeypatch.setattr(run, "SUITES", suites or [name for name in SUITES if name != "kafka"])
        report = run.check(settings, accept)
        assert report.success == (not report.failed)
        return {failure.check_name: failure.message for failure in report.failed}

    return failures
