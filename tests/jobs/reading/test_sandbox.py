import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from jobs.reading import Sandbox
from schemas.errors import BadInputError


def readers(parent=None):
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.Error):
            found += [child] * ("jobs.reading.child" in child.cmdline())
    return found


def eventually(condition):
    for attempt in Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.02), reraise=True):
        with attempt:
            result = condition()
            assert result
    return result


@pytest.fixture(autouse=True)
def no_idle_readers():
    """A tender that another test has just read leaves one."""
    for reader in readers():
        with suppress(psutil.NoSuchProcess):
            reader.kill()
    eventually(lambda: not readers())


@pytest.fixture
def sound(tmp_path):
    (tmp_path / "sound").write_text("Ni ska svara.")
    return tmp_path / "sound", "sound.txt", tmp_path


@pytest.fixture
def endless(tmp_path):
    """Opening a pipe that nobody writes to never returns."""
    os.mkfifo(tmp_path / "endless")
    return tmp_path / "endless", "endless.pdf", tmp_path


def test_hanging_or_crashing_file_stops_no_other(sound, endless):
    with closing(Sandbox()) as sandbox, ThreadPoolExecutor() as pool:
        hanging = pool.submit(sandbox.read, *endless)
        (stuck,) = eventually(readers)
        stuck.kill()
        (second,) = eventually(lambda: set(readers()) - {stuck})
        assert sandbox.read(*sound).text == "Ni ska svara."
        second.kill()
        with pytest.raises(BadInputError, match=r"the file crashed"):
            hanging.result()
        kept = readers()
        sound[0].write_text("")
        with pytest.raises(BadInputError, match=r"the file is empty"):
            sandbox.read(*sound)
        assert readers() == kept != []
    assert not readers()


@pytest.mark.parametrize(("limits", "cause"), [({"time_limit": 0.1}, "0.1 s"), ({"memory_limit": 2**20}, "1 MiB")])
def test_limits_end_the_child(endless, limits, cause):
    with pytest.raises(BadInputError, match=cause):
        Sandbox(**limits).read(*endless)
    assert not readers()


def test_idle_child_goes_away(sound):
    assert Sandbox(idle_limit=0.05).read(*sound).clauses
    eventually(lambda: not readers())


def test_busy_child_and_its_folder_go_with_the_parent(endless):
    script = "import sys, pathlib, jobs.reading as r; p = pathlib.Path(sys.argv[1]); r.Sandbox().read(p, 'a', p)"
    with subprocess.Popen(
        [sys.executable, "-c", script, endless[0]], env=os.environ | {"TMPDIR": str(endless[2])}
    ) as parent:
        (child,) = eventually(lambda: readers(parent.pid))
        eventually(child.children)
        (scratch,) = endless[2].glob("kvarn-reading-*")
        parent.kill()
    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    assert not scratch.exists()
