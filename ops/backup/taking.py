"""Takes a backup. The dump, the counts and the digests come from one snapshot, while the stack works on."""

import time
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from ops.backup import archive, belongings
from ops.backup.archive import Manifest
from ops.backup.pg_tools import PgTools
from ops.migration.addresses import require_readable
from ops.migration.sessions import blamed_on
from ops.stack import lifecycle
from schemas.errors import BadInputError, KvarnError, SetupError
from schemas.settings import Settings
from schemas.telling import Tell
from store import backups
from store.custody import has_table
from store.database import Connection, connect
from store.positions import Partition, positions
from streams.kafka import Broker

Offsets = dict[Partition, range]

KAFKA_PATIENCE_SECONDS = 3
INTAKE_PATIENCE_SECONDS = 10


def back_up(settings: Settings, target: Path, progress: Tell) -> Manifest:
    try:
        with archive.drafting(target) as draft:
            with lifecycle.with_store(settings) as reaching:
                _write(reaching, draft, progress)
            progress("Verifying the backup")
            return verify(settings, draft)
    except OSError as error:
        raise SetupError(
            f"No backup was made at {target}: {error.strerror}. Name a folder of yours, with room."
        ) from error


def verify(settings: Settings, path: Path) -> Manifest:
    """Every byte meets its checksum, and the dump unpacks to as many rows as each table had."""
    manifest, _ = archive.read_backup(path)
    found = PgTools(settings.cache).count_rows(path)
    if wrong := [name for name, content in manifest.tables.items() if found.get(name) != content.rows]:
        raise BadInputError(f"{path} does not hold the rows that were counted in {', '.join(wrong)}. Take another.")
    return manifest


def _write(settings: Settings, draft: Path, progress: Tell) -> None:
    url = settings.database_url or ""
    require_readable(url, "database_url")
    tools, files, accepted = PgTools(settings.cache), belongings.gather(settings), _held_by_kafka(settings)
    with connect(url) as connection, blamed_on("store's database"):
        if accepted and has_table(connection, "positions"):
            _await_intake(connection, accepted, progress)
        progress("Writing the backup")
        with backups.shared_snapshot(connection) as snapshot, tools.dumping(url, snapshot, draft):
            taken_at, store = datetime.now(UTC), backups.identity(connection)
            unread = None if accepted is None else _unread(connection, accepted)
            tables = backups.contents(connection)
    size = draft.stat().st_size
    manifest = Manifest(
        kvarn_version=version("kvarn"),
        taken_at=taken_at,
        store=store,
        settings=belongings.kept_settings(settings),
        unread_events=unread,
        tables=tables,
        dump_bytes=size,
        dump_sha256=archive.dump_checksum(draft, size),
        files=archive.checksums(files),
    )
    archive.seal(draft, manifest, files)


def _held_by_kafka(settings: Settings) -> Offsets | None:
    """A Kafka that is down must not stop a backup."""
    if not settings.kafka_bootstrap:
        return None
    try:
        broker = Broker(settings, KAFKA_PATIENCE_SECONDS)
        partitions = broker.partitions()
        return {partitions[name]: held for name, held in broker.offsets_held(list(partitions)).items()}
    except KvarnError:
        return None


def _await_intake(connection: Connection, accepted: Offsets, progress: Tell) -> None:
    """Only for what Kafka held at the start, since a busy topic is never empty."""
    deadline = time.monotonic() + INTAKE_PATIENCE_SECONDS
    while (unread := _unread(connection, accepted)) and time.monotonic() < deadline:
        progress(f"Waiting for intake to read {unread:,} events")
        time.sleep(0.1)


def _unread(connection: Connection, accepted: Offsets) -> int:
    read = positions(connection)
    return sum(len(range(max(held.start, read.get(name, 0)), held.stop)) for name, held in accepted.items())
