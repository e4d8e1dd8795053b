"""Restores a backup, in this order:

1. Check the file and the destination. A refusal here has changed nothing.
2. In one transaction, replace the vacant schemas and mark the database as restoring. After a crash from here on, Kvarn
   refuses to work in it, and the next restore starts over.
3. Load the dump, compare every table with the manifest, and migrate.
4. In one transaction, hand back the leases and remove the mark.
"""

from dataclasses import dataclass, field
from pathlib import Path

from ops.backup import belongings
from ops.backup.archive import Manifest, read_backup
from ops.backup.pg_tools import JOBS, PgTools
from ops.migration.addresses import require_readable, shown
from ops.migration.sessions import blamed_on
from ops.stack import lifecycle, postgres
from ops.stack.record import running
from schemas.errors import KvarnError, SetupError
from schemas.quality import CheckReport
from schemas.settings import Settings, settings_file
from schemas.telling import Tell
from store import backups, receiving
from store.custody import turn_to_move
from store.database import Connection, connect
from store.schema import migrate
from streams.groups import group_is_in_use

NEXT = "Then run `kvarn up` and `kvarn check`."


@dataclass
class Restored:
    """`check` is None where the stack was not started."""

    manifest: Manifest
    notes: list[str] = field(default_factory=list)
    check: CheckReport | None = None


def restore(settings: Settings, path: Path, start: bool, progress: Tell) -> Restored:
    progress("Verifying the backup")
    manifest, files = read_backup(path)
    tools, restored = PgTools(settings.cache), Restored(manifest)
    own_services = _make_way(settings, manifest)
    with (
        lifecycle.without_services(settings) as url,
        connect(url) as connection,
        blamed_on("database"),
        turn_to_move(connection),
    ):
        _require_room(connection, url, manifest, own_services)
        belongings.unpack(files, settings.home)
        if adopted := belongings.adopt_embedding(manifest, settings, file := settings_file().resolve()):
            restored.notes.append(f"Set in {file}, as in the backup: {', '.join(adopted)}.")
        backups.begin_restore(connection, manifest.store)
        progress(f"Loading {manifest.rows:,} rows and building the indexes")
        tools.restore(path, url, {} if settings.database_url else postgres.bulk_settings(JOBS))
        _open(connection, url, manifest, progress)
    settings = settings.replacing(adopted)
    if reason := _why_not_start(settings, manifest):
        restored.notes.append(f"The stack was not started. {reason} {NEXT}")
    elif start:
        restored.check = _start_and_check(settings, progress)
    else:
        restored.notes.append("Run `kvarn up` and `kvarn check` when you are ready.")
    return restored


def _make_way(settings: Settings, manifest: Manifest) -> bool:
    """Whether any services in the database are this home's. A stack that holds data is refused before it is stopped."""
    layout = lifecycle.layout_of(settings)
    if record := running(layout):
        if "database_url" in record.differences(settings):
            raise SetupError("The running stack has another database_url. Run `kvarn down`, or use a new KVARN_HOME.")
        with connect(url := record.resolved["database_url"]) as connection, blamed_on("database"):
            _require_room(connection, url, manifest, own_services=True)
    elif settings.database_url:
        require_readable(settings.database_url, "database_url")
        return False
    else:
        postgres.reserve(layout)
    return True


def _require_room(connection: Connection, url: str, manifest: Manifest, own_services: bool) -> None:
    try:
        backups.check_room(connection, manifest.store, own_services)
    except SetupError as error:
        raise SetupError(
            f"Nothing was restored into {shown(url)}. {error} KVARN_HOME and database_url say where a restore goes."
        ) from error


def _open(connection: Connection, url: str, manifest: Manifest, progress: Tell) -> None:
    progress("Comparing the rows with the manifest")
    backups.bring_pgvector_in_reach(connection)
    found = backups.contents(connection)
    if wrong := [name for name, content in manifest.tables.items() if found.get(name) != content]:
        raise KvarnError(
            f"The restored {', '.join(wrong)} differ from the manifest, so the store stays closed. "
            "Restore again, or use another backup."
        )
    migrate(url)
    receiving.build_indexes(connection, progress)
    backups.end_restore(connection)


def _why_not_start(settings: Settings, manifest: Manifest) -> str | None:
    """A stack with other recipes would drop waiting model work, or redo the archive in its first night."""
    if names := belongings.other_recipes(manifest, settings):
        return (
            f"The backup's results were made with other settings: {', '.join(names)}. Take them from "
            f"{settings.home / belongings.RESTORED}, or keep yours to have the results redone."
        )
    if settings.kafka_bootstrap and group_is_in_use(settings):
        return (
            f"Another Kvarn reads Kafka as the group {settings.consumer_group}, and each store would get only a part "
            "of the events. Stop it, or set another consumer_group."
        )
    return None


def _start_and_check(settings: Settings, progress: Tell) -> CheckReport:
    from ops.quality.run import check

    try:
        resolved = lifecycle.up(settings)
    except KvarnError as error:
        raise type(error)(f"The store is restored, but the stack did not start. {error} {NEXT}") from error
    progress("Checking the store")
    return check(resolved)
