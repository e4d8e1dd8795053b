"""The actors of one kind. One always stays. A node has its own after it joins, and while there is a backlog."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import ray

from ray_cluster.nodes import Node
from ray_cluster.post import Post, Seat, Stage
from schemas.errors import UnavailableError
from store import ledger
from store.database import connect

LONGEST_PAUSE = 30
# Ray takes a moment to count a dead actor's processors as free.
GRACE_SECONDS = 5

Vacancy = Callable[[Node], Seat | None]


@dataclass
class _Standing:
    """How the pool stands on one node."""

    needed_at: float = field(default_factory=time.monotonic)
    failures: int = 0
    retry_at: float = 0
    problem: str | None = None


class ActorPool:
    def __init__(self, kind: type, database_url: str | None, idle_seconds: float) -> None:
        self.posts: list[Post] = []
        self._kind, self._url, self._idle_seconds = kind, database_url, idle_seconds
        self._standings: dict[str, _Standing] = {}
        self._staffed_at = time.monotonic()

    @property
    def working(self) -> list[Post]:
        return [post for post in self.posts if post.works]

    @property
    def problems(self) -> list[str]:
        return [standing.problem for standing in self._standings.values() if standing.problem]

    @property
    def has_no_room(self) -> bool:
        return not self.problems and time.monotonic() - self._staffed_at > GRACE_SECONDS

    def on(self, node: Node) -> list[Post]:
        return [post for post in self.posts if post.seat.node.id == node.id]

    def tend(self, nodes: Sequence[Node], busy: bool, vacancy: Vacancy) -> None:
        """`vacancy` says what one more actor on a node would get, if there is room for one."""
        self._standings = {node.id: self._standings.get(node.id) or _Standing() for node in nodes}
        settled = [node for node in nodes if all(post.stage is not Stage.PLACING for post in self.on(node))]
        for post in list(self.posts):
            self._follow(post)
        now, spare = time.monotonic(), self._spare_posts()
        for node in nodes:
            standing = self._standings[node.id]
            if busy or not self.working:
                standing.needed_at = now
            if now - standing.needed_at > self._idle_seconds:
                standing.problem = None
                for post in spare.intersection(self.on(node)):
                    post.drain()
            elif node in settled and now >= standing.retry_at and (seat := vacancy(node)):
                self.posts.append(Post(self._kind, seat))
        if self.posts:
            self._staffed_at = now

    def dismiss_all(self) -> None:
        for post in list(self.posts):
            self._dismiss(post)

    def _spare_posts(self) -> set[Post]:
        """The one that stays is near the driver if it can be, so that an autoscaler may take the other nodes."""
        staying = max(self.working, key=_worth, default=None)
        return {post for post in self.posts if post is not staying and not post.draining}

    def _follow(self, post: Post) -> None:
        started, standing = post.stage is Stage.RUNNING, self._standings.get(post.seat.node.id, _Standing())
        post.look()
        if not started and post.works:
            standing.failures, standing.problem = 0, None
        if not started and post.cause_of_death:
            standing.failures += 1
            standing.retry_at = time.monotonic() + min(2**standing.failures, LONGEST_PAUSE)
            standing.problem = f"could not start on {post.seat.node.address}: {post.cause_of_death}"
        if post.ended:
            self._dismiss(post)

    def _dismiss(self, post: Post) -> None:
        """If Postgres is away, the actor's leases expire by themselves."""
        ray.kill(post.actor)
        self.posts.remove(post)
        with suppress(UnavailableError), connect(self._url) as connection:
            if not post.cause_of_death:
                ledger.release(connection, [post.id])
            elif post.unreachable or post.seat.node.id not in self._standings:
                ledger.reclaim(connection, [post.id], post.cause_of_death)
            else:
                ledger.blame(connection, [post.id], post.cause_of_death)


def _worth(post: Post) -> tuple[bool, bool, bool, int]:
    return bool(post.pulse.url), post.seat.node.near, post.seat.gpus is not None, post.seat.cpus
