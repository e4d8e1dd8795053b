"""The one path from a question to a checked answer, for `ask` and for the chat.

A model sees only veiled text, in which labels stand for private names. The register holds the real sources and tables
that it was shown. A draft gets its names back and is checked against the register, and only checked text leaves.
Whatever goes wrong with the model, the server builds the answer itself.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID

from answers.agent.brief import Brief
from answers.agent.cast import OWN, Cast, ModelLink, OwnModel, Player
from answers.agent.judge import Judge, Standard
from answers.agent.log import LONGEST_DETAIL, Log
from answers.agent.narrator import Narrator
from answers.agent.research import NO_ANSWER, Research
from answers.agent.toolbox import Toolbox
from answers.agent.veiling import VeiledEmbedders
from answers.builtin import build_answer
from answers.builtin.wording import language_of
from answers.calculations import private_values
from answers.clipping import clipped
from answers.guards.register import Register
from answers.notes import note
from answers.resources import Resources
from jobs.llm.prompt_files import Prompts
from jobs.privacy import Veil
from schemas.access import Grant
from schemas.answers import Answer, Finding, Outcome
from schemas.calls import Reply
from schemas.errors import KvarnError, UnavailableError
from schemas.models import Casting, RoleName
from store.database import storable
from store.model_servers import with_servers

MOST_FAULTS = 10


async def ask(
    resources: Resources, grant: Grant, question: str, on_finding: Callable[[Finding], None] = lambda _: None
) -> Answer:
    """Raises only for a grant that may not read, and where not even the server can answer."""
    grant.require_reading()
    inquiry = Inquiry(resources, grant, storable(question))
    async with inquiry.cast(["assistant"], "research") as cast:
        if cast and (answer := await _researched(inquiry, cast, on_finding)):
            return answer
    built = await asyncio.to_thread(build_answer, inquiry.resources, grant, inquiry.question, inquiry.register)
    return inquiry.excused(built)


async def ask_aloud(resources: Resources, grant: Grant, question: str, tell: Callable[[str], None]) -> Answer:
    """The answer never waits for a note, and no note follows it."""
    with Narrator(resources, question, resources.settings.casting("narrator")).listening(tell) as hear:
        return await ask(resources, grant, question, hear)


async def _researched(inquiry: "Inquiry", cast: Cast, on_finding: Callable[[Finding], None]) -> Answer | None:
    player, answer = cast.players["assistant"], None
    with inquiry.attempt(player):
        today = datetime.now().astimezone().date().isoformat()
        question = await asyncio.to_thread(cast.veil.hide, inquiry.question)
        brief = Brief(player.prompts.fill("research", today=today, no_answer=NO_ANSWER), question)
        research = Research(brief, player, cast, on_finding)
        standard = Standard(await asyncio.to_thread(language_of, inquiry.question))
        answer = await inquiry.checked(await research.draft(), research, cast.veil, standard)
    player.log.conclude(answer)
    return answer


@dataclass
class Inquiry:
    """The work on one answer. `excuse` names the note on why the server would build it. `chat` is for the log."""

    resources: Resources
    grant: Grant
    question: str
    own_model: OwnModel | None = None
    chat: UUID | None = None
    register: Register = field(default_factory=Register)
    excuse: str | None = None
    _cause: str = ""
    _veil: Veil | None = None

    def __post_init__(self) -> None:
        self.resources = replace(self.resources, embedders=VeiledEmbedders(self.resources.embedders, self._hide))

    @asynccontextmanager
    async def cast(self, roles: Sequence[RoleName], prompt_prefix: str) -> AsyncIterator[Cast | None]:
        """None where no model is to be asked. The prompts whose names have the prefix go into the log's recipe."""
        held = AsyncExitStack()
        cast = await self._prepared(roles, prompt_prefix, held)
        try:
            async with held:
                yield cast
        finally:  # also when the caller has left
            if cast:
                await asyncio.to_thread(self._store, cast)

    @contextmanager
    def attempt(self, writer: Player) -> Iterator[None]:
        """Whatever fails in here is logged, and becomes the excuse."""
        with writer.log.forgiving():
            try:
                yield
            except Exception:
                self.excuse = "no_reply"
                raise

    async def checked(self, draft: Reply, research: Research, veil: Veil, standard: Standard) -> Answer | None:
        """A draft that is refused is rewritten once. None if that fails too."""
        judge = Judge(self.resources, self.grant, self.question, self.register, veil, standard)
        method, log = research.player.casting.model.name, research.player.log
        judged = await asyncio.to_thread(judge.judge, draft, method, log, Outcome.PASSED)
        if isinstance(judged, list):
            faults = [clipped(veil.hide(fault.detail), LONGEST_DETAIL) for fault in judged[:MOST_FAULTS]]
            second = await research.rewrite(faults)
            judged = await asyncio.to_thread(judge.judge, second, method, log, Outcome.REWRITTEN)
        if isinstance(judged, list):
            log.give_up("The rewrite failed its checks too.")
            self.excuse = "failed_checks"
            return None
        return judged

    def excused(self, built: Answer, language: str = "en") -> Answer:
        excuses = [note(self.excuse, language, self._cause)] if self.excuse else []
        return built.model_copy(update={"notes": excuses + built.notes})

    async def _prepared(self, roles: Sequence[RoleName], prompt_prefix: str, held: AsyncExitStack) -> Cast | None:
        castings = list(filter(None, map((self.own_model or self.resources.settings).casting, roles)))
        if not castings or (self.grant.is_public and not self.own_model):
            self.excuse = "public" if self.grant.is_public else "no_model"
            return None
        try:
            return await asyncio.to_thread(self._prepare, castings, prompt_prefix, held)
        except KvarnError as error:
            self.excuse, self._cause = "not_asked", str(error) if self.grant.sees_everything else ""
            return None

    def _prepare(self, castings: list[Casting], prompt_prefix: str, held: AsyncExitStack) -> Cast:
        """Whoever calls the model reads its requests, where a label would show that a name is a private one."""
        veil = Veil(()) if self.own_model and not self.grant.sees_everything else self._own_veil()
        prompts = Prompts(self.resources.settings.prompts)
        with self.resources.pool.connection() as connection:
            models = {one.label: one.model if self.own_model else with_servers(connection, one) for one in castings}
        links = {label: ModelLink(self.resources, model, held, self.own_model) for label, model in models.items()}
        players = {
            one.name: Player(one, prompts, Log(_as_logged(one), prompts, prompt_prefix, veil), links[one.label])
            for one in castings
        }
        return Cast(players, veil, Toolbox(self.resources, self.grant, self.register, veil, self.question))

    def _store(self, cast: Cast) -> None:
        for player in cast.players.values():
            player.log.store(self.resources.pool, self.register, self.chat)

    def _own_veil(self) -> Veil:
        self._veil = self._veil or Veil(private_values(self.resources.settings))
        return self._veil

    def _hide(self, text: str) -> str:
        """While the private names cannot be read, an embeddings endpoint counts as away."""
        try:
            veil = self._own_veil()
        except KvarnError as error:
            raise UnavailableError("It is not known which names are private.") from error
        return veil.hide(text)


def _as_logged(casting: Casting) -> Casting:
    return replace(casting, model=casting.model.model_copy(update={"name": OWN})) if casting.label == OWN else casting
