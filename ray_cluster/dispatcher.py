"""Runs the steps that wait on language models, on one event loop that tops up each duty whenever there is news."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from uuid import UUID

from jobs.llm.prompt_files import Prompts
from jobs.llm.switchboard import Addresses
from ray_cluster.caseload import Caseload
from ray_cluster.clerk import GATHERING_SECONDS, Clerk
from ray_cluster.duty import Duty
from ray_cluster.extracting import Extracting
from ray_cluster.keeper import ROUND_SECONDS, Keeper
from ray_cluster.models import Models
from ray_cluster.summarising import Summarising
from schemas.errors import UnavailableError
from schemas.extraction import Extraction
from schemas.models import Casting, RoleName
from store import ledger
from store.attention import room_asked

STUCK_SECONDS = 600


class Dispatcher:
    def __init__(
        self,
        database_url: str | None,
        worker: UUID,
        castings: Mapping[RoleName, Casting],
        prompts: Prompts,
        extraction: Extraction,
    ) -> None:
        self._clerk, self._models = Clerk(database_url), Models(castings)
        self._loop, self._news = asyncio.new_event_loop(), asyncio.Event()
        duties: Sequence[Duty] = (
            Extracting(self._clerk, castings["reader"], castings["classifier"], extraction, prompts),
            Summarising(self._clerk, castings["summariser"], prompts),
        )
        self._keeper = Keeper(database_url, *(duty.step for duty in duties), overhear=self._overhear)
        self._caseloads = [Caseload(duty, worker, self._clerk, self._keeper, self._news.set) for duty in duties]
        self._turned_at, self._stopping = time.monotonic(), False

    def run(self) -> None:
        with closing(self._loop), self._clerk:
            self._loop.run_until_complete(self._run())

    def stop(self) -> None:
        """`run` returns when the documents under way are published."""
        self._stopping = True
        self._wake()

    def set_servers(self, addresses: Addresses) -> None:
        self._models.addresses = addresses

    def is_stuck(self) -> bool:
        return time.monotonic() - self._turned_at > STUCK_SECONDS

    async def _run(self) -> None:
        keep = partial(self._keeper.through_outages, self._keeper.keep, self._models.report, self._wake)
        keeper = self._loop.run_in_executor(None, keep)
        try:
            async with self._models.connected(self._news.set), asyncio.TaskGroup() as group:
                while not (self._stopping or keeper.done()):
                    await self._turn(group)
        finally:
            self._keeper.stopped.set()
            with suppress(UnavailableError):
                await self._clerk.ask(ledger.announce, self._caseloads[0].duty.step)  # the keeper is listening
            await keeper

    async def _turn(self, group: asyncio.TaskGroup) -> None:
        self._news.clear()
        is_troubled, self._turned_at = self._models.note_problems(), time.monotonic()
        if not any(await asyncio.gather(*(load.fill(self._models.board.clients, group) for load in self._caseloads))):
            with suppress(TimeoutError):
                async with asyncio.timeout(0.25 if is_troubled else ROUND_SECONDS):
                    await self._news.wait()
        await asyncio.sleep(GATHERING_SECONDS)  # slots that fall free together are filled by one lease

    def _wake(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._news.set)

    def _overhear(self, news: str) -> None:
        if asked := room_asked(news):
            self._loop.call_soon_threadsafe(lambda: self._models.board.make_room(*asked))
