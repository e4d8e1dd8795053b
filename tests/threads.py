"""Kvarn's long-running parts, in a thread for the length of a block."""

import threading
from contextlib import contextmanager
from functools import partial


@contextmanager
def in_thread(run, stop):
    (thread := threading.Thread(target=run)).start()
    try:
        yield
    finally:
        stop()
        thread.join()


def until_stopped(service, *arguments):
    """For one whose last argument is the event that stops it."""
    stop = threading.Event()
    return in_thread(partial(service, *arguments, stop), stop.set)
