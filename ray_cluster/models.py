"""The models that a caller asks: where their servers are, and what is wrong with them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from operator import attrgetter

from more_itertools import map_reduce

from jobs.llm.switchboard import Addresses, Switchboard
from jobs.llm.transport import new_session
from schemas.models import Casting, RoleName
from store.database import Connection
from store.heartbeats import beat

ROLES: tuple[RoleName, ...] = ("summariser", "reader", "classifier")  # the others answer someone who waits


class Models:
    """They go by label. Other threads than the event loop's may set `addresses` and call `report`."""

    def __init__(self, castings: Mapping[RoleName, Casting]) -> None:
        self._roles = map_reduce((castings[name] for name in ROLES), attrgetter("label"))
        self._models = {label: roles[0].model for label, roles in self._roles.items()}
        self._problems: dict[str, str | None] = dict.fromkeys(self._models)
        self.addresses: Addresses = {label: model.urls for label, model in self._models.items()}

    @asynccontextmanager
    async def connected(self, on_news: Callable[[], None]) -> AsyncIterator[None]:
        """Within it, `board` has a client for each model, which follows the addresses."""
        async with new_session() as session, asyncio.TaskGroup() as group:
            self.board = Switchboard(session, self._models)
            follows = (self.board.follow(label, lambda: self.addresses, on_news) for label in self._models)
            following = list(map(group.create_task, follows))
            yield
            for task in following:
                task.cancel()

    def note_problems(self) -> bool:
        """Returns whether there is any."""
        self._problems = {label: client.fleet.problem for label, client in self.board.clients.items()}
        return any(self._problems.values())

    def report(self, connection: Connection) -> None:
        """A model's problem is told once, under the name of its first role, and names the others."""
        for label, problem in self._problems.items():
            first, *others = self._roles[label]
            also = f" (also the {' and the '.join(other.name for other in others)})" if others else ""
            beat(connection, first.name, problem and f"{first.model.name}{also}: {problem}")
