"""Where workers and callers may sit, and what each gets there."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import ray
from ray.exceptions import RayError

from jobs.embedding import can_use_gpu
from jobs.llm.prompt_files import Prompts
from ray_cluster.actor_pool import ActorPool
from ray_cluster.nodes import Node
from ray_cluster.post import Post, Seat, is_ready
from ray_cluster.reach import is_local_url
from ray_cluster.worker import Caller, Worker
from schemas.errors import UnavailableError
from schemas.models import Casting, RoleName
from schemas.settings import Settings
from store.database import connect
from store.vectors import active_set

# One Python process feeds about this many cores before its share of the work holds them up.
CPUS_PER_WORKER = 16
# Documents that wait or run. One actor is through fewer before another has started.
BACKLOG = 16
IDLE_SECONDS = 120


class Workers:
    def __init__(self, settings: Settings, card_share: Callable[[Node], float | None]) -> None:
        self.pool = ActorPool(Worker, settings.database_url, IDLE_SECONDS)
        self._settings, self._card_share = settings, card_share
        self._gpu_answers: dict[str, Any] = {}

    def tend(self, nodes: Sequence[Node], backlog: int) -> None:
        able = [node for node in nodes if node.near]
        if len(able) < len(nodes):
            with suppress(UnavailableError):
                able = _that_reach(nodes, self._endpoints)
        self.pool.tend(able, backlog >= BACKLOG, self._vacancy)

    @cached_property
    def _endpoints(self) -> list[str | None]:
        """That of the settings, and that of an earlier model which is still in use."""
        with connect(self._settings.database_url) as connection:
            active = active_set(connection)
        return [self._settings.embedding.url, active.choice.url if active and active.choice else None]

    @property
    def problems(self) -> list[str]:
        no_room = "Ray has no free processor. Free one, or add a node."
        return [no_room] if self.pool.has_no_room else self.pool.problems

    def _vacancy(self, node: Node) -> Seat | None:
        """The free processors, divided evenly among as few workers as can feed them. The first may have a card."""
        colleagues = self.pool.on(node)
        free = min(node.free_cpus, node.cpus - sum(post.seat.cpus for post in colleagues))
        if free <= 0:
            return None
        cpus, share = free // -(-free // CPUS_PER_WORKER), None
        if node.gpus and all(post.seat.gpus is None for post in colleagues):
            if (able := self._can_use_gpu(node)) is None:
                return None
            share = self._card_share(node) if able else None
        return Seat(node, (self._settings, cpus, share is not None), cpus, share)

    def _can_use_gpu(self, node: Node) -> bool | None:
        """The node itself is asked. None until it has answered."""
        if node.id not in self._gpu_answers:
            self._gpu_answers[node.id] = node.place(can_use_gpu, num_cpus=0).remote(self._settings.embedding)
        try:
            return bool(ray.get(self._gpu_answers[node.id])) if is_ready(self._gpu_answers[node.id]) else None
        except RayError:
            return False  # the worker meets the same fault, and reports it


class Callers:
    """They mostly wait, so they reserve nothing."""

    def __init__(self, settings: Settings, castings: Mapping[RoleName, Casting]) -> None:
        self.pool = ActorPool(Caller, settings.database_url, IDLE_SECONDS)
        self._urls = [url for casting in castings.values() for url in casting.model.urls]
        self._arguments = (settings.database_url, castings, Prompts(settings.prompts), settings.tenders)
        self._told: dict[Post, Mapping[str, Sequence[str]]] = {}

    def tend(self, nodes: Sequence[Node], backlog: int, addresses: Mapping[str, Sequence[str]]) -> None:
        able = _that_reach(nodes, self._urls)
        self.pool.tend([node for node in able if node.cpus or node.gpus] or able, backlog >= BACKLOG, self._vacancy)
        for post in self.pool.working:
            if self._told.get(post) != addresses:
                post.actor.set_servers.remote(addresses)
        self._told = dict.fromkeys(self.pool.working, addresses)

    def _vacancy(self, node: Node) -> Seat | None:
        return None if self.pool.on(node) else Seat(node, self._arguments)


def _that_reach(nodes: Sequence[Node], urls: Sequence[str | None]) -> list[Node]:
    """On another machine, a loopback address would take the documents and the key to some other program."""
    anywhere = not any(url and is_local_url(url) for url in urls)
    return [node for node in nodes if node.near or anywhere]
