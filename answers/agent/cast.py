"""The models that work on one answer: a `Player` for each role, and a `ModelLink` for each model."""

from contextlib import AsyncExitStack, nullcontext
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from answers.agent.attention import attention, gate_of
from answers.agent.brief import Brief
from answers.agent.log import Log
from answers.agent.models import client_of, within
from answers.agent.toolbox import Toolbox
from answers.resources import Resources
from jobs.llm.checked import Completer, Form, Interview, Journal, Question, nothing_kept
from jobs.llm.formats import Shape
from jobs.llm.prompt_files import Prompts
from jobs.privacy import Veil
from schemas.calls import Call, Reply
from schemas.errors import TooLongError, UnavailableError
from schemas.models import Casting, Model, Role, RoleName, Vllm

REPLY_SECONDS = 120
OWN = "(the caller's own)"  # in the log, where a name that callers choose would add rows without end
OWN_ROLE = Role(max_tokens=4000)  # a hosted model may reason first
OWN_WINDOW = Vllm(context_tokens=1_000_000)  # unknown, until the provider finds a request too long


class OwnModel(NamedTuple):
    """One that the caller calls. It plays every role."""

    name: str
    completer: Completer

    def casting(self, role: RoleName) -> Casting:
        return Casting(role, OWN_ROLE, Model(name=self.name, vllm=OWN_WINDOW), OWN)


class ModelLink:
    """The client of one model, for all its roles. It opens on first use, and is not tried again after an outage."""

    def __init__(self, resources: Resources, model: Model, held: AsyncExitStack, own: OwnModel | None) -> None:
        self._resources, self._model, self._held = resources, model, held
        self._client: Completer | None = own.completer if own else None
        self._outage: str | None = None

    async def complete(self, request: dict[str, Any], seconds: float, prefix: str | None) -> Reply:
        if self._outage:
            raise UnavailableError(self._outage)
        client = await self._opened()
        try:
            async with within(min(seconds, self._model.timeout)), gate_of(self._model) or nullcontext():
                return await client.complete(request, 0, prefix)
        except UnavailableError as error:
            self._outage = str(error)
            raise

    async def _opened(self) -> Completer:
        if not self._client:
            self._client = await self._held.enter_async_context(client_of(self._model))
            await self._held.enter_async_context(attention(self._resources.pool.connection, self._model))
        return self._client


@dataclass(frozen=True)
class Player:
    """A model in one role. Someone is waiting, so `patience` is ignored: a server that is away fails at once."""

    casting: Casting
    prompts: Prompts
    log: Log
    link: ModelLink
    seconds: float = REPLY_SECONDS

    async def complete(self, request: dict[str, Any], patience: float = 0, prefix: str | None = None) -> Reply:
        return await self.link.complete(request, self.seconds, prefix)

    async def consult(self, brief: Brief, form: Form[Shape], seconds: float) -> Shape | None:
        """In the role's format, with less and less of the brief until it fits. None after two unreadable replies."""
        journal = Journal(nothing_kept, self._note)
        interview = Interview(replace(self, seconds=seconds), self.casting, self.prompts, "", journal)
        while True:
            try:
                shape = await interview.ask(Question(brief.instructions, brief.text, form, lambda _: []))
                break
            except TooLongError:
                if not brief.shrink():
                    raise
        if shape is None:
            self.log.give_up("The second reply could not be read either, so the answer went on without one.")
        return shape

    async def _note(self, call: Call) -> None:
        self.log.calls.append(replace(call, missteps=[]))
        self.log.blame(call.missteps)


@dataclass(frozen=True)
class Cast:
    players: dict[RoleName, Player]
    veil: Veil
    toolbox: Toolbox
