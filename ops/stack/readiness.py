"""Whether each service can work, and why not. A probe raises `UnavailableError` while there is hope."""

import socket
import sys
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import psutil

from ops.stack import logs, processes
from ops.stack.layout import Layout
from schemas.errors import SetupError, UnavailableError
from schemas.loopback import LOOPBACK
from schemas.settings import Settings, load_settings
from store.database import connect
from store.heartbeats import heartbeats

PATIENCE_SECONDS = 180
STARTS_BEFORE_GIVING_UP = 3


def wait_for(layout: Layout, settings: Settings, *services: str) -> None:
    """Gives up early on a service that keeps dying, or when the supervisor is gone."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    starts_before = logs.starts(layout)
    supervisors: list[psutil.Process] = []
    for service in services:
        while problem := problem_of(service, settings):
            starts = logs.starts(layout) - starts_before
            if dying := [name for name, count in starts.items() if count >= STARTS_BEFORE_GIVING_UP]:
                raise _failure(layout, dying[0], "it keeps exiting")
            supervisors = processes.still_living(layout, supervisors) or processes.members(layout, processes.SUPERVISOR)
            if not supervisors:
                raise _failure(layout, processes.SUPERVISOR, "it has exited")
            if time.monotonic() > deadline:
                raise _failure(layout, service, problem)
            time.sleep(0.2)


def problem_of(service: str, settings: Settings) -> str | None:
    try:
        PROBES[service](settings)
    except UnavailableError as error:
        return str(error)
    return None


def _failure(layout: Layout, service: str, cause: str) -> SetupError:
    tail = "\n".join(logs.tail(layout.log(service), 15))
    return SetupError(f"{service} did not start: {cause}\nThe end of {layout.log(service)}:\n{tail}")


def _postgres(settings: Settings) -> None:
    with connect(settings.database_url):
        pass


def _listening(title: str, addresses: str | None) -> None:
    """One address of several is enough, as it is for the clients."""
    for address in (addresses or "").split(","):
        try:
            parts = urlsplit("//" + address.strip().split("://")[-1])
            socket.create_connection((parts.hostname, parts.port or 9092), timeout=5).close()
        except (OSError, ValueError) as error:
            cause = error
        else:
            return
    raise UnavailableError(f"{title} at {addresses} is unreachable: {cause}. Check the address, and that it runs.")


def _beating(service: str, settings: Settings) -> None:
    with connect(settings.database_url) as connection:
        beat = heartbeats(connection).get(service)
    if not beat or not beat.fresh or beat.problem:
        raise UnavailableError((beat and beat.problem) or f"{service} has not reported that it works.")


def _monitor(settings: Settings) -> None:
    """Work is done without it, so one that says why it cannot read Kafka holds nothing up."""
    with connect(settings.database_url) as connection:
        beat = heartbeats(connection).get("monitor")
    if not beat or not beat.fresh:
        raise UnavailableError("monitor has not reported that it works.")


def _http(settings: Settings) -> None:
    connection = HTTPConnection(LOOPBACK, settings.http_port, timeout=5)
    try:
        connection.request("GET", "/health/live")
        if (response := connection.getresponse()).status != 200:
            raise UnavailableError(f"It answers {response.status}: {response.read(500).decode(errors='replace')}")
    except (OSError, HTTPException) as error:
        raise UnavailableError(f"Port {settings.http_port} does not answer: {error}") from error
    finally:
        connection.close()


PROBES: dict[str, Callable[[Settings], None]] = {
    "postgres": _postgres,
    "kafka": lambda settings: _listening("Kafka", settings.kafka_bootstrap),
    "ray": lambda settings: _listening("Ray", settings.ray_address),
    "intake": partial(_beating, "intake"),
    "workers": partial(_beating, "workers"),
    "collector": partial(_beating, "collector"),
    "monitor": _monitor,
    "http": _http,
}


if __name__ == "__main__":  # a container's health check
    sys.exit(problem_of(sys.argv[1], load_settings()))
