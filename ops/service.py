"""Runs one of Kvarn's services in the foreground, until SIGTERM: `python -m ops.service NAME`."""

import atexit
import gc
import logging
import signal
import sys
import threading

from schemas.errors import KvarnError
from schemas.settings import load_settings
from schemas.telling import LOG_FORMAT


def run_service(name: str, host: str | None = None) -> None:
    """Each service imports only its own dependencies."""
    logging.basicConfig(level=logging.WARNING, format=LOG_FORMAT)
    settings = load_settings()
    match name:
        case "prepare":
            from ops.prepare import prepare

            prepare(settings)
        case "intake":
            from streams import intake

            intake.serve(settings, _stop_on_signal())
        case "workers":
            from ray_cluster import driver

            driver.serve(settings)
        case "collector":
            from ops import collector

            collector.serve(settings, _stop_on_signal())
        case "monitor":
            from ops.duties import VIGILS, running
            from streams.monitor import service

            stop = _stop_on_signal()
            with running(VIGILS, settings):
                service.serve(settings, stop)
        case "http":
            from serving import listening

            listening.serve(settings.replacing({"http_host": host or settings.http_host}))


def _stop_on_signal() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    return stop


if __name__ == "__main__":
    gc.set_threshold(50_000)  # or intake searches each batch of events for garbage many times
    atexit.register(gc.freeze)  # no collection on the way out
    try:
        run_service(sys.argv[1])
    except KvarnError as error:
        sys.exit(f"kvarn: {error}")
