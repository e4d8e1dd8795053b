"""Older and open formats, which LibreOffice turns into Word's and Excel's."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from schemas.errors import BadInputError

PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
TARGETS = {"doc": "docx", "rtf": "docx", "odt": "docx", "xls": "xlsx", "xlsb": "xlsx", "ods": "xlsx"}
TIME_LIMIT_SECONDS = 600


@contextmanager
def converted(path: Path, kind: str) -> Iterator[Path]:
    """Each conversion has a profile of its own, so several run at once and the user's LibreOffice is left alone."""
    target = TARGETS[kind]
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program:
        raise BadInputError(f"a .{kind} file needs LibreOffice: install it, or save the file as .{target}")
    with TemporaryDirectory(prefix="kvarn-office-") as name:
        folder = Path(name)
        settings = folder / "profile" / "user" / "registrymodifications.xcu"
        settings.parent.mkdir(parents=True)
        settings.write_bytes(files("jobs.reading").joinpath("libreoffice.xcu").read_bytes())
        source = shutil.copyfile(path, folder / f"paper.{kind}")
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        _run([program, profile, "--headless", "--norestore", "--convert-to", target, "--outdir", name, str(source)])
        result = folder / f"paper.{target}"
        if not result.exists():
            raise BadInputError(f"the file is damaged or has a password: open it, and save it as .{target} without one")
        yield result


def _run(command: list[str]) -> None:
    process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        process.wait(TIME_LIMIT_SECONDS)
    except psutil.TimeoutExpired:
        for started in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                started.kill()
        process.wait()
        raise BadInputError(f"LibreOffice took over {TIME_LIMIT_SECONDS} s: save the file as PDF") from None
