"""Starts, finds and stops the local stack. Finding a running one imports little, as every command does it."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from jobs.programs.locks import locked
from ops.cli.output import say
from ops.stack import logs, processes, ray_head
from ops.stack.layout import KVARN_SERVICES, SERVERS, Layout
from ops.stack.record import Record, running
from schemas.errors import SetupError, UnavailableError
from schemas.loopback import LOOPBACK
from schemas.settings import Settings

REPLACED_BY = {"postgres": "database_url", "kafka": "kafka_bootstrap", "ray": "ray_address"}
STARTING = "Starting the local stack in {home}. `kvarn down` stops it."


def layout_of(settings: Settings) -> Layout:
    return Layout(settings.home, settings.cache)


def local_servers(settings: Settings) -> list[str]:
    return [server for server in SERVERS if not getattr(settings, REPLACED_BY[server])]


def ensure_running(settings: Settings) -> Settings:
    """The running stack's settings, with every address filled in. Starts the stack if it must."""
    with _file_errors():
        record = running(layout_of(settings))
    if record:
        return _adopt(record, settings)
    return settings if _is_deployed(settings) else up(settings)


def up(settings: Settings, notice: str = STARTING) -> Settings:
    """Returns when work can be done. A start that fails leaves no process."""
    from ops.stack import readiness, startup

    layout = layout_of(settings)
    with _file_errors(), _alone(layout):
        if record := running(layout):
            resolved = _adopt(record, settings)
            readiness.wait_for(layout, resolved, *SERVERS, *KVARN_SERVICES)
            return resolved
        say(notice.format(home=settings.home))
        _stop(layout)
        try:
            return startup.start(layout, settings, local_servers(settings)).settings(settings)
        except BaseException:
            _stop(layout)
            raise


def down(settings: Settings) -> bool:
    """Leaves no process, even of a stack whose supervisor or home is gone. Returns whether there was any."""
    layout = layout_of(settings)
    if not settings.home.exists():
        return _stop(layout)
    with _file_errors(), _alone(layout):
        return _stop(layout)


@contextmanager
def without_services(settings: Settings) -> Iterator[str]:
    """The store's URL, while Kvarn's services are stopped and other commands wait. The stack is down afterwards.

    The servers of a running stack stay up meanwhile, so Kafka keeps what arrives.
    """
    from ops.stack import startup

    layout = layout_of(settings)
    with _file_errors(), _alone(layout):
        try:
            if record := running(layout):
                Record.file(layout).unlink()
                layout.settings.unlink()
                processes.interrupt(layout, *KVARN_SERVICES)
                yield record.resolved["database_url"]
            else:
                _stop(layout)
                yield settings.database_url or startup.start_postgres(layout, settings)
        finally:
            _stop(layout)


@contextmanager
def with_store(settings: Settings) -> Iterator[Settings]:
    """Settings that reach the store. A running stack is left alone. Else the local Postgres is up for the while."""
    layout = layout_of(settings)
    with ExitStack() as held:
        with _file_errors():
            if not (settings.database_url or running(layout)):
                held.enter_context(_alone(layout))
            if record := running(layout):
                settings = record.settings(settings)
            elif not settings.database_url:
                from ops.stack import startup

                _stop(layout)
                held.callback(_stop, layout)
                settings = settings.replacing({"database_url": startup.start_postgres(layout, settings)})
        yield settings


def attend(settings: Settings) -> None:
    """Shows the logs until an interrupt, a `down` or the supervisor's death, and leaves no process."""
    layout = layout_of(settings)
    record = running(layout)
    try:
        with suppress(KeyboardInterrupt):
            for line in logs.follow(layout, [*SERVERS, *KVARN_SERVICES], lambda: running(layout) == record):
                say(line)
    finally:
        orphaned = not running(layout) and Record.file(layout).exists()
        if running(layout) in (record, None):
            down(settings)
    if orphaned:
        raise UnavailableError("The supervisor died, so the stack was stopped. See `kvarn logs supervisor`.")


def services(resolved: Settings) -> dict[str, dict[str, Any]]:
    """Each service's `pid`, `address` and `state`: running, restarting, stopped, or external for a user's own."""
    layout = layout_of(resolved)
    record, pids = running(layout), processes.main_pids(layout)
    addresses = {server: getattr(resolved, setting) for server, setting in REPLACED_BY.items()}
    addresses["http"] = f"http://{LOOPBACK}:{resolved.http_port}"

    def state(name: str) -> str:
        if not record:
            return "external" if _is_deployed(resolved) else "stopped"
        if name in SERVERS and record.asked[REPLACED_BY[name]]:
            return "external"
        return "running" if name in pids else "restarting"

    found: dict[str, dict[str, Any]] = {
        name: {"pid": pids.get(name), "address": addresses.get(name), "state": state(name)}
        for name in (*SERVERS, *KVARN_SERVICES)
    }
    found["kafka"]["client"] = {"bootstrap.servers": resolved.kafka_bootstrap} | resolved.kafka
    return found


def _is_deployed(settings: Settings) -> bool:
    """Every server is the user's own and Kvarn's services already answer, as they do under Compose."""
    if local_servers(settings) or not settings.http_port:
        return False
    from ops.stack.readiness import problem_of

    return not any(problem_of(service, settings) for service in ("http", "intake"))


def _adopt(record: Record, settings: Settings) -> Settings:
    if names := record.differences(settings):
        say(
            f"The running stack has other settings ({', '.join(names)}), and those are used."
            " To change them, run `kvarn down` and then `kvarn up`."
        )
    return record.settings(settings)


def _stop(layout: Layout) -> bool:
    found = processes.members(layout)
    Record.file(layout).unlink(missing_ok=True)
    processes.end(layout, processes.SUPERVISOR, grace=45)
    processes.end(layout, grace=5)
    ray_head.remove_temporary_files(layout)
    shutil.rmtree(layout.run, ignore_errors=True)
    processes.await_reaping(found)
    return bool(found)


@contextmanager
def _alone(layout: Layout) -> Iterator[None]:
    layout.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    waiting = "Waiting for another command that is starting or stopping the stack."
    with locked(layout.home / "stack.lock", lambda: say(waiting)):
        yield


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"{error}. KVARN_HOME and KVARN_CACHE must be folders of yours, with room.") from error
