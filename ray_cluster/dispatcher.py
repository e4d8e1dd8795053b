"""Runs the steps that wait on language models. Each document is a task of its own, so no reply waits for another.

While every server of a step's model is away nothing is leased for it, and the work waits.
"""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from operator import attrgetter
from random import uniform
from uuid import UUID

from more_itertools import map_reduce

from jobs.llm.prompt_files import Prompts
from jobs.llm.protocol import new_session
from jobs.llm.sharing import is_live
from jobs.llm.switchboard import Addresses, Switchboard
from ray_cluster.clerk import GATHERING_SECONDS, Clerk
from ray_cluster.duty import Duty, SupersededError
from ray_cluster.extracting import Extracting
from ray_cluster.keeper import ROUND_SECONDS, Keeper, account_of
from ray_cluster.summarising import Summarising
from schemas.errors import BadInputError, UnavailableError
from schemas.extraction import Extraction
from schemas.ledger import Priority, Work
from schemas.models import Casting, RoleName
from store import ledger
from store.attention import room_asked
from store.database import Connection
from store.heartbeats import beat

log = logging.getLogger(__name__)

BYTES_AT_ONCE = 64 * 2**20
ROLES: tuple[RoleName, ...] = ("summariser", "reader", "classifier")  # the others answer someone who waits


class Dispatcher:
    def __init__(
        self,
        database_url: str | None,
        worker: UUID,
        castings: Mapping[RoleName, Casting],
        prompts: Prompts,
        extraction: Extraction,
    ) -> None:
        self._worker, self._clerk = worker, Clerk(database_url)
        self._duties: Sequence[Duty] = (
            Extracting(self._clerk, castings["reader"], castings["classifier"], extraction, prompts),
            Summarising(self._clerk, castings["summariser"], prompts),
        )
        self._keeper = Keeper(database_url, *(duty.step for duty in self._duties), overhear=self._overhear)
        self._roles = map_reduce((castings[name] for name in ROLES), attrgetter("label"))
        self._castings = {label: roles[0] for label, roles in self._roles.items()}
        self._addresses: Addresses = {label: casting.model.urls for label, casting in self._castings.items()}
        self._problems: dict[str, str | None] = dict.fromkeys(self._castings)
        self._tasks: dict[str, dict[asyncio.Task[None], int]] = {duty.step: {} for duty in self._duties}
        self._loop, self._news = asyncio.new_event_loop(), asyncio.Event()
        self._turned_at, self._stopping = time.monotonic(), False

    def run(self) -> None:
        with closing(self._loop), self._clerk:
            self._loop.run_until_complete(self._run())

    def stop(self) -> None:
        """`run` returns when the documents under way are published."""
        self._stopping = True
        self._wake()

    def set_servers(self, addresses: Addresses) -> None:
        self._addresses = addresses

    def is_stuck(self) -> bool:
        return time.monotonic() - self._turned_at > 600

    async def _run(self) -> None:
        keep = partial(self._keeper.through_outages, self._keeper.keep, self._report, self._wake)
        keeper = self._loop.run_in_executor(None, keep)
        try:
            async with new_session() as session, asyncio.TaskGroup() as group:
                self._board = Switchboard(session, {label: casting.model for label, casting in self._castings.items()})
                self._clients = self._board.clients
                follow = partial(self._board.follow, addresses=lambda: self._addresses, on_news=self._news.set)
                following = [group.create_task(follow(label)) for label in self._clients]
                while not (self._stopping or keeper.done()):
                    await self._turn(group)
                for task in following:
                    task.cancel()
        finally:
            self._keeper.stopped.set()
            with suppress(UnavailableError):
                await self._clerk.ask(ledger.announce, self._duties[0].step)  # the keeper is listening
            await keeper

    async def _turn(self, group: asyncio.TaskGroup) -> None:
        self._news.clear()
        self._problems = {label: client.fleet.problem for label, client in self._clients.items()}
        self._turned_at = time.monotonic()
        if not any(await asyncio.gather(*(self._take_work(duty, group) for duty in self._duties))):
            with suppress(TimeoutError):
                async with asyncio.timeout(0.25 if any(self._problems.values()) else ROUND_SECONDS):
                    await self._news.wait()
        await asyncio.sleep(GATHERING_SECONDS)  # slots that fall free together are filled by one lease

    def _wake(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._news.set)

    def _overhear(self, news: str) -> None:
        if asked := room_asked(news):
            self._loop.call_soon_threadsafe(lambda: self._board.make_room(*asked))

    async def _take_work(self, duty: Duty, group: asyncio.TaskGroup) -> bool:
        tasks, slots = self._tasks[duty.step], self._clients[duty.casting.label].fleet.capacity
        appetite = ledger.Appetite(BYTES_AT_ONCE - sum(tasks.values()), count=duty.at_once(slots) - len(tasks))
        if not slots or appetite.count <= 0 or appetite.budget <= 0:
            return False
        try:
            batch = await self._clerk.ask(ledger.lease, duty.step, self._worker, appetite)
        except UnavailableError as error:
            log.warning("Work waits: %s", error)
            return False
        for work in batch:
            task = group.create_task(self._see_through(duty, work))
            tasks[task] = work.size
            task.add_done_callback(tasks.pop)
            task.add_done_callback(lambda _: self._news.set())
        return bool(batch)

    async def _see_through(self, duty: Duty, work: Work) -> None:
        is_live.set(work.priority == Priority.LIVE)
        with self._keeper.holding([work.lease]):
            try:
                with suppress(SupersededError):
                    await duty.do(work, self._clients)
            except UnavailableError:  # others go first after the pause, in case this request was its cause
                pause = max(client.fleet.pause_left for client in self._clients.values())
                await self._clerk.insist(ledger.release, [work.lease], pause + uniform(0.5, 2))
            except BadInputError as error:
                await self._clerk.insist(ledger.fail, work, str(error))
            except Exception as error:  # noqa: BLE001  (a flaw that this document meets must not stop the others)
                await self._clerk.insist(ledger.fail, work, account_of(error))

    def _report(self, connection: Connection) -> None:
        """A model's problem is told once, under the name of its first role, and names the others."""
        for label, problem in self._problems.items():
            first, *others = self._roles[label]
            also = f" (also the {' and the '.join(other.name for other in others)})" if others else ""
            beat(connection, first.name, problem and f"{first.model.name}{also}: {problem}")
