"""The lines of standard input, each as it arrives, however the file was saved."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

from ops.cli.output import say
from schemas.errors import BadInputError

LONGEST_LINE = 16 * 2**20
DOS_END = b"\x1a"
ENCODINGS = ["utf-8", "cp1252", "cp932", "euc-jp"]  # one line is too short to tell more apart


def typed_lines(stream: BinaryIO) -> Iterator[str]:
    """Stripped, and with no blank ones."""
    for number, raw in enumerate(byte_lines(stream), 1):
        if text := as_text(raw, f"line {number}").strip():
            yield text


def byte_lines(stream: BinaryIO) -> Iterator[bytes]:
    """Not yet decoded, so that a damaged byte costs only its own line. UTF-16 and UTF-32 become UTF-8."""
    first = _next_line(stream)
    chunks: Iterable[bytes] = chain([first], iter(lambda: _next_line(stream), b""))
    if (encoding := json.detect_encoding(first)).startswith(("utf-16", "utf-32")):
        chunks = [b"".join(chunks).decode(encoding, "replace").encode()]
    return (line.removeprefix("\ufeff".encode()).rstrip(DOS_END) for chunk in chunks for line in chunk.splitlines())


def _next_line(stream: BinaryIO) -> bytes:
    if len(line := stream.readline(LONGEST_LINE + 1)) > LONGEST_LINE:
        raise BadInputError(f"A line of standard input is over {LONGEST_LINE // 2**20} MiB. Split it.")
    return line


def as_text(raw: bytes, where: str) -> str:
    with suppress(UnicodeDecodeError):
        return raw.decode()
    import chardet  # slow to import, and seldom needed

    encoding = chardet.detect(raw, include_encodings=ENCODINGS, prefer_superset=True)["encoding"]
    text = raw.decode(encoding or "utf-8", "replace")
    if "\ufffd" in text:
        say(f"kvarn: {where} is not valid UTF-8, and some of its letters are lost. Save it as UTF-8.")
    return text
