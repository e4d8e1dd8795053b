"""Sends the tender packs in the drop folder, each when it has stopped changing."""

import logging
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from schemas.errors import BadInputError
from schemas.settings import Settings
from store.database import Connection, connect, storable
from store.drops import note_sent, sent_states
from store.heartbeats import beat
from streams.sources import drops

log = logging.getLogger(__name__)

ROUND_SECONDS, LONGEST_ROUND_SECONDS = 2, 20
FILES_PER_SECOND = 500  # looking at them takes about a fiftieth of a core
# After so many quiet periods, a file that still looks cut off is damaged. It is sent, and listed as unread.
PATIENCE = 60


def collect(settings: Settings, stop: threading.Event) -> None:
    if not settings.drop_folder:
        return
    folder = DropFolder(settings, settings.drop_folder)
    with connect(settings.database_url) as connection:
        while not stop.is_set():
            beat(connection, "drop folder", "; ".join(folder.go_through(connection, time.monotonic())) or None)
            stop.wait(min(max(ROUND_SECONDS, folder.files_seen / FILES_PER_SECOND), LONGEST_ROUND_SECONDS))


@dataclass
class Unsent:
    """One state of a pack. If it is refused, it is not read again."""

    since: float
    refusal: str | None = None


class DropFolder:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self._folder = settings, folder
        self._unsent: dict[bytes, Unsent] = {}
        self.files_seen = 0

    def go_through(self, connection: Connection, now: float) -> list[str]:
        """Returns what is wrong. One pack's fault stops no other."""
        try:
            entries = drops.entries(self._folder)
        except OSError as error:
            return [f"{self._folder} cannot be read: {error.strerror}"]
        sent, earlier, problems = sent_states(connection), self._unsent, []
        self._unsent, self.files_seen = {}, 0
        for path in entries:
            try:
                drop = drops.look_at(path)
                self.files_seen += len(drop.files)
                if drop.files and sent.get(drop.entry) != drop.state:
                    self._unsent[drop.state] = earlier.get(drop.state) or Unsent(now)
                    self._send_if_whole(connection, drop, now)
            except FileNotFoundError:
                pass  # it is being moved
            except (BadInputError, OSError) as error:
                problems.append(f"{storable(path.name)} is not sent: {error}")
        return problems

    def _send_if_whole(self, connection: Connection, drop: drops.Drop, now: float) -> None:
        unsent = self._unsent[drop.state]
        if unsent.refusal:
            raise BadInputError(unsent.refusal)
        if self._is_whole(drop, now - unsent.since):
            try:
                self._send(drop)
            except BadInputError as error:
                unsent.refusal = str(error)
                raise
            note_sent(connection, drop.entry, drop.state)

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
