"""Files that the operator writes: settings, calculations, expectations and prompts."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from schemas.encoding import decode
from schemas.errors import BadInputError

MAX_BYTES = 2**20
PASTED = {
    "\xa0": "a no-break space",
    "“": "a curly quotation mark",
    "”": "a curly quotation mark",
    "```": "a code fence",
}


def own_text(path: Path) -> str:
    """A legacy encoding is refused, since a wrong guess would change a password or a literal without a sign.

    Here and in `parsed`, the message of a BadInputError follows the file's name.
    """
    try:
        with path.open("rb") as stream:
            raw = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInputError(f"cannot be read: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise BadInputError(f"is over {MAX_BYTES // 2**20} MiB: shorten it")
    text = decode(raw, json.detect_encoding(raw), None)
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")  # with which DOS tools end a file


def parsed(text: str, format: str = "TOML", loads: Callable[[str], Any] = tomllib.loads) -> Any:
    try:
        return loads(text)
    except RecursionError:
        raise BadInputError("is nested too deeply") from None
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise BadInputError(f"is not valid {format}: {cause}{_pasted(text, cause)}") from None


def _pasted(text: str, cause: str) -> str:
    """What comes along from a web page is hard to see, and no parser names it."""
    last = int(place[1]) if (place := re.search(r"line (\d+)", cause)) else 0
    lines = list(enumerate(text.split("\n")[:last], 1))[-2:]  # YAML notices one line late
    return next((f". Line {n} has {what}" for n, line in lines for sign, what in PASTED.items() if sign in line), "")
