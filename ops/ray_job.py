"""`kvarn ingest --ray-job`: the files travel to a Ray cluster, and `kvarn ingest` runs there as a job.

The job takes its settings from the head's environment, so no secret is sent. This speaks Ray's job API directly,
because Ray's own client lets RAY_ADDRESS override the address that it is given.
"""

import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any
from uuid import uuid4
from zipfile import ZIP_DEFLATED, ZipFile

import httpx

from ops.ingest import IngestReport
from schemas.errors import BadInputError, SetupError, UnavailableError
from schemas.ledger import Priority
from schemas.telling import Tell
from streams.sources.folders import walk

MAX_UPLOAD_BYTES = 100 * 2**20  # the most that Ray's dashboard takes
ENDED = ("SUCCEEDED", "FAILED", "STOPPED")
PRIORITY_OPTIONS = {Priority.LIVE: " --live", Priority.BACKFILL: " --backfill", None: ""}
REPORT = re.compile(r'^\{\n(?:  ".*\n)+\}$', re.MULTILINE)


def ingest_as_job(url: str, paths: Iterable[Path], wait: bool, priority: Priority | None, tell: Tell) -> IngestReport:
    """Follows the job to its end, which it reaches with or without this process."""
    job = f"kvarn-ingest-{uuid4().hex[:12]}"
    entrypoint = f"kvarn ingest input --json{' --wait' * wait}{PRIORITY_OPTIONS[priority]}"
    dashboard = Dashboard(url)
    dashboard.ask("GET", "version")
    with tempfile.TemporaryFile() as package:
        _pack(paths, package)
        dashboard.ask("PUT", f"packages/gcs/{job}.zip", content=package)
    runtime = {"working_dir": f"gcs://{job}.zip"}
    dashboard.ask("POST", "jobs/", json={"submission_id": job, "entrypoint": entrypoint, "runtime_env": runtime})
    tell(f"Ray runs {job}, which goes on if you disconnect. `ray job logs {job}` shows it.")
    return _follow(dashboard, job, tell)


class Dashboard:
    def __init__(self, url: str) -> None:
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}"} if (token := _token()) else {}

    def ask(self, method: str, route: str, **body: Any) -> Any:
        """No proxy and no redirect, so the files and the token go only where the user said."""
        try:
            url = f"{self._url}/api/{route}"
            response = httpx.request(method, url, headers=self._headers, timeout=120, trust_env=False, **body)
            if response.status_code in (401, 403):
                raise SetupError(f"Ray at {self._url} refuses the token. Set RAY_AUTH_TOKEN to the cluster's.")
            if not response.is_success:
                raise UnavailableError(f"Ray at {self._url} answers {response.status_code}: {response.text[-300:]}")
            return response.content and response.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise UnavailableError(f"No Ray dashboard answers at {self._url} (usually port 8265): {error}") from None


def _token() -> str:
    """From where Ray's own commands take it."""
    file = Path(os.environ.get("RAY_AUTH_TOKEN_PATH") or Path.home() / ".ray" / "auth_token")
    token = os.environ.get("RAY_AUTH_TOKEN") or (file.read_text() if os.access(file, os.R_OK) else "")
    return "".join(token.split())


def _pack(paths: Iterable[Path], package: IO[bytes]) -> None:
    """Each name starts with a number, so that the job reads the files in the order given."""
    with ZipFile(package, "w", ZIP_DEFLATED) as archive:
        archive.mkdir("input")
        for number, (origin, opening) in enumerate((file for path in paths for file in walk(path)), 1):
            name = re.sub(r"[^\w.-]", "_", Path(origin).name[-60:])
            try:
                with opening as file, archive.open(f"input/{number:07}-{name}", "w", force_zip64=True) as member:
                    shutil.copyfileobj(file, member)
            except (BadInputError, OSError) as error:
                raise BadInputError(f"{origin}: {error}. Nothing was sent.") from error
            if package.tell() > MAX_UPLOAD_BYTES:
                break
    if package.tell() > MAX_UPLOAD_BYTES:
        raise BadInputError(
            f"Compressed, the files exceed the {MAX_UPLOAD_BYTES >> 20} MiB that Ray takes for one job. "
            "Nothing was sent. Send fewer at a time, or see docs/cluster.md."
        )
    package.seek(0)


def _follow(dashboard: Dashboard, job: str, tell: Tell) -> IngestReport:
    """The log has the job's messages, and then its report."""
    told = 0
    while True:
        state = dashboard.ask("GET", f"jobs/{job}")
        log = dashboard.ask("GET", f"jobs/{job}/logs")["logs"]
        messages = log.partition("\n{\n")[0].splitlines()
        for message in messages[told:]:
            if not message.startswith("kvarn: "):  # the report has the error too
                tell(message)
        told = len(messages)
        if state["status"] in ENDED:
            break
        time.sleep(1)
    if reports := REPORT.findall(log):
        return IngestReport(**json.loads(reports[-1]))
    cause = (state["message"] or state["status"]).splitlines()[0]
    raise UnavailableError(f"{job} ended with no report: {cause} It is safe to send the files again.")
