"""JSON Lines: one event on each line. A bad line is rejected alone."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO

from schemas.encoding import decode, legacy_encoding
from schemas.errors import BadInputError
from schemas.events import MAX_EVENT_BYTES, Rejection, Sourced, parse_event
from streams.sources.records import rejection

SAMPLE_BYTES = 2**20
TWO_LINES = re.compile(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
INDENTED = re.compile(r'\s*[\[{]\r?\n[ \t]+["{]')
PADDING = b" \t\n\x1a"


def recognises(suffix: str, start: str) -> bool:
    """Either extension gets used for either layout."""
    if suffix in (".jsonl", ".ndjson"):
        return not INDENTED.match(start)
    return suffix == ".json" and bool(TWO_LINES.match(start))


def read(origin: str, stream: IO[bytes]) -> Iterator[Sourced | Rejection]:
    sample = stream.read(SAMPLE_BYTES)
    stream.seek(0)
    legacy = legacy_encoding([line for line in sample.splitlines() if line.strip()])
    # A bad first line can start like UTF-16, but then the other lines show that the file is not.
    encoding = "utf-8-sig" if b'"kind"' in sample else json.detect_encoding(sample)
    for number, line in enumerate(_lines(stream, encoding), 1):
        place = f"{origin}:{number}"
        try:
            if len(line) > MAX_EVENT_BYTES:
                raise BadInputError(f"the line is over the limit of {MAX_EVENT_BYTES // 2**20} MiB: split the document")
            if line.strip(PADDING) and (text := decode(line, "utf-8-sig", legacy).strip()):
                yield Sourced(place, parse_event(text))
        except BadInputError as error:
            yield rejection(place, error, line)


def _lines(stream: IO[bytes], encoding: str) -> Iterator[bytes]:
    """Each line as UTF-8 with its faults intact. An overlong line is cut just past the limit."""
    keep_faults = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    text = io.TextIOWrapper(stream, encoding, keep_faults)
    try:
        while line := text.readline(MAX_EVENT_BYTES + 1):
            yield line.removesuffix("\n").encode(errors=keep_faults)
            while line and not line.endswith("\n"):
                line = text.readline(SAMPLE_BYTES)
    except UnicodeDecodeError:
        raise BadInputError(f"is cut short or is not valid {encoding.upper()}: save it again as UTF-8") from None
    finally:
        if not stream.closed:
            text.detach()  # or it would close the caller's stream
