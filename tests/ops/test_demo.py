import subprocess
import sys
import zipfile
from pathlib import Path

from ops.stack.lifecycle import layout_of
from ops.stack.processes import members
from schemas.settings import Settings
from tests.conftest import Kvarn

ROOT = Path(__file__).parents[2]


def test_demo_shows_summaries_and_hits_and_leaves_the_users_own_services_alone(tmp_path):
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "__init__.py").write_text("raise SystemExit('the user has a jobs package too')")
    kvarn = Kvarn(tmp_path / "home", {"KVARN_DATABASE_URL": "not a connection string"})
    done = kvarn.run("demo")
    for expected in (
        "18 documents",
        "Tags: ",
        "article:sample-yen",
        "speech:sample-jarnvag-",
        "Alva Exempel",
        "disagree",
    ):
        assert expected in done.stdout
    home = Path(done.stderr.split("local stack in ")[1].split(". ")[0])
    assert not home.exists()
    assert not kvarn.home.exists()
    assert members(layout_of(Settings(home=home))) == []


def test_wheel_holds_every_file_of_every_package(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    packages = [init.parent for init in ROOT.glob("*/__init__.py") if init.parent.name not in ("tests", "benchmarks")]
    files = [file for package in packages for file in package.rglob("*") if file.is_file() and file.suffix != ".pyc"]
    assert len(packages) == 8
    assert {file.relative_to(ROOT).as_posix() for file in files} <= packed
