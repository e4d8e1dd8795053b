"""Downloads an archive, going on from where an earlier try ended."""

import zipfile
from pathlib import Path

import httpx

from schemas.errors import BadInputError, SetupError, UnavailableError
from schemas.telling import Tell
from streams.riksdag.catalogue import Archive
from streams.riksdag.client import Client
from streams.sources import archives

MAX_BYTES, MAX_SECONDS = 2**30, 3600
UNFINISHED_KEPT = 2


class Download:
    """Beside the file lies the server's validator for it, without which no part of it is used again."""

    def __init__(self, client: Client, archive: Archive, folder: Path, progress: Tell) -> None:
        self._client, self._archive, self._progress = client, archive, progress
        self.file = folder / archive.name

    def complete(self) -> None:
        """A member that arrives damaged twice is damaged at the source, and is left to be rejected alone."""
        try:
            self._make_room()
            self._fetch()
            if not _is_whole(self.file):
                self.remove()
                self._fetch()
        except OSError as error:
            raise SetupError(f"{self.file} cannot be written: {error.strerror}. Make room, and try again.") from error
        except BadInputError:
            self.remove()
            raise
        if not zipfile.is_zipfile(self.file):
            self.remove()
            raise BadInputError("what the server sends is no zip archive, or is cut short")

    def remove(self) -> None:
        _remove(self.file)

    def _make_room(self) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        others = sorted(set(self.file.parent.glob("*.zip")) - {self.file}, key=lambda file: file.stat().st_mtime)
        for file in others[:-UNFINISHED_KEPT]:
            _remove(file)

    def _fetch(self) -> None:
        """Tries for as long as the file grows."""
        while True:
            _, before = self._resumable()
            try:
                return self._client.persist(self._transfer)
            except UnavailableError:
                if self._resumable()[1] <= before:
                    raise

    def _resumable(self) -> tuple[str, int]:
        note = _validator_file(self.file)
        validator = note.read_text() if note.exists() and self.file.exists() else ""
        return validator, self.file.stat().st_size if validator else 0

    def _transfer(self) -> None:
        validator, held = self._resumable()
        resume = {"Range": f"bytes={held}-", "If-Range": validator} if held else {}
        with self._client.get(self._archive.address, {"Accept-Encoding": "identity"} | resume) as response:
            span = response.headers.get("Content-Range", "")
            if response.status_code == httpx.codes.OK:
                self.file.write_bytes(b"")
                _validator_file(self.file).write_text(_validator(response))
                self._append(response, 0)
            elif span.startswith(f"bytes {held}-") and _validator(response) in (validator, ""):
                self._append(response, held)
            elif span != f"bytes */{held}":  # which says that the file is all here
                self.remove()
                raise UnavailableError(f"{response.url} has changed during the download")

    def _append(self, response: httpx.Response, held: int) -> None:
        length = response.headers.get("Content-Length", "")
        size = held + int(length) if length.isdecimal() else self._archive.size
        of_size = f" of {size / 1e6:.0f}" if size else ""
        shown = None
        with self.file.open("ab") as stream:
            for chunk in self._client.chunks(response, MAX_BYTES - held, MAX_SECONDS):
                held += stream.write(chunk)
                if shown != (shown := held // 10**6):
                    self._progress(f"Downloading {self._archive.name}: {shown}{of_size} MB")


def _validator(response: httpx.Response) -> str:
    """A weak tag does not vouch for the bytes."""
    tag: str = response.headers.get("ETag", "")
    validator: str = tag if tag.startswith('"') else response.headers.get("Last-Modified", "")
    return validator if validator.isascii() else ""


def _validator_file(file: Path) -> Path:
    return file.with_suffix(".validator")


def _remove(file: Path) -> None:
    _validator_file(file).unlink(missing_ok=True)
    file.unlink(missing_ok=True)


def _is_whole(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            for _, member in archives.members(stream, archives.Nesting()):
                with member:  # which verifies its checksum
                    pass
    except BadInputError:
        return False
    return True
