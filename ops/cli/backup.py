"""The commands that back up the store and restore it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ops.cli.output import JsonFlag, progress_line, report, say

if TYPE_CHECKING:
    from ops.backup.archive import Manifest

app = typer.Typer()


@app.command()
def backup(
    place: Annotated[
        str, typer.Argument(metavar="PATH", help="A new file, or a folder for one that is named by the time.")
    ],
    only_verify: Annotated[bool, typer.Option("--verify", help="Verify an earlier backup, and take none.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write one consistent, verified copy of the store to a file. The stack may be working, or down."""
    from ops.backup.archive import earlier_backup, new_backup
    from ops.backup.taking import back_up, verify
    from schemas.settings import load_settings

    if not place:
        raise typer.BadParameter("PATH is empty. Is a shell variable not set?")
    settings, path = load_settings(), earlier_backup(Path(place)) if only_verify else new_backup(place)
    with progress_line() as progress:
        manifest = verify(settings, path) if only_verify else back_up(settings, path, progress)
    facts = _facts(path, manifest)
    report(facts, as_json, lambda: f"{path} is verified: {_extent(manifest)}, in {path.stat().st_size / 1e6:,.1f} MB.")
    if manifest.unread_events is None:
        say("Kafka could not be asked. Any events that intake had not yet read are not in the backup.")
    elif manifest.unread_events:
        say(f"Events still in Kafka, and not in the backup: {manifest.unread_events:,}. See `kvarn status`.")


@app.command()
def restore(
    path: Annotated[Path, typer.Argument(help="A file that `kvarn backup` has written, or a folder for its newest.")],
    start: Annotated[bool, typer.Option(help="Start the stack afterwards, and run `kvarn check`.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Restore a backup into a new home or an empty database, compare every table, and check the store."""
    from ops.backup import restoring
    from ops.backup.archive import earlier_backup
    from schemas.settings import load_settings

    path = earlier_backup(path)
    with progress_line() as progress:
        restored = restoring.restore(load_settings(), path, start, progress)
    check, lines = restored.check, [f"{path} is restored: {_extent(restored.manifest)}.", *restored.notes]
    if check:
        lines += [f"{failure.check_name}: {failure.message}" for failure in check.failed]
        lines.append("The stack runs, and `kvarn check` " + ("passes." if check.success else "fails as above."))
    facts = _facts(path, restored.manifest) | {"notes": restored.notes, "check": check}
    report(facts, as_json, lambda: "\n".join(lines))
    if check and not check.success:
        raise typer.Exit(1)


def _facts(path: Path, manifest: "Manifest") -> dict[str, object]:
    return {"path": path, "bytes": path.stat().st_size, "rows": manifest.rows, "verified": True} | dict(manifest)


def _extent(manifest: "Manifest") -> str:
    return f"{manifest.rows:,} rows of {len(manifest.tables)} tables, as of {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC"
