"""The short form of the fault run in benchmarks/faults, on a stack of its own."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.faults.schedule import SHORT

ROOT = Path(__file__).parents[2]


@pytest.mark.timeout(900)
def test_store_and_followers_are_as_in_a_calm_run_after_kills_a_freeze_a_replay_and_a_full_disk():
    command = [sys.executable, "-m", "benchmarks.faults", "--short", "--json"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as run:
        try:
            report = json.load(run.stdout)
            run.wait()
        finally:
            run.terminate()  # it then stops its stack
    assert report["flaws"] == []
    assert run.returncode == 0
    assert len(report["blows"]) + len(report["left_out"]) == len(SHORT)
    assert all(report["compared"].values())
