import errno
import subprocess
import sys
from pathlib import Path

import pytest
from supervisor.loggers import LevelsByName, LogRecord

from ops.stack.forgiving_log import ForgivingLog
from tests.eventually import eventually

FULL = Path("/dev/full")
CONFIGURATION = f"""
[supervisord]
nodaemon = true
silent = true
childlogdir = .
logfile = {FULL}
[program:talker]
command = sh -c "echo hello; echo >> starts"
startsecs = 0
autorestart = true
redirect_stderr = true
stdout_logfile = {FULL}
"""


@pytest.mark.skipif(not FULL.exists(), reason="no device that is always full")
def test_supervisor_restarts_services_while_no_log_can_be_written(tmp_path):
    (tmp_path / "supervisord.conf").write_text(CONFIGURATION)
    (starts := tmp_path / "starts").touch()
    command = [sys.executable, "-m", "ops.stack.supervisord", "--configuration=supervisord.conf"]
    with FULL.open("w") as full, subprocess.Popen(command, cwd=tmp_path, stdout=full, stderr=full) as supervisor:
        try:
            eventually(lambda: starts.stat().st_size >= 3 or supervisor.poll() is not None)
            assert supervisor.poll() is None
        finally:
            supervisor.terminate()


def test_log_goes_on_after_a_rotation_that_failed(tmp_path, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    log = ForgivingLog(str(tmp_path / "log"), maxBytes=4, backupCount=1)
    with monkeypatch.context() as patch:
        patch.setattr(log, "_rename", no_room)
        log.emit(LogRecord(LevelsByName.INFO, b"first\n"))
    log.emit(LogRecord(LevelsByName.INFO, b"second\n"))
    log.close()
    assert (tmp_path / "log.1").read_text() == "first\nsecond\n"
