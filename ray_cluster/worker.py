"""The Ray actors that do the ledger's work. Each imports its models when it starts, so that the driver stays small."""

import gc
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from schemas.extraction import Extraction
from schemas.ledger import EMBED, PREPARE
from schemas.models import Casting, RoleName
from schemas.settings import Settings
from schemas.telling import LOG_FORMAT
from store.database import connect

if TYPE_CHECKING:
    from jobs.llm.prompt_files import Prompts


@dataclass(frozen=True)
class Pulse:
    """An actor's word on itself. One that keeps a server gives its address, or why it has none."""

    stuck: bool = False
    url: str | None = None
    problem: str | None = None


def cache_here(drivers_cache: Path) -> Path:
    """The node's own KVARN_CACHE, else the driver's folder where this machine has it, else the usual one."""
    if own := os.environ.get("KVARN_CACHE"):
        return Path(own).expanduser().resolve()
    return drivers_cache if drivers_cache.is_dir() else Settings.model_construct().cache


class Worker:
    """The embedders in use, and a runner that keeps them fed."""

    def start(self, id: UUID, settings: Settings, cpus: int, gpu: bool) -> None:
        from jobs.embedding.embedders import Embedders
        from ray_cluster.runner import Runner
        from ray_cluster.steps import Steps

        logging.basicConfig(format=LOG_FORMAT)
        settings = settings.model_copy(update={"cache": cache_here(settings.cache)})
        with connect(settings.database_url) as connection:
            steps = Steps(Embedders(settings, cpus, gpu), settings)
            steps.warm_up(connection)
        gc.freeze()  # a full collection of the modules and dictionaries would stop every lane
        self._runner = Runner(settings.database_url, id, {PREPARE: steps.prepare, EMBED: steps.embed}, steps.problem)

    def run(self) -> None:
        self._runner.run()

    def stop(self) -> None:
        self._runner.stop()

    def pulse(self) -> Pulse:
        return Pulse(self._runner.is_stuck())


class Caller:
    """One node's share of the requests to language models."""

    def start(
        self,
        id: UUID,
        database_url: str | None,
        castings: Mapping[RoleName, Casting],
        prompts: "Prompts",
        extraction: Extraction,
    ) -> None:
        from ray_cluster.dispatcher import Dispatcher

        logging.basicConfig(format=LOG_FORMAT)
        with connect(database_url):  # a node that cannot reach the store says so now
            self._dispatcher = Dispatcher(database_url, id, castings, prompts, extraction)

    def run(self) -> None:
        self._dispatcher.run()

    def stop(self) -> None:
        self._dispatcher.stop()

    def pulse(self) -> Pulse:
        return Pulse(self._dispatcher.is_stuck())

    def set_servers(self, addresses: Mapping[str, Sequence[str]]) -> None:
        self._dispatcher.set_servers(addresses)
