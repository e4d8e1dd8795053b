"""Sends the tender packs in the drop folder, each when it has stopped changing."""

import logging
import threading
import time
from pathlib import Path

from schemas.errors import BadInputError
from schemas.settings import Settings
from store.database import Connection, connect, storable
from store.drops import note_sent, sent_states
from store.heartbeats import beat
from streams.sources import drops

log = logging.getLogger(__name__)

ROUND_SECONDS = 2
# After so many quiet periods, a file that still looks cut off is damaged. It is sent, and listed as unread.
PATIENCE = 60


def collect(settings: Settings, stop: threading.Event) -> None:
    if not settings.drop_folder:
        return
    folder = DropFolder(settings, settings.drop_folder)
    with connect(settings.database_url) as connection:
        while not stop.is_set():
            started = time.process_time()
            beat(connection, "drop folder", "; ".join(folder.go_through(connection, time.monotonic())) or None)
            stop.wait(min(20, max(ROUND_SECONDS, 50 * (time.process_time() - started))))


class DropFolder:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self._first_seen: dict[bytes, float] = {}

    def go_through(self, connection: Connection, now: float) -> list[str]:
        """Returns what is wrong. One pack's fault stops no other."""
        try:
            entries = drops.entries(self._folder)
        except OSError as error:
            return [f"{self._folder} cannot be read: {error.strerror}"]
        sent, earlier, self._first_seen, problems = sent_states(connection), self._first_seen, {}, []
        for path in entries:
            try:
                drop = drops.look_at(path)
                if drop.files and sent.get(drop.entry) != drop.state:
                    self._first_seen[drop.state] = earlier.get(drop.state, now)
                    if self._is_whole(drop, now - self._first_seen[drop.state]):
                        self._send(drop)
                        note_sent(connection, drop.entry, drop.state)
            except FileNotFoundError:
                pass  # it is being moved
            except (BadInputError, OSError) as error:
                problems.append(f"{storable(path.name)} is not sent: {error}")
        return problems

    def _is_whole(self, drop: drops.Drop, quiet_for: float) -> bool:
        periods = quiet_for / self._settings.drop_quiet_seconds
        return periods >= 1 and not drop.is_being_written() and (periods >= PATIENCE or not drop.looks_cut_off())

    def _send(self, drop: drops.Drop) -> None:
        """Files are only ever added, since people clear out such a folder without meaning to shrink a pack."""
        from ops.ingest import Ingestion
        from ops.matrix_files import MatrixFiles
        from ops.tender import send_pack

        ingestion = Ingestion(self._settings, log.warning, lambda _: None)
        send_pack(self._settings, ingestion, MatrixFiles(drop.pack, log.warning), [drop.path], add=True)
