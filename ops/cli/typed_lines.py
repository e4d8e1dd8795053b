"""The lines of standard input, each as it arrives, however the file was saved."""

import json
from collections.abc import Iterator
from io import BufferedReader, TextIOWrapper

from ops.cli.output import say
from schemas.encoding import legacy_encoding


def typed_lines(stream: BufferedReader) -> Iterator[str]:
    """Stripped, and with no blank ones. What has arrived when the first is read helps to tell a legacy encoding."""
    head = stream.peek()
    encoding = json.detect_encoding(head)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    for number, line in enumerate(TextIOWrapper(stream, encoding, errors), 1):
        if text := as_text(line, f"line {number}", head).replace("\ufeff", "").strip():
            yield text


def as_text(line: str, where: str, evidence: bytes = b"") -> str:
    """Of a line in which the bytes that are no UTF-8 are escaped."""
    raw = line.encode(errors="surrogateescape")
    if (text := raw.decode(errors="replace")) == line:
        return line
    if legacy := legacy_encoding([evidence + raw]) or legacy_encoding([raw]):
        return raw.decode(legacy, "replace")
    say(f"kvarn: {where} is not valid UTF-8, and some of its letters are lost. Save it as UTF-8.")
    return text
