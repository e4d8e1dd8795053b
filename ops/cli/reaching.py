"""How a command reaches the stack, which is started if it must be."""

import os
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from schemas.errors import SetupError

if TYPE_CHECKING:
    from schemas.settings import Settings
    from store.database import Connection


def running_stack() -> "Settings":
    from ops.stack.lifecycle import ensure_running
    from schemas.settings import load_settings

    settings = load_settings()
    if "RAY_JOB_CONFIG_JSON_ENV_VAR" not in os.environ:  # which Ray sets for a job's entrypoint
        return ensure_running(settings)
    if not (settings.database_url and settings.kafka_bootstrap):
        raise SetupError(
            "A Ray job starts no local stack. Set KVARN_DATABASE_URL and KVARN_KAFKA_BOOTSTRAP, or KVARN_CONFIG, "
            "where the cluster's head is started."
        )
    return settings


def open_store() -> AbstractContextManager["Connection"]:
    from store.database import connect

    return connect(running_stack().database_url)
