"""What commands print. Results go to standard output, and everything else to standard error."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from schemas.telling import Tell

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]

CLEAR_LINE = "\r\x1b[K"
TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """A document's text cannot move the cursor or retitle the terminal."""
    return TERMINAL_CONTROL.sub("\ufffd", text)


def say(message: str) -> None:
    print(CLEAR_LINE * sys.stderr.isatty() + harmless(message), file=sys.stderr, flush=True)


@contextmanager
def progress_line() -> Iterator[Tell]:
    """One line that is rewritten on a terminal. In a log, a line every fifteen seconds."""
    last_logged = time.monotonic()

    def show(line: str) -> None:
        nonlocal last_logged
        if sys.stderr.isatty():
            print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
        elif time.monotonic() - last_logged > 15:
            last_logged = time.monotonic()
            say(line)

    try:
        yield show
    finally:
        if sys.stderr.isatty():
            show("")


def print_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    plain = to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="null", fallback=str)
    print(json.dumps(plain, ensure_ascii=sys.stdout.encoding.lower() != "utf-8", indent=2))


def report(value: object, as_json: bool, in_words: Callable[[], str]) -> None:
    if as_json:
        print_json(value)
    else:
        print(harmless(in_words()))
