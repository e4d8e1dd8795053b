"""The order of a start: downloads, then the servers side by side, then `prepare`, then Kvarn's own services."""

import tomli_w

from jobs.embedding.download import download_size
from jobs.llm.inspection import require_weights
from ops.cli.output import say
from ops.stack import downloads, kafka, postgres, ray_head, readiness, supervisor
from ops.stack.layout import KVARN_SERVICES, SERVERS, Layout, write_private
from ops.stack.programs import PROGRAMS_OF
from ops.stack.record import Record, portable
from ray_cluster.reach import require_node
from schemas.errors import SetupError
from schemas.loopback import LOOPBACK
from schemas.settings import Settings
from serving.sockets import require_free_ports
from store.database import connect
from store.heartbeats import forget_heartbeats


def start(layout: Layout, settings: Settings, servers: list[str]) -> Record:
    _refuse_what_cannot_work(settings, servers)
    _install(settings, servers)
    layout.create()
    addresses = _local_addresses(layout, servers) | {"http_port": settings.http_port or layout.ports()["http"]}
    record = Record(supervisor.start(layout, servers), portable(settings), portable(settings) | addresses)
    resolved = record.settings(settings)
    _prepare(layout, resolved)
    with connect(resolved.database_url) as connection:
        forget_heartbeats(connection)
    write_private(layout.settings, tomli_w.dumps(resolved.model_dump(mode="json", exclude_none=True)))
    readiness.wait_for(layout, resolved, "ray", *KVARN_SERVICES)
    record.write(layout)
    return record


def start_postgres(layout: Layout, settings: Settings) -> str:
    """The local Postgres by itself, and its URL. Kvarn's services wait for settings that do not come."""
    if not postgres.data_folder(layout).exists():
        raise SetupError(f"There is no store in {layout.home}. Check KVARN_HOME.")
    _install(settings, ["postgres"])
    layout.create()
    supervisor.start(layout, ["postgres"])
    readiness.wait_for(layout, settings.replacing({"database_url": postgres.url(layout)}), "postgres")
    return postgres.url(layout)


def _prepare(layout: Layout, resolved: Settings) -> None:
    from ops.prepare import prepare  # loads while the servers start

    readiness.wait_for(layout, resolved, "postgres", "kafka")
    prepare(resolved)


def _refuse_what_cannot_work(settings: Settings, servers: list[str]) -> None:
    require_free_ports(settings)
    for server in SERVERS:
        if server not in servers:
            readiness.PROBES[server](settings)
    if "ray" in servers:
        ray_head.require_gpus(settings)
        for label, model in settings.models_to_start().items():
            require_weights(model, label)
    else:
        require_node(settings.ray_address)


def _install(settings: Settings, servers: list[str]) -> None:
    programs = [program for server in servers for program in PROGRAMS_OF[server]]
    sizes = {program.title: program.download_bytes for program in programs if not program.is_installed(settings.cache)}
    if model_bytes := download_size(settings.embedding, settings.cache):
        sizes["the embedding model"] = model_bytes
    if sizes:
        parts = ", ".join(f"{title} {size / 1e6:.0f} MB" for title, size in sizes.items())
        say(f"About {sum(sizes.values()) / 1e6:.0f} MB will be downloaded, once, into {settings.cache}: {parts}.")
    for program in programs:
        downloads.install(program, settings.cache)


def _local_addresses(layout: Layout, servers: list[str]) -> dict[str, object]:
    ports = layout.ports()
    settings_of: dict[str, dict[str, object]] = {
        "postgres": {"database_url": postgres.url(layout)},
        "kafka": {"kafka_bootstrap": f"{LOOPBACK}:{ports['kafka']}", "kafka": kafka.credentials(layout)},
        "ray": {"ray_address": f"{LOOPBACK}:{ports['ray']}"},
    }
    return {name: value for server in servers for name, value in settings_of[server].items()}
