"""The documents that one duty has under way. Each is a task of its own, so no reply waits for another."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from random import uniform
from uuid import UUID

from jobs.llm.sharing import is_live
from ray_cluster.clerk import Clerk
from ray_cluster.duty import Clients, Duty, SupersededError
from ray_cluster.keeper import Keeper, account_of
from schemas.errors import BadInputError, UnavailableError
from schemas.ledger import Priority, Work
from store import ledger

log = logging.getLogger(__name__)

BYTES_AT_ONCE = 64 * 2**20


@dataclass
class Caseload:
    duty: Duty
    worker: UUID
    clerk: Clerk
    keeper: Keeper
    on_room: Callable[[], None]
    _sizes: dict[asyncio.Task[None], int] = field(default_factory=dict)

    async def fill(self, clients: Clients, group: asyncio.TaskGroup) -> bool:
        """Returns whether it took any work. While every server of the model is away it takes none."""
        slots, sizes = clients[self.duty.casting.label].fleet.capacity, self._sizes
        appetite = ledger.Appetite(BYTES_AT_ONCE - sum(sizes.values()), count=self.duty.at_once(slots) - len(sizes))
        if not slots or appetite.count <= 0 or appetite.budget <= 0:
            return False
        try:
            batch = await self.clerk.ask(ledger.lease, self.duty.step, self.worker, appetite)
        except UnavailableError as error:
            log.warning("Work waits: %s", error)
            return False
        for work in batch:
            task = group.create_task(self._see_through(work, clients))
            sizes[task] = work.size
            task.add_done_callback(sizes.pop)
            task.add_done_callback(lambda _: self.on_room())
        return bool(batch)

    async def _see_through(self, work: Work, clients: Clients) -> None:
        is_live.set(work.priority == Priority.LIVE)
        with self.keeper.holding([work.lease]):
            try:
                with suppress(SupersededError):
                    await self.duty.do(work, clients)
            except UnavailableError:  # others go first after the pause, in case this request was its cause
                pause = max(client.fleet.pause_left for client in clients.values())
                await self.clerk.insist(ledger.release, [work.lease], pause + uniform(0.5, 2))
            except BadInputError as error:
                await self.clerk.insist(ledger.fail, work, str(error))
            except Exception as error:  # noqa: BLE001  (a flaw that this document meets must not stop the others)
                await self.clerk.insist(ledger.fail, work, account_of(error))
