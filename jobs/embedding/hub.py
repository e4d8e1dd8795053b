"""Downloading a model from the Hugging Face hub. The hub's own client cannot resume after an interruption."""

import hashlib
import json
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from filelock import FileLock
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from jobs.embedding.layout import (
    CONFIG,
    DENSE_CONFIG,
    MODULES,
    POOLING,
    READING,
    SENTENCEPIECE,
    TOKENIZER,
    read_layout,
    unusable,
    weight_files,
)
from schemas.embedding import EmbeddingChoice
from schemas.errors import SetupError, UnavailableError
from schemas.settings import hub_url

SHA256_LENGTH = 64  # the ETag of a large file is its SHA-256


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int
    etag: str
    path: Path

    @property
    def fetched(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0


def missing_bytes(choice: EmbeddingChoice, folder: Path) -> int:
    with _hub(choice) as client:
        return sum(file.size - file.fetched for file in _list_files(client, choice, folder).values())


def download(choice: EmbeddingChoice, folder: Path) -> None:
    """The folder appears only once it is complete. A model that cannot be used is refused before its weights come."""
    with _hub(choice) as client, FileLock(f"{folder}.lock"):
        if folder.is_dir():
            return
        files = _list_files(client, choice, folder)
        if not choice.url:
            _fetch(client, [files[name] for name in _settings(files)], quietly=True)
            read_layout(choice, _staging(folder), files)
        _fetch(client, list(files.values()), quietly=False)
        _staging(folder).rename(folder)


@contextmanager
def _hub(choice: EmbeddingChoice) -> Iterator[httpx.Client]:
    token = os.environ.get("HF_TOKEN")
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
    endpoint = hub_url()
    try:
        with httpx.Client(base_url=endpoint, headers=headers, follow_redirects=True, timeout=60) as client:
            yield client
    except (httpx.HTTPError, json.JSONDecodeError) as error:
        if isinstance(error, httpx.HTTPStatusError) and error.response.status_code in (401, 403, 404):
            raise SetupError(
                f"{choice.label} is not a folder, and {endpoint} has no such model or does not hand it out "
                f"(HTTP {error.response.status_code}). Check the name; a private model needs HF_TOKEN."
            ) from error
        raise UnavailableError(
            f"{choice.label} could not be downloaded from {endpoint}: {error}. Check the network and try again, "
            "which resumes the download, or name a folder."
        ) from error
    except OSError as error:
        raise SetupError(
            f"cache: {choice.source} could not be saved: {error}. Make room or choose another folder."
        ) from error


def _staging(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.part")


def _list_files(client: httpx.Client, choice: EmbeddingChoice, folder: Path) -> dict[str, RemoteFile]:
    listing = client.get(f"/api/models/{choice.source}").raise_for_status().json()
    return {
        name: _describe(client, f"/{choice.source}/resolve/{listing['sha']}/{name}", _staging(folder) / name)
        for name in _wanted(choice, {file["rfilename"] for file in listing["siblings"]})
    }


def _wanted(choice: EmbeddingChoice, present: set[str]) -> list[str]:
    """Only names of a known form, so that a listing cannot steer a file out of the folder, or bring code."""
    needed = (TOKENIZER,) if choice.url else (TOKENIZER, CONFIG, MODULES, POOLING)
    if missing := [name for name in needed if name not in present]:
        raise unusable(choice, f"It has no {missing[0]}")
    if choice.url:
        return [name for name in (*READING, TOKENIZER) if name in present]
    folders = [name.removesuffix(CONFIG) for name in _settings(present) if name == CONFIG or DENSE_CONFIG.match(name)]
    try:
        weights = [name for folder in folders for name in weight_files(present, folder)]
    except FileNotFoundError as error:
        raise unusable(choice, f"Its weights are missing: {error}") from None
    return [*_settings(present), *present & {SENTENCEPIECE, TOKENIZER}, *weights]


def _settings(names: Collection[str]) -> list[str]:
    return sorted(name for name in names if name in (*READING, MODULES, POOLING) or DENSE_CONFIG.fullmatch(name))


def _describe(client: httpx.Client, url: str, path: Path) -> RemoteFile:
    response = client.head(url).raise_for_status()
    first = [*response.history, response][0]
    etag = first.headers.get("X-Linked-ETag") or response.headers.get("ETag", "")
    return RemoteFile(url, int(response.headers["Content-Length"]), etag.strip('"'), path)


def _fetch(client: httpx.Client, files: list[RemoteFile], quietly: bool) -> None:
    columns = "{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True, quiet=quietly), redirect_stdout=False) as progress:
        total, fetched = sum(file.size for file in files), sum(file.fetched for file in files)
        task = progress.add_task("Embedding model", total=total, completed=fetched)
        for file in files:
            for size in _resume(client, file):
                progress.advance(task, size)
            _verify(file)


def _resume(client: httpx.Client, file: RemoteFile) -> Iterator[int]:
    if file.fetched >= file.size:
        return
    file.path.parent.mkdir(parents=True, exist_ok=True)
    with client.stream("GET", file.url, headers={"Range": f"bytes={file.fetched}-"}) as response:
        resumed = response.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
        with file.path.open("ab" if resumed else "wb") as target:
            yield from map(target.write, response.iter_bytes())
            target.flush()
            os.fsync(target.fileno())


def _verify(file: RemoteFile) -> None:
    with file.path.open("rb") as saved:
        intact = len(file.etag) != SHA256_LENGTH or hashlib.file_digest(saved, "sha256").hexdigest() == file.etag
    if not intact or file.fetched != file.size:
        file.path.unlink()
        raise UnavailableError(f"{file.path.name} was damaged on its way from the hub and is discarded. Try again.")
