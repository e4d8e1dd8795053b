"""A small disk for one home: a tmpfs in a mount namespace that only this run and its stack can see."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

MOUNT = 'mount -t tmpfs -o size=1g,mode=700 tmpfs "$0" && exec "$@"'
# Not for root, who could then no longer run Postgres as another user.
USER_NAMESPACE = ["--map-current-user", "--keep-caps"]


def with_own_disk(folder: Path) -> list[str]:
    """What to put before a command so that it finds the disk at `folder`. Nothing, where that cannot be had."""
    prefix = ["unshare", "--mount", *(USER_NAMESPACE if os.geteuid() else []), "sh", "-c", MOUNT, str(folder)]
    works = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if works else []


def keep_full(disk: Path, seconds: float) -> None:
    """Whatever room is made meanwhile is taken too."""
    if not disk.is_mount():
        raise ValueError(f"{disk} is part of the machine's own disk")
    until = time.monotonic() + seconds
    with (disk / "ballast").open("wb") as ballast:
        while time.monotonic() < until:
            if free := shutil.disk_usage(disk).free:
                with suppress(OSError):  # another writer was quicker
                    os.posix_fallocate(ballast.fileno(), os.fstat(ballast.fileno()).st_size, free)
            time.sleep(0.05)
    (disk / "ballast").unlink()
