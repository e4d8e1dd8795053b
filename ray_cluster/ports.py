"""Ports that nothing listens on."""

import random
import socket
from collections.abc import Iterator

from schemas.loopback import LOOPBACK


def is_free(port: int, host: str = LOOPBACK) -> bool:
    try:
        socket.create_server((host, port)).close()
    except OSError:
        return False
    return True


def free_among(ports: range, host: str = LOOPBACK) -> Iterator[int]:
    """At random, since programs that start together bind theirs only later."""
    return (port for port in random.sample(ports, len(ports)) if is_free(port, host))
