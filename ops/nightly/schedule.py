"""Starts each night's run as a child process, which gives back its memory and cannot bring the collector down."""

import pickle
import subprocess
import sys
import threading
import time
from datetime import timedelta

from ops.nightly.calendar import Night, next_night
from schemas.alerts import Alert
from schemas.settings import Settings
from store import nights
from store.alerts import open_alert
from store.database import connect

CHILD = [sys.executable, "-P", "-m", "ops.nightly"]
CHECK_NAME, WHOLE_RUN = "nightly", "run"
SETTLE_SECONDS, LOOK_SECONDS = 180, 30
OVERTIME_MINUTES = 120
ASLEEP = timedelta(minutes=2)


def keep_schedule(settings: Settings, stop: threading.Event) -> None:
    """The stack gets a few minutes to settle after its start, after the machine has slept, and after a crashed run."""
    while settings.nightly.enabled and not stop.wait(SETTLE_SECONDS):
        if night := _wait_for_night(settings, stop):
            _attend(settings, night, stop)


def _wait_for_night(settings: Settings, stop: threading.Event) -> Night | None:
    """None if the clock has leapt. It is read often, since a timer stands still while the machine sleeps."""
    last_look = None
    while not stop.is_set():
        with connect(settings.database_url) as connection:
            now = nights.now(connection)
            night = next_night(connection, settings.nightly, now)
        if last_look and now - last_look > ASLEEP:
            break
        if night.due <= now:
            return night
        last_look = now
        stop.wait(min(LOOK_SECONDS, (night.due - now).total_seconds()))
    return None


def _attend(settings: Settings, night: Night, stop: threading.Event) -> None:
    """The child ends when its standard input does, so it does not outlive a collector that is killed."""
    with subprocess.Popen(CHILD, stdin=subprocess.PIPE, bufsize=0) as child:
        assert child.stdin
        child.stdin.write(pickle.dumps((settings, night)))
        taken_for_hung = time.monotonic() + 60 * (settings.nightly.minutes + OVERTIME_MINUTES)
        while child.poll() is None and time.monotonic() < taken_for_hung and not stop.wait(0.2):
            pass
        child.kill()
    if child.returncode and not stop.wait(1):  # whatever stops the stack may reach the child first
        message = (
            f"The nightly run of {night.date} broke off with status {child.returncode}, and will be taken up again. "
            "See `kvarn logs collector`."
        )
        with connect(settings.database_url) as connection:
            open_alert(connection, Alert(check_name=CHECK_NAME, subject=WHOLE_RUN, message=message))
