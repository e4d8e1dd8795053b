"""The scheduled run's process. It reads its settings and its night from the collector, and ends with it."""

import logging
import os
import pickle
import sys
import threading

from ops.nightly.run import run_if_owed
from schemas.errors import KvarnError

log = logging.getLogger("nightly")


def main() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s Nightly run: %(message)s")
    log.setLevel(logging.INFO)
    settings, night = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_collector, daemon=True).start()
    try:
        run_if_owed(settings, night, log.info)
    except KvarnError as error:
        sys.exit(f"kvarn: {error}")


def _end_with_the_collector() -> None:
    """At once: a run is written to be taken up after a crash."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
