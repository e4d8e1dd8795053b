"""Fetches a file that an event refers to: from allowed places only, and only if it is the file that was meant."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO
from urllib.parse import unquote, urlsplit

import aiohttp
import fsspec

from schemas.errors import BadInputError, UnavailableError
from schemas.events import FileReference
from schemas.papers import MAX_FILE_BYTES

CHUNK_BYTES = 2**20
OUTAGES = (ConnectionError, TimeoutError, aiohttp.ClientConnectionError, aiohttp.ClientPayloadError)
# A redirect could lead out of the allowed places. With no block size, the file is streamed in one request.
HTTP_OPTIONS = {"allow_redirects": False, "block_size": 0}


def fetch(reference: FileReference, prefixes: Sequence[str], target: IO[bytes]) -> None:
    digest, size = hashlib.sha256(), 0
    for chunk in _chunks(_allowed(reference.uri, prefixes)):
        if (size := size + len(chunk)) > MAX_FILE_BYTES:
            raise BadInputError(f"it is over {MAX_FILE_BYTES // 2**20} MiB: split it")
        digest.update(chunk)
        target.write(chunk)
    if digest.hexdigest() != reference.sha256:
        raise BadInputError("the file at its uri does not have the event's sha256: send the event again")


def _allowed(uri: str, prefixes: Sequence[str]) -> str:
    place = _place(uri)
    # fsspec reads :: as a chain of file systems.
    leads_out = "::" in place or ".." in unquote(place).replace("\\", "/").split("/")
    if leads_out or not any(place.startswith(_place(prefix).rstrip("/") + "/") for prefix in prefixes):
        raise BadInputError("its uri is not under any of file_prefixes: add its place to that setting")
    return place


def _place(uri: str) -> str:
    """A local file is where its links lead."""
    try:
        parts = urlsplit(uri)
        if parts.scheme not in ("", "file"):
            return uri
        return str(Path(unquote(parts.path) if parts.scheme else uri).resolve())
    except (ValueError, OSError, RuntimeError):
        raise BadInputError("its uri is neither a URL nor a path") from None


def _chunks(place: str) -> Iterator[bytes]:
    try:
        if place.startswith("/") and not Path(place).is_file():
            raise FileNotFoundError
        system, path = fsspec.core.url_to_fs(place, **HTTP_OPTIONS if place.startswith("http") else {})
        with system.open(path, "rb") as stream:
            while chunk := stream.read(CHUNK_BYTES):
                yield chunk
    except (OSError, ImportError, ValueError, aiohttp.ClientError) as error:
        cause = error.__cause__ or error
        if isinstance(cause, OUTAGES) or getattr(cause, "status", 0) in (429, 502, 503, 504):
            raise UnavailableError(f"{urlsplit(place).hostname} does not answer, so its files wait") from error
        advice = str(error) if isinstance(error, ImportError | ValueError) else type(cause).__name__
        raise BadInputError(f"it cannot be fetched from its uri ({advice})") from error
