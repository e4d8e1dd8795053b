"""Great Expectations with no analytics and no files. Importing this module takes seconds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from ops.deferred import deferring

os.environ["GX_ANALYTICS_ENABLED"] = "false"

with deferring("scipy.stats", "altair"):  # a third of the time, for three statistical expectations and their charts
    import great_expectations as gx
    from great_expectations.data_context.types import base

__all__ = ["gx", "new_context"]

ONE_CONTEXT = Lock()  # Great Expectations keeps the current context in a global


@contextmanager
def new_context() -> Iterator[Any]:
    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars=base.ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    with ONE_CONTEXT:
        yield gx.get_context(project_config=config, mode="ephemeral")
