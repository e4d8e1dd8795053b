"""What the stack does while its store moves: it stops its services, takes the new address, and starts again."""

import os

from ops.alerts.kept import OWN_STORE
from ops.migration.addresses import require_readable, shown
from ops.migration.own_store import check_move, measure_store, move_store
from ops.migration.receipts import Receipt
from ops.migration.run import Preview, failure_as_refusal, recorded
from ops.stack import lifecycle
from ops.stack.record import running
from ops.stack.settings_template import set_in_file
from schemas.errors import KvarnError, SetupError
from schemas.migration import Objection
from schemas.settings import Settings, load_settings, settings_file
from schemas.telling import Tell
from store.custody import reopen
from store.database import connect

KEPT = "The old store is kept, and takes no writes. If you go back to it, later work stays on the new server."


def preview_move(destination: str) -> Preview:
    preview = Preview()
    with failure_as_refusal(preview):
        require_readable(destination, "--to")
        with lifecycle.with_store(load_settings()) as reached:
            source = str(reached.database_url)
            preview.tables = measure_store(source)
            check_move(source, destination)
    preview.objections = [Objection(None, preview.refused, stops_copy=True)] if preview.refused else []
    return preview


def move_own_store(destination: str, progress: Tell) -> Receipt:
    receipt = Receipt(subject=OWN_STORE, source="the local stack", destination=shown(destination))
    with failure_as_refusal(receipt.outcome), recorded(settings := load_settings(), receipt):
        require_readable(destination, "--to")
        if source := _live_url(settings):  # a destination that will not do must not stop the stack
            require_readable(source, "database_url")
            receipt.source = shown(source)
            check_move(source, destination)
        record = running(lifecycle.layout_of(settings))
        asked = record.settings_asked(settings) if record else settings
        with failure_as_refusal(receipt.outcome), lifecycle.without_services(settings) as source:
            move_store(source, destination, receipt.outcome, progress)
            _describe_way_back(receipt, asked)
            switched = _set_database_url(asked, destination, receipt)
        if receipt.outcome.refused:
            if record:
                lifecycle.up(asked)
        elif switched and (record or lifecycle.local_servers(asked)):
            _start_after_move(asked.replacing({"database_url": destination}))
            receipt.notes.append("The stack has started on the new server.")
        else:
            receipt.notes.append("Then start Kvarn's services again, such as with `kvarn up`.")
    return receipt


def reopen_own_store(settings: Settings) -> bool:
    with lifecycle.with_store(settings) as reached, connect(reached.database_url) as connection:
        return reopen(connection)


def _live_url(settings: Settings) -> str | None:
    record = running(lifecycle.layout_of(settings))
    return (record.settings(settings) if record else settings).database_url


def _start_after_move(settings: Settings) -> None:
    try:
        lifecycle.up(settings)
    except KvarnError as error:
        raise SetupError(f"The store has moved, and only the stack's start failed: run `kvarn up`. {error}") from error


def _describe_way_back(receipt: Receipt, asked: Settings) -> None:
    before = f"set database_url back to {shown(asked.database_url)}" if asked.database_url else "remove database_url"
    receipt.move_back = "kvarn down && kvarn migrate reopen && kvarn up"
    receipt.notes.append(f"Before that command, {before}. {KEPT}")


def _set_database_url(asked: Settings, destination: str, receipt: Receipt) -> bool:
    """Where the file alone cannot make the change, it is left as it is and the receipt says what to set."""
    file, wanted = settings_file().resolve(), f"{receipt.destination}, with its password"
    if any(name.upper() == "KVARN_DATABASE_URL" and value for name, value in os.environ.items()):
        receipt.notes.append(f"Set KVARN_DATABASE_URL to {wanted}, and any database_reader_url to that server.")
        return False
    if asked.database_reader_url:
        receipt.notes.append(f"In {file}, set database_url to {wanted}, and database_reader_url to a login there.")
        return False
    try:
        set_in_file(file, "database_url", destination)
    except (OSError, ValueError) as error:
        receipt.notes.append(f"{file} cannot be changed ({error}). Set database_url in it to {wanted}.")
        return False
    receipt.notes.append(f"database_url is set in {file}, which only its owner can read.")
    return True
