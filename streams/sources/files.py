"""Files, folders and zip archives as a stream of events. Whatever cannot be read is rejected alone."""

import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Protocol

from pydantic import ValidationError

from schemas.errors import BadInputError, describe
from schemas.events import Rejection, Sourced
from streams.sources import archives, event_json, event_lines, riksdag, saved_feed
from streams.sources.folders import walk
from streams.sources.records import MAX_KEPT_BYTES, rejection

START_BYTES = 2**16


class Format(Protocol):
    """A module that reads one kind of file."""

    def recognises(self, suffix: str, start: str) -> bool:
        """`suffix` is in lower case. `start` is the file's beginning, of which only ASCII is sure to be right."""

    def read(self, origin: str, stream: IO[bytes]) -> Iterator[Sourced | Rejection]:
        """Raises BadInputError where the whole file is at fault."""


FORMATS: tuple[Format, ...] = (event_lines, riksdag, saved_feed, event_json)


def read_paths(paths: Iterable[Path]) -> Iterator[Sourced | Rejection]:
    """In the order given: a folder by name, an archive in its own order."""
    for path in paths:
        for origin, opening in walk(path):
            yield from _read(origin, opening, None)


def _read(
    origin: str, opening: AbstractContextManager[IO[bytes]], within: archives.Nesting | None
) -> Iterator[Sourced | Rejection]:
    suffix = "." + origin.rpartition(".")[2].lower()
    try:
        with opening as stream:
            if suffix == ".zip":
                nesting = within.deeper() if within else archives.Nesting()
                for name, member in archives.members(stream, nesting):
                    yield from _read(f"{origin}!{name}", member, nesting)
            else:
                yield from _read_format(origin, suffix, stream)
    except BadInputError as error:
        yield Rejection(origin, str(error))
    except OSError as error:
        yield Rejection(origin, f"cannot be read: {error.strerror or error}")


def _read_format(origin: str, suffix: str, stream: IO[bytes]) -> Iterator[Sourced | Rejection]:
    start = stream.read(START_BYTES)
    stream.seek(0)
    try:
        yield from _format_of(suffix, start.decode(json.detect_encoding(start), "replace")).read(origin, stream)
    except (BadInputError, ValidationError) as error:
        stream.seek(0)
        cause = error if isinstance(error, BadInputError) else BadInputError(describe(error))
        yield rejection(origin, cause, stream.read(MAX_KEPT_BYTES + 1))


def _format_of(suffix: str, start: str) -> Format:
    for candidate in FORMATS:
        if candidate.recognises(suffix, start):
            return candidate
    if not start.strip():
        raise BadInputError("is empty")
    raise BadInputError("unknown format: give Riksdag speeches or motions, a feed, events (.jsonl) or a .zip")
