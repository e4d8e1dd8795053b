"""Waiting for the stack to come back by itself."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from schemas.errors import UnavailableError

T = TypeVar("T")

RECOVERY_SECONDS = 240


class StuckError(Exception):
    """Someone would have had to step in."""


def patiently(look: Callable[[], T], complaint: str, seconds: float = RECOVERY_SECONDS) -> T:
    """The first true answer. An outage is a no."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(UnavailableError):
            if found := look():
                return found
        time.sleep(0.4)
    raise StuckError(f"{complaint} after {seconds} s")
