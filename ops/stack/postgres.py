"""The local Postgres: one cluster for each home, on loopback, behind a password."""

import fcntl
import os
import pwd
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import psutil

from ops.stack.layout import Layout, private_folder
from ops.stack.processes import mark, marked
from ops.stack.programs import POSTGRES, postgres_cache
from schemas.loopback import LOOPBACK

CONFIGURATION = Path(__file__).with_name("postgresql.conf")
SHARED_MEMORY = Path("/dev/shm")
INITDB = ("--username=postgres", "--auth=reject", "--encoding=UTF8", "--no-instructions")
SYSTEM_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
LOCALE = (f"--locale={SYSTEM_LOCALE}", "--locale-provider=builtin", "--builtin-locale=C.UTF-8")


def url(layout: Layout) -> str:
    return f"postgresql://postgres:{layout.secret('postgres')}@{LOOPBACK}:{layout.ports()['postgres']}/kvarn"


def data_folder(layout: Layout) -> Path:
    return layout.home / "postgres" / "data"


def reserve(layout: Layout) -> None:
    """An empty data folder gets its cluster at the next start."""
    (private_folder(layout.home, "postgres") / "data").mkdir(mode=0o700, exist_ok=True)


def bulk_settings(sessions: int) -> dict[str, str]:
    """HNSW builds many times faster when it fits in memory. A parallel build takes that memory from /dev/shm."""
    memory = max(psutil.virtual_memory().available // (2 * sessions), 2**26)
    shared_is_short = SHARED_MEMORY.exists() and shutil.disk_usage(SHARED_MEMORY).free < memory * sessions
    helpers = 0 if shared_is_short else max(2, (psutil.cpu_count() or 1) // sessions)
    return {"maintenance_work_mem": f"{memory // 1024}kB", "max_parallel_maintenance_workers": str(helpers)}


def serve(layout: Layout) -> NoReturn:
    programs = POSTGRES.prefix(postgres_cache(layout.cache)) / "bin"
    data = data_folder(layout)
    _claim(data.parent)
    if not any(data.glob("*")):
        _create_cluster(layout, programs, data)
    (data / "postmaster.pid").unlink(missing_ok=True)
    sized = "".join(f"{name} = '{value}'\n" for name, value in (bulk_settings(2) | _buffers_for(data)).items())
    (data / "postgresql.conf").write_text(CONFIGURATION.read_text() + sized)
    options = ["-p", str(layout.ports()["postgres"]), "-c", f"cluster_name={mark(layout, 'postgres')}"]
    command = [str(programs / "postgres"), "-D", _enter(data), *options]
    if account := _account():
        os.setgroups([])
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
    os.execve(command[0], command, _environment(layout))


def _buffers_for(data: Path) -> dict[str, str]:
    """Search is quicker when the vector index is in them. A small store keeps the stack small."""
    stored = sum(file.stat().st_size for file in data.glob("base/*/*"))
    return {"shared_buffers": f"{max(256, min(stored // 2, psutil.virtual_memory().total // 4) >> 20)}MB"}


def _claim(folder: Path) -> None:
    """Every Postgres process inherits this lock, so whoever gets it knows that the pid file is stale."""
    lock = os.open(folder / "lock", os.O_WRONLY | os.O_CREAT, 0o600)
    os.set_inheritable(lock, True)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(f"Another Postgres is using {folder}. Was the home moved while its stack ran? Stop that one first.")


def _create_cluster(layout: Layout, programs: Path, data: Path) -> None:
    draft = data.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    if account := _account():
        os.chown(draft, account.pw_uid, account.pw_gid)
    user, group, others = (account.pw_uid, account.pw_gid, list[int]()) if account else (None, None, None)
    name = _enter(draft)

    def run(*command: str | Path, script: str = "") -> None:
        environment = _environment(layout) | {"PGDATA": name}
        subprocess.run(
            command, input=script.encode(), env=environment, user=user, group=group, extra_groups=others, check=True
        )

    run(programs / "initdb", *INITDB, *LOCALE)
    script = f"CREATE DATABASE kvarn\nALTER ROLE postgres PASSWORD '{layout.secret('postgres')}'\n"
    unstretched = ("-c", "scram_iterations=1")  # the password is 192 random bits, and every connection would pay
    quiet = ("-c", "exit_on_error=on", "-c", "log_min_error_statement=panic")
    run(programs / "postgres", "--single", *unstretched, *quiet, "postgres", script=script)
    (draft / "pg_hba.conf").write_text(f"host all all {LOOPBACK}/32 scram-sha-256\n")
    draft.rename(data)


def _environment(layout: Layout) -> dict[str, str]:
    """None of the user's PG variables. On macOS the server does not start without a locale."""
    return marked(layout, "postgres") | {"LC_ALL": SYSTEM_LOCALE, "TZ": "UTC"}


def _account() -> pwd.struct_passwd | None:
    """Whom root runs the server as."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def _enter(folder: Path) -> str:
    """Makes it the working directory, and names it in a way that does not pass through root's closed folders."""
    os.chdir(folder)
    if not _account():
        return str(folder)
    if sys.platform == "linux":
        return "/proc/self/cwd"
    sys.exit("On this system the local Postgres cannot be started by root. Run Kvarn as an ordinary user.")
