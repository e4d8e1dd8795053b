"""What keeps Ray from probing or reporting anything. Ray reads these variables when it is imported."""

from pathlib import Path

NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_USAGE_STATS_REPORT_URL": ""}

# A node that is not told how many TPUs it has asks a cloud's metadata service.
NO_PROBED_RESOURCES = {"TPU": 0}

# Kvarn's few actors last, so spare workers would never be used. With no dashboard, nothing reads Ray's metrics.
FRUGAL = {
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_get_check_signal_interval_milliseconds": "100",  # how soon a waiting driver hears SIGTERM
}

POSTGRES_CREDENTIALS = (".pgpass", ".pg_service.conf", ".postgresql")


def local_environment(private_home: Path, token_file: Path) -> dict[str, str]:
    """For the head of a cluster on this machine alone, and for its drivers."""
    return {
        **NO_REPORTS,
        **FRUGAL,
        "HOME": str(private_home),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system, this holds all addresses to loopback
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN_PATH": str(token_file),
        "RAY_ROTATION_MAX_BYTES": str(10 << 20),
        "RAY_ROTATION_BACKUP_COUNT": "2",
    }


def furnish(private_home: Path) -> None:
    """A head that finds no cluster file in its home asks three clouds' metadata services, even with reports off."""
    (private_home / "ray_bootstrap_config.yaml").write_text("{}\n")
    for name in POSTGRES_CREDENTIALS:
        (private_home / name).unlink(missing_ok=True)
        (private_home / name).symlink_to(Path.home() / name)
