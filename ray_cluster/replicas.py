"""The vLLM servers of the models that have no address. Roles that name one model share its replicas."""

import math
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ray_cluster.actor_pool import ActorPool
from ray_cluster.cards import EMBEDDER_SHARE, Plan, reservation, share_cards
from ray_cluster.nodes import Node
from ray_cluster.post import Seat, Stage
from ray_cluster.replica import Replica
from schemas.models import Casting, Model
from schemas.settings import Settings
from store.database import Connection
from store.model_servers import announce_servers

# A replica takes minutes to load, so it waits for more work and stays longer than the other actors.
BACKLOG = 256
IDLE_SECONDS = 900
ANNOUNCE_SECONDS = 10


class Replicas:
    """Models go by their label. Their key is made here, and lasts as long as the driver."""

    def __init__(self, settings: Settings) -> None:
        key = {"api_key": secrets.token_hex(24)}
        self.models = {label: model.model_copy(update=key) for label, model in settings.models_to_start().items()}
        self.pools = {label: ActorPool(Replica, settings.database_url, IDLE_SECONDS) for label in self.models}
        self._cache = settings.cache
        self._announced, self._announced_until = dict[str, Model](), 0.0

    def with_key(self, casting: Casting) -> Casting:
        return replace(casting, model=self.models.get(casting.label, casting.model))

    def urls(self, casting: Casting) -> list[str]:
        if casting.label not in self.pools:
            return casting.model.urls
        return self._serving(casting.label)

    def announce(self, connection: Connection) -> None:
        """Tells programs outside Ray where the servers are: at each change, and often enough to be believed."""
        served = {
            label: model.model_copy(update={"urls": self._serving(label)}) for label, model in self.models.items()
        }
        if served != self._announced or time.monotonic() > self._announced_until:
            announce_servers(connection, served)
            self._announced, self._announced_until = served, time.monotonic() + ANNOUNCE_SECONDS

    def tend(self, nodes: Sequence[Node], backlogs: Mapping[str, int]) -> None:
        for label, pool in self.pools.items():
            pool.tend(nodes, backlogs[label] >= BACKLOG or not self._serving(label), partial(self._vacancy, label))

    def embedder_share(self, node: Node) -> float | None:
        """An embedder that reserves nothing takes the node's first card, so all of them must be Kvarn's."""
        cards = self._cards(node)
        share = self._plan(cards).embedder
        return None if share == 0 and cards < node.gpus else share

    def problems(self, nodes: Sequence[Node]) -> list[str]:
        return [f"{model.name} {words}" for label, model in self.models.items() for words in self._of(label, nodes)]

    def _serving(self, label: str) -> list[str]:
        return [post.pulse.url for post in self.pools[label].working if post.pulse.url]

    def _of(self, label: str, nodes: Sequence[Node]) -> list[str]:
        pool, needed = self.pools[label], self.models[label].vllm.gpus
        if not any(node.gpus >= needed for node in nodes):
            wanted = "a GPU" if needed == 1 else f"{needed} GPUs"
            return [f"waits, as no node of the Ray cluster has {wanted}. Add one, or name a server in llm_url."]
        if not pool.problems and all(post.stage is Stage.PLACING for post in pool.posts):
            return ["waits for Ray to free a GPU."]
        troubled = [post for post in pool.working if post.pulse.problem]
        return pool.problems + [f"on {post.seat.node.address} {post.pulse.problem}" for post in troubled]

    def _vacancy(self, label: str, node: Node) -> Seat | None:
        pool, model = self.pools[label], self.models[label]
        if (
            len(pool.posts) == model.vllm.replicas
            or len(pool.on(node)) >= self._plan(self._cards(node)).replicas[label]
        ):
            return None
        return Seat(node, (model, self._cache, node.address), gpus=reservation(model.vllm))

    def _plan(self, cards: int) -> Plan:
        return share_cards(cards, {label: model.vllm for label, model in self.models.items()})

    def _cards(self, node: Node) -> int:
        """Those that other users of the cluster leave. The plan itself has room for the embedder's share."""
        held = sum(post.seat.gpus or 0 for pool in self.pools.values() for post in pool.on(node))
        return min(node.gpus, math.floor(round(node.free_gpus + held + EMBEDDER_SHARE, 4)))
