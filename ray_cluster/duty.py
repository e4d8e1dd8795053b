"""What the dispatcher needs of a step that asks a model, and the record that each keeps of its calls."""

from collections.abc import Mapping
from functools import partial
from typing import Protocol

from jobs.llm.checked import Journal
from jobs.llm.client import ModelClient
from ray_cluster.clerk import Clerk
from schemas.calls import Call
from schemas.errors import KvarnError
from schemas.ledger import Work
from schemas.models import Casting
from store import model_calls

Clients = Mapping[str, ModelClient]


class SupersededError(KvarnError):
    """The document has been edited or erased, and its work is gone."""


class Duty(Protocol):
    step: str
    casting: Casting

    def at_once(self, slots: int) -> int:
        """How many documents to have under way when the model's servers have this many slots."""

    async def do(self, work: Work, clients: Clients) -> None:
        """Reads the document from the store, asks, and publishes. `clients` go by their model's label."""


class Journals:
    def __init__(self, clerk: Clerk, casting: Casting, recipe: str) -> None:
        self._recall = clerk.gathering(model_calls.accepted_replies)
        self._record_call = clerk.gathering(partial(model_calls.record_calls, casting=casting, recipe=recipe))

    def of(self, work: Work) -> Journal:
        return Journal(self._recall, partial(self._record, work))

    async def _record(self, work: Work, call: Call) -> None:
        if not await self._record_call((work, call)):
            raise SupersededError
