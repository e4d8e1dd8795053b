"""One actor as the driver sees it. Ray places it, it starts, and then it runs and is asked for its pulse."""

import logging
import time
from dataclasses import dataclass
from enum import Enum
from typing import Any
from uuid import uuid4

import ray
from ray.exceptions import ActorUnavailableError, RayError

from ray_cluster.nodes import Node
from ray_cluster.worker import Pulse

log = logging.getLogger(__name__)


class Stage(Enum):
    """Each with the seconds that it may go without an answer, and what that means."""

    PLACING = 60, "Ray has no room for it"
    STARTING = 3600, "it took over an hour"
    RUNNING = 60, "its worker stopped answering"


@dataclass(frozen=True)
class Seat:
    """What an actor reserves, and what its `start` is given after its id. With 0 `gpus` it uses a card unreserved."""

    node: Node
    arguments: tuple[Any, ...]
    cpus: int = 0
    gpus: float | None = None


class Post:
    def __init__(self, kind: type, seat: Seat) -> None:
        self.id, self.seat = uuid4(), seat
        self.pulse, self.draining, self.ended = Pulse(), False, False
        self.cause_of_death: str | None = None
        self.unreachable = False
        self.actor = seat.node.place(kind, num_cpus=seat.cpus, num_gpus=seat.gpus or 0, max_concurrency=2).remote()
        self._enter(Stage.PLACING, self.actor.__ray_ready__.remote())

    @property
    def works(self) -> bool:
        return self.stage is Stage.RUNNING and not self.draining

    def look(self) -> None:
        """Never waits."""
        try:
            self._advance()
        except RayError as error:
            log.error("An actor on %s died: %s", self.seat.node.address, error)
            self.unreachable = isinstance(error, ActorUnavailableError)
            last_line = str(error).strip().splitlines()[-1].removeprefix("schemas.errors.")
            self._die("its worker's process crashed" if self.stage is Stage.RUNNING else last_line)

    def drain(self) -> None:
        """It ends when the work under way is published."""
        self.draining = True
        if self.stage is Stage.RUNNING:
            self.actor.stop.remote()
        else:
            self.ended = True

    def _advance(self) -> None:
        if is_ready(self.stage_end):
            ray.get(self.stage_end)
            self._next_stage()
        elif self.stage is Stage.RUNNING and is_ready(self._asked):
            self.pulse, self._heard_at = ray.get(self._asked), time.monotonic()
            self._asked: Any = self.actor.pulse.remote()
            if self.pulse.stuck:
                self._die("its worker hung")
        elif time.monotonic() - self._heard_at > self.stage.value[0]:
            self._die(self.stage.value[1])

    def _next_stage(self) -> None:
        match self.stage:
            case Stage.PLACING:
                self._enter(Stage.STARTING, self.actor.start.remote(self.id, *self.seat.arguments))
            case Stage.STARTING:
                self._enter(Stage.RUNNING, self.actor.run.remote())
                self._asked = self.actor.pulse.remote()
            case Stage.RUNNING:
                self.ended = True

    def _enter(self, stage: Stage, end: Any) -> None:
        self.stage, self.stage_end, self._heard_at = stage, end, time.monotonic()

    def _die(self, cause: str) -> None:
        self.ended, self.cause_of_death = True, cause


def is_ready(reference: Any) -> bool:
    return bool(ray.wait([reference], timeout=0)[0])
